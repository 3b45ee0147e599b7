"""Error tags on each output of an item."""

from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field, StrictBool

from annotation.engine.schemes import Tag
from annotation.kinds.answers import Answer, Index

MAX_TAGS = 1000


class Mark(BaseModel):
    """An error on the tokens `start:end`, perhaps narrowed to the code points `start_char:end_char`.

    It is stored with its `origin`, which the server decides.
    """

    model_config = ConfigDict(frozen=True)

    side: Literal["output", "source", "reference"]
    start: Index
    end: Index
    category: str
    severity: str = ""
    start_char: Index | None = None
    end_char: Index | None = None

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

    def record(self, suggested: frozenset[Mark] = frozenset()) -> Answer:
        tags = [mark.record(origin="suggested" if mark in suggested else "manual") for mark in self.tags]
        return self.model_dump(exclude_none=True) | {"tags": tags}


class TagAnswer(BaseModel):
    outputs: list[Sheet] = []
