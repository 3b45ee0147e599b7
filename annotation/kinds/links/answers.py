"""Sure and Possible links on a sentence pair. Indices count tokens from 0."""

from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, StrictBool

from annotation.engine.merging import Cell
from annotation.kinds.answers import Answer, Index


def _leading(count: int) -> BeforeValidator:
    """Editors send back whatever they were given, such as a link's origin, which the server decides."""

    def cut(entry: Any) -> Any:
        return entry[:count] if isinstance(entry, list) else entry

    return BeforeValidator(cut)


class LinkAnswer(BaseModel):
    """It is stored with each link as [source, target, sure, origin]."""

    links: list[Annotated[tuple[Index, Index, StrictBool], _leading(3)]] = []
    null_source: list[Index] = []  # words with no translation
    null_target: list[Index] = []
    dismissed: list[Annotated[tuple[Index, Index], _leading(2)]] = []  # offered cells that were turned down


def strengths(stored: Answer) -> dict[Cell, bool]:
    """Whether each linked cell is Sure."""
    return {(link[0], link[1]): link[2] for link in stored["links"]}
