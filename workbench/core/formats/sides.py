"""What every reader of parallel text takes and gives."""

import re
from collections.abc import Mapping, Sequence
from types import MappingProxyType
from typing import NamedTuple

from workbench.core.errors import InputError
from workbench.core.languages import closest_codes
from workbench.core.text import MAX_LINE_CHARACTERS, MAX_LINES

NOT_A_CHARACTER = re.compile(r"[\x00\ud800-\udfff]")  # escapes in JSON can spell these


class File(NamedTuple):
    name: str
    data: bytes


class FileSide(NamedTuple):
    name: str  # for messages: its file, and its column or language there
    lines: list[str]


class Parallel(NamedTuple):
    """A text as read. Every list of lines or names has one for each row."""

    sides: list[FileSide]  # the source, then each reference, of which there may be none
    description: str  # how the files were read, and what was passed over
    documents: Sequence[str] = ()  # empty if the files name none
    domains: Sequence[str] = ()
    outputs: Mapping[str, list[str]] = MappingProxyType({})  # systems' translations in a WMT XML file
    notices: Sequence[str] = ()  # what was read, but looks like a mistake


def side_of(name: str, segments: Sequence[str]) -> FileSide:
    """A side from cells or segments. A line break inside one becomes a space."""
    if len(segments) > MAX_LINES:
        raise InputError.at(name, None, f"it has more than {MAX_LINES:,} sentences", "Split it")
    for number, segment in enumerate(segments, 1):
        if len(segment) > MAX_LINE_CHARACTERS:
            cause = f"sentence {number} has more than {MAX_LINE_CHARACTERS:,} characters"
            raise InputError.at(name, None, cause, "Put one sentence in each segment")
        if not segment.isprintable() and NOT_A_CHARACTER.search(segment):
            cause = f"sentence {number} holds a NUL or half a character"
            raise InputError.at(name, None, cause, "Mend it, or export the file again")
    return FileSide(name, [one_line(segment) for segment in segments])


def one_line(segment: str) -> str:
    return " ".join(filter(None, (part.strip(" \t") for part in segment.replace("\r", "\n").split("\n"))))


def closest_language(wanted: str, found: Sequence[str], name: str) -> list[str]:
    """The codes among `found` that mean `wanted`, best first. A file with none is refused."""
    if codes := closest_codes(wanted, found):
        return codes
    cause = f"it has no text in the project's language {wanted}, only in {', '.join(found[:20]) or 'none'}"
    raise InputError.at(name, None, cause, "Upload it to a project of its languages")


def without(count: int, one: str, several: str) -> str:
    """The end of a description, which counts what a reader passed over."""
    return f", without {count:,} {one if count == 1 else several}" if count else ""
