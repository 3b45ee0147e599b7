"""Sure and Possible links on a sentence pair. Indices count tokens from 0."""

from collections.abc import Iterable, Sequence
from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, Field, StrictBool

from alignment.engine.links import NULL, Link
from annotation.engine.merging import Cell
from annotation.engine.retokenising import Edit
from annotation.kinds.answers import Answer, Index, Origin

MAX_PROPOSALS = 50


def _leading(count: int) -> BeforeValidator:
    """Editors send back whatever they were given, such as a link's origin, which the server decides."""

    def cut(entry: Any) -> Any:
        return entry[:count] if isinstance(entry, list) else entry

    return BeforeValidator(cut)


class ProposedEdit(BaseModel):
    side: Literal["source", "target"]
    start: Index
    end: Index
    words: list[str]

    @property
    def edit(self) -> Edit:
        return Edit(self.side, self.start, self.end, self.words)


class LinkAnswer(BaseModel):
    """It is stored with each link as [source, target, sure, origin], and without empty proposals."""

    links: list[Annotated[tuple[Index, Index, StrictBool], _leading(3)]] = []
    null_source: list[Index] = []  # words with no translation
    null_target: list[Index] = []
    dismissed: list[Annotated[tuple[Index, Index], _leading(2)]] = []  # offered cells that were turned down
    proposals: list[ProposedEdit] = Field([], max_length=MAX_PROPOSALS)  # corrections of the tokens
    unrelated: StrictBool = False  # the person says that the sentences do not translate each other


def stored_answer(
    links: Iterable[Sequence[Any]] = (),
    null_source: Iterable[int] = (),
    null_target: Iterable[int] = (),
    dismissed: Iterable[Cell] = (),
    proposals: Sequence[Edit] = (),
    unrelated: bool = False,
) -> Answer:
    answer: Answer = {
        "links": sorted(map(list, links)),
        "null_source": sorted(null_source),
        "null_target": sorted(null_target),
        "dismissed": sorted(map(list, dismissed)),
    }
    remarks = {"proposals": [edit._asdict() for edit in proposals], "unrelated": unrelated}
    return answer | {name: value for name, value in remarks.items() if value}


def answer_of(links: Iterable[Link], nulls: Sequence[Link], origin: Origin) -> Answer:
    """The stored answer with these links and "no translation" marks."""
    return stored_answer(
        [(*link, origin) for link in links],
        null_source=[mark.source for mark in nulls if mark.target == NULL],
        null_target=[mark.target for mark in nulls if mark.source == NULL],
    )


def strengths(stored: Answer) -> dict[Cell, bool]:
    """Whether each linked cell is Sure."""
    return {(link[0], link[1]): link[2] for link in stored["links"]}
