"""What every file of ratings holds, whatever its format."""

import unicodedata
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from operator import attrgetter
from typing import NamedTuple

from annotation.engine.schemes import Scheme, Tag
from annotation.engine.tagging import Reading
from workbench.core.errors import InputError
from workbench.core.progress import note
from workbench.core.sentences import Sentence

MAX_ROWS = 500_000
MAX_JUDGES = 50  # of one output
MAX_NAME = 200
NO_TEXT = Sentence("", ())


class RatedTexts(NamedTuple):
    """What a judge read. The fields are named as a tag names its side."""

    source: Sentence = NO_TEXT
    output: Sentence = NO_TEXT
    reference: Sentence = NO_TEXT

    def of(self, side: str) -> Sentence:
        """The omission mark is a side without text."""
        return getattr(self, side, NO_TEXT)


# Looks up a system's output for a line (from 0) in a test set, for the formats that hold no text.
TextFinder = Callable[[str, int], RatedTexts]


class Rating(NamedTuple):
    """One judge's answer for one output."""

    judge: str
    tags: Sequence[Tag]
    score: float | None = None


@dataclass
class RatedOutput:
    """One system's output for one segment, and each judge's rating of it."""

    system: str
    line: int  # from 0
    texts: RatedTexts
    document: str = ""
    domain: str = ""
    ratings: list[Rating] = field(default_factory=list)
    numbers: tuple[str, str] | None = None  # an MQM file's own `doc_id` and `seg_id`, for writing it again


class Ratings(NamedTuple):
    outputs: Sequence[RatedOutput]
    scheme: Scheme  # with any categories and severities that the file added
    systems: Sequence[str]  # in the order of the error table's columns
    languages: tuple[str, str] = ("", "")

    def readings(self) -> list[Reading]:
        """The ratings as tables count them. Their lines count from 1."""
        return [
            Reading(rated.system, rated.line + 1, judge, len(rated.texts.output), tags, score=score)
            for rated in self.outputs
            for judge, tags, score in rated.ratings
        ]

    def domains(self) -> dict[int, str]:
        """The domain of each line, from 1."""
        return {rated.line + 1: rated.domain for rated in self.outputs}


def systems_of(outputs: Sequence[RatedOutput]) -> list[str]:
    """Their names, with a note on any that are probably one name typed in two ways."""
    systems = sorted({rated.system for rated in outputs})
    first_spelling: dict[str, str] = {}
    for name in systems:
        plain = unicodedata.normalize("NFKC", name).casefold().rstrip(". ")
        if (first := first_spelling.setdefault(plain, name)) != name:
            note(f"“{first}” and “{name}” are ranked as two systems. If they are one, spell them alike.")
    return systems


def require_name(value: str, column: str, file: str, number: int) -> str:
    if not 0 < len(value) <= MAX_NAME:
        raise InputError.at(
            file, number, f"{column} is missing or too long", f"Give it 1 to {MAX_NAME} characters"
        )
    return value


def require_few_rows(count: int, file: str, number: int) -> None:
    if count > MAX_ROWS:
        raise InputError.at(file, number, f"there are over {MAX_ROWS:,} rows", "Split the file")


def require_few_judges(count: int, file: str, number: int | None) -> None:
    if count > MAX_JUDGES:
        raise InputError.at(file, number, f"a segment has over {MAX_JUDGES} raters", "Split the file")


def placed(tag: Tag, sentence: Sentence, start: int, end: int) -> Tag:
    """The tag on the code points `start:end` of a sentence.

    It covers the tokens that these touch, and is narrowed where they cut a token. Spaces at its edges go.
    Without the sentence's text, the code points are all that is known, and are kept as they are.
    """
    if not sentence.raw:
        return tag._replace(start_char=start, end_char=end) if start < end else tag
    first = bisect_right(sentence.tokens, start, key=attrgetter("end"))
    after = bisect_left(sentence.tokens, end, key=attrgetter("start"))
    if first >= after or start >= end:
        return tag
    whole = sentence[first].start, sentence[after - 1].end
    narrowed = max(start, whole[0]), min(end, whole[1])
    if narrowed == whole:
        return tag._replace(start=first, end=after)
    return tag._replace(start=first, end=after, start_char=narrowed[0], end_char=narrowed[1])
