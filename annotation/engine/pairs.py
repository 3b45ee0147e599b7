"""A sentence pair with everybody's links, and how far those are settled."""

from dataclasses import dataclass, field
from typing import Any

from alignment.engine.links import Link
from annotation.engine.merging import disputed, merge

LinkList = list[list[Any]]  # one person's links, each [source, target, sure, origin]


@dataclass
class Pair:
    """A sentence pair that somebody has finished."""

    item: int
    line: int  # from 1
    split: str
    wanted: int  # annotators
    answers: dict[str, LinkList] = field(default_factory=dict)  # by annotator
    unaided: dict[str, LinkList] = field(default_factory=dict)  # those made without suggestions
    adjudicated: LinkList | None = None

    @property
    def complete(self) -> bool:
        return self.adjudicated is not None or len(self.answers) >= self.wanted

    @property
    def unsettled(self) -> bool:
        """Whether a merge rule must decide some cell."""
        return self.adjudicated is None and len(self.answers) > 1 and bool(disputed([*self.answers.values()]))

    def merged(self, rule: str) -> list[Link]:
        return merge([*self.answers.values()] if self.adjudicated is None else [self.adjudicated], rule)
