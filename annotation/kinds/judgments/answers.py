"""A verdict on two outputs. It is stored as "first", "equal" or "second", in the item's order."""

from typing import Literal

from pydantic import BaseModel


class VerdictAnswer(BaseModel):
    """As a judge sends it."""

    verdict: Literal["left", "equal", "right"] | None = None
