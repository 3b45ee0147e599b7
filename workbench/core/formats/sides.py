"""What every reader of parallel text takes and gives."""

from collections.abc import Sequence
from typing import NamedTuple

from workbench.core.errors import InputError
from workbench.core.text import MAX_LINE_CHARACTERS, MAX_LINES


class File(NamedTuple):
    name: str
    data: bytes


class Side(NamedTuple):
    name: str  # for messages: its file, and its column or language there
    lines: list[str]


class Parallel(NamedTuple):
    sides: list[Side]  # the source, then each reference
    description: str  # how the files were read, and what was passed over


def side_of(name: str, segments: Sequence[str]) -> Side:
    """A side from cells or segments, which may be wrapped over several lines."""
    if len(segments) > MAX_LINES:
        raise InputError.at(name, None, f"it has more than {MAX_LINES:,} sentences", "Split it")
    for number, segment in enumerate(segments, 1):
        if len(segment) > MAX_LINE_CHARACTERS:
            cause = f"sentence {number} has more than {MAX_LINE_CHARACTERS:,} characters"
            raise InputError.at(name, None, cause, "Put one sentence in each segment")
    return Side(name, [_one_line(segment) for segment in segments])


def _one_line(segment: str) -> str:
    return " ".join(filter(None, (part.strip(" \t") for part in segment.replace("\r", "\n").split("\n"))))


def closest_language(wanted: str, found: Sequence[str], name: str) -> list[str]:
    """The codes among `found` that mean `wanted`: itself if it is there, or else its regional variants."""

    def parts(code: str) -> list[str]:
        return code.lower().replace("_", "-").split("-")

    exact = [code for code in found if parts(code) == parts(wanted)]
    if codes := exact or [code for code in found if parts(code)[0] == parts(wanted)[0]]:
        return codes
    cause = f"it has no text in the project's language {wanted}, only in {', '.join(found[:20]) or 'none'}"
    raise InputError.at(name, None, cause, "Upload it to a project of its languages")
