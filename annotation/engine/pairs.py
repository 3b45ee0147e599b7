"""A sentence pair with everybody's links, and how far those are settled."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

from alignment.engine.links import NULL, Link, Links
from annotation.engine.merging import disputed, merge

LinkList = list[list[Any]]  # one person's links, each [source, target, sure, origin]


@dataclass
class FinishedPair:
    """A sentence pair that somebody has finished."""

    item: int
    line: int  # from 1
    split: str
    wanted: int  # annotators
    answers: dict[str, LinkList] = field(default_factory=dict)  # by annotator
    unaided: dict[str, LinkList] = field(default_factory=dict)  # those made without suggestions
    nulls: dict[str, list[Link]] = field(default_factory=dict)  # "no translation" marks, by annotator
    adjudicated: LinkList | None = None  # by an adjudication that stands
    once_adjudicated: bool = False
    final_nulls: list[Link] | None = None  # the marks that go with `adjudicated`, if it decides those too
    flagged: bool = False  # by somebody, or with a proposal, and nobody has settled that since
    awaits_look: bool = False  # somebody whose links count is asked to look at it again

    @property
    def complete(self) -> bool:
        return self.adjudicated is not None or len(self.answers) >= self.wanted

    @property
    def unsettled(self) -> bool:
        """Whether a merge rule must decide some cell."""
        return self.adjudicated is None and len(self.answers) > 1 and bool(disputed([*self.answers.values()]))

    @property
    def lapsed(self) -> bool:
        """Whether an adjudication no longer stands, although not everybody has come to agree."""
        return self.once_adjudicated and (self.unsettled or not self.complete)

    @property
    def doubtful(self) -> bool:
        """Whether merging could overrule somebody's objection. Such a pair is no gold unless asked for."""
        return self.flagged or self.lapsed or self.awaits_look

    def merged(self, rule: str) -> list[Link]:
        return merge([*self.answers.values()] if self.adjudicated is None else [self.adjudicated], rule)

    def merged_nulls(self, rule: str) -> list[Link]:
        """The "no translation" marks, merged like links, of the words that `merged` leaves without any."""
        links = self.merged(rule)
        sources, targets = {link.source for link in links}, {link.target for link in links}
        marks = merge([*self.nulls.values()], rule) if self.final_nulls is None else self.final_nulls
        return [mark for mark in marks if mark.source not in sources and mark.target not in targets]


def null_links(source_words: Iterable[int], target_words: Iterable[int]) -> list[Link]:
    """Words with no translation, as Sure links to NULL."""
    return [
        *(Link(word, NULL, True) for word in source_words),
        *(Link(NULL, word, True) for word in target_words),
    ]


def merged_links(pairs: Sequence[FinishedPair], rule: str) -> Links:
    links = Links.from_rows(pair.merged(rule) for pair in pairs)
    return links.with_nulls(pair.merged_nulls(rule) for pair in pairs)
