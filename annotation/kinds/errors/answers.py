"""Error tags and a score for each output of an item."""

from collections.abc import Mapping, Sequence
from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field, StrictBool, StrictInt

from annotation.engine.schemes import Tag
from annotation.kinds.answers import Answer, Index

MAX_TAGS = 1000

Place = tuple[str, int, int, int | None, int | None]


class Mark(BaseModel):
    """An error on the tokens `start:end`, perhaps narrowed to the code points `start_char:end_char`.

    On the omission mark its side is "missing", and both ends are 0. It is stored with its `origin`, which
    the server decides.
    """

    model_config = ConfigDict(frozen=True)

    side: Literal["output", "source", "reference", "missing"]
    start: Index
    end: Index
    category: str = ""
    severity: str = ""
    start_char: Index | None = None
    end_char: Index | None = None

    @property
    def place(self) -> Place:
        return self.side, self.start, self.end, self.start_char, self.end_char

    @property
    def error(self) -> tuple[Place, str]:
        """Two marks of the same words and category are one error, whatever their severities."""
        return self.place, self.category

    def record(self, **more: str) -> Answer:
        return self.model_dump(exclude_none=True) | more

    def tag(self) -> Tag:
        return Tag(**self.model_dump())

    def touches(self, other: "Mark") -> bool:
        """Two marks of missing words, one on the source and one on the reference, cannot be told apart."""
        if self.side != other.side:
            return "output" not in (self.side, other.side)
        return self.start < other.end and other.start < self.end


Marks = Annotated[list[Mark], Field(max_length=MAX_TAGS)]


class Sheet(BaseModel):
    """All that is said of one output."""

    clean: StrictBool = False  # it has no errors
    tags: Marks = []
    dismissed: Marks = []  # suggestions that were turned down
    score: StrictInt | None = None  # if the scheme has a scale

    def record(self, suggestions: Sequence[Mapping[str, object]] = ()) -> Answer:
        """As stored. A tag on a suggestion's words came from it, even if its category has been changed."""
        suggesters = {Mark.model_validate(one).place: str(one.get("by", "")) for one in suggestions}
        tags = [mark.record(**_origin(suggesters.get(mark.place))) for mark in self.tags]
        return self.model_dump(exclude_none=True) | {"tags": tags}


def _origin(suggester: str | None) -> dict[str, str]:
    if suggester is None:
        return {"origin": "manual"}
    return {"origin": "suggested", "suggested_by": suggester} if suggester else {"origin": "suggested"}


class TagAnswer(BaseModel):
    outputs: list[Sheet] = []
