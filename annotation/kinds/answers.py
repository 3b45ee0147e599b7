"""Checking an answer that a person sent. Each kind declares its shape as a pydantic model."""

from typing import Annotated, Any, Literal, TypeVar

from pydantic import BaseModel, Field, ValidationError

from workbench.core.errors import InputError

Answer = dict[str, Any]  # as JSON
Index = Annotated[int, Field(strict=True, ge=0)]  # of a token or a code point
Origin = Literal["manual", "suggested"]

Shape = TypeVar("Shape", bound=BaseModel)


def parse(shape: type[Shape], answer: Answer) -> Shape:
    try:
        return shape.model_validate(answer)
    except ValidationError as error:
        problem = error.errors()[0]
        place = ".".join(map(str, problem["loc"]))
        raise InputError(f"The answer was not saved. At `{place}`: {problem['msg']}.") from error


def require(condition: object, problem: str) -> None:
    """For what a shape cannot say, since it depends on the item."""
    if not condition:
        raise InputError(f"The answer was not saved: {problem}.")
