"""What a link file means: its index base, its direction, its NULL links and the pair of each link.

A wrong base or direction gives plausible links and a useless score, so every reading is checked against
the sentence lengths, and two readings that both fit are never guessed between.
"""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from alignment.engine.formats.parsing import GIZA, NAACL, PHARAOH, LinkFile, parse_links
from alignment.engine.link_keys import links_of, pack, run_starts
from alignment.engine.links import NULL, Links
from workbench.core.compute.arrays import Array
from workbench.core.corpus import Bitext
from workbench.core.errors import InputError
from workbench.core.options import Settings, option
from workbench.core.progress import note
from workbench.core.text import read_lines, require_parallel

AUTO, SOURCE_TARGET, TARGET_SOURCE = "auto", "source-target", "target-source"
MAX_NUMBERED_PAIRS = 10_000_000  # that sentence numbers alone may imply


@dataclass(frozen=True)
class LinkSettings(Settings):
    base: str = option(AUTO, "Index of a sentence's first word; with 1, 0 is NULL", choices=(AUTO, "0", "1"))
    direction: str = option(
        AUTO, "Which side a link names first", choices=(AUTO, SOURCE_TARGET, TARGET_SOURCE)
    )


DETECT = LinkSettings()


class Convention(NamedTuple):
    base: int
    swapped: bool


class Interpretation(NamedTuple):
    """A file's links under one convention."""

    links: Links
    format: str
    base: int
    swapped: bool
    nulls: int  # links to NULL, which are dropped from GIZA's files and otherwise kept as `links.nulls`

    @property
    def description(self) -> str:
        direction = f"{TARGET_SOURCE} (sides swapped)" if self.swapped else SOURCE_TARGET
        nulls = f", without its {self.nulls:,} link{'s' * (self.nulls > 1)} to NULL" if self.nulls else ""
        kept = " (kept as “no translation” marks)" if self.links.nulls else ""
        return f"{self.format}, {self.base}-based, {direction}{nulls}{kept}"


class AmbiguousBaseError(InputError):
    """Both bases fit. `readings` holds the 0-based and the 1-based one, for a page to show and ask."""

    readings: tuple[Interpretation, ...] = ()


def read_links(
    path: Path | str,
    text: Bitext | None = None,
    settings: LinkSettings = DETECT,
    encoding: str = "utf-8",
    flag: str = "--links-base",
) -> Links:
    """The links in a file of any format. A note says how it was read."""
    return announced(parse_file(path, encoding), text, settings, flag=flag)


def parse_file(path: Path | str, encoding: str = "utf-8") -> LinkFile:
    return parse_links(read_lines(path, encoding), str(path))


def announced(
    file: LinkFile, text: Bitext | None, settings: LinkSettings, *, numbers: Array | None = None, flag: str
) -> Links:
    """The links of `interpret`, with a note of the reading."""
    reading = interpret(file, text, settings, numbers=numbers, flag=flag)
    note(f"Read {file.name} as {reading.description}.")
    return reading.links


def interpret(
    file: LinkFile,
    text: Bitext | None = None,
    settings: LinkSettings = DETECT,
    *,
    numbers: Array | None = None,
    flag: str = "the base option",
) -> Interpretation:
    """The one reading of a file that fits the text and the settings.

    `numbers` are the pairs' sentence numbers, where they have any; without the text they also tell how
    many pairs there are. `flag` is how the user sets the base.
    """
    text = file.text if text is None else text
    pairs, rows = _rows(file, numbers, None if text is None else len(text))
    misfits: dict[Convention, Array] = {}
    for group in _conventions(file, settings, _directions(file, text, settings, rows)):
        misfits |= {convention: _out_of_range(file, rows, text, convention) for convention in group}
        readings = [_read(file, rows, pairs, each) for each in group if not len(misfits[each])]
        if len(readings) > 1:
            error = AmbiguousBaseError(
                f"{file.name}: no link has the index 0, and the links could count from 0 or from 1. "
                f"Say which, with {flag} 0 or {flag} 1."
            )
            error.readings = tuple(readings)
            raise error
        if readings:
            return readings[0]
    assert text is not None  # without it, everything fits
    closest = min(misfits, key=lambda convention: len(misfits[convention]))
    raise _range_error(file, rows, text, closest, misfits[closest][0])


def shared_numbers(one: LinkFile, other: LinkFile) -> Array:
    """The sentence numbers under which two files without their text have the same pairs."""
    if one.line_per_pair and other.line_per_pair:
        require_parallel([(file.name, len(file.numbers)) for file in (one, other)])
        return one.numbers
    if one.line_per_pair or other.line_per_pair:
        lined, numbered = (one, other) if one.line_per_pair else (other, one)
        return _implied_numbers(numbered, len(lined.numbers))
    return np.union1d(one.numbers, other.numbers)


def _rows(file: LinkFile, numbers: Array | None, pairs: int | None) -> tuple[int, Array]:
    """How many pairs there are, and the pair of each link."""
    if numbers is not None:
        pairs = len(numbers)
    if file.line_per_pair:
        if pairs not in (None, len(file.numbers)):
            cause = f"it has {len(file.numbers):,} lines, but there are {pairs:,} sentence pairs"
            raise InputError.at(file.name, None, cause, "Give one line of links for each pair")
        return len(file.numbers), file.number - 1
    if numbers is None or (file.format == GIZA and not np.isin(file.numbers, numbers).all()):
        numbers = _implied_numbers(file, pairs)
    order = np.argsort(numbers)
    if len(strays := np.flatnonzero(~np.isin(file.number, numbers))):
        cause = f"there is no sentence {file.number[strays[0]]} among the {len(numbers):,} pairs"
        remedy = "Give the text that the links were made for, with its sentence numbers if it has any"
        raise InputError.at(file.name, file.line[strays[0]], cause, remedy)
    return len(numbers), order[np.searchsorted(numbers, file.number, sorter=order)]


def _implied_numbers(file: LinkFile, pairs: int | None) -> Array:
    """The numbers of unnumbered pairs: the file's own if it has one for each pair, or else 1, 2, 3..."""
    lowest, highest = int(file.numbers[0]), int(file.numbers[-1])
    if pairs == len(file.numbers) or (pairs is None and file.format == GIZA):
        return file.numbers
    if pairs == highest - lowest + 1:
        return np.arange(lowest, highest + 1)
    return np.arange(1, (min(highest, MAX_NUMBERED_PAIRS) if pairs is None else pairs) + 1)


def _directions(file: LinkFile, text: Bitext | None, settings: LinkSettings, rows: Array) -> list[bool]:
    """Whether to swap the sides, in the order to try. GIZA's files show their direction by their words."""
    if settings.direction != AUTO or text is None:
        return [settings.direction == TARGET_SOURCE]
    lead = 0
    for number, words in file.words.items():
        for row in rows[file.number == number][:1]:
            lead += (words == text.source.sentence(row)) - (words == text.target.sentence(row))
    return [lead < 0] if lead else [False, True]


def _conventions(file: LinkFile, settings: LinkSettings, directions: list[bool]) -> list[list[Convention]]:
    """Groups of equally likely conventions, the likeliest group first."""
    if file.format in (NAACL, GIZA):
        tiers = [[1]]
    elif settings.base != AUTO:
        tiers = [[int(settings.base)]]
    elif file.format != PHARAOH:
        tiers = [[1]]
    elif not len(file.first) or ((file.first | file.second) == 0).any():  # nobody links NULL to NULL
        tiers = [[0]]
    else:
        tiers = [[0], [1]] if file.has_zero else [[0, 1]]
    return [[Convention(base, swapped) for base in bases] for bases in tiers for swapped in directions]


def _positions(file: LinkFile, convention: Convention) -> tuple[Array, Array]:
    """0-based source and target positions, with -1 for NULL."""
    first, second = file.first - convention.base, file.second - convention.base
    return (second, first) if convention.swapped else (first, second)


def _out_of_range(file: LinkFile, rows: Array, text: Bitext | None, convention: Convention) -> Array:
    if text is None:
        return rows[:0]
    source, target = _positions(file, convention)
    return np.flatnonzero((source >= text.source.lengths[rows]) | (target >= text.target.lengths[rows]))


def _range_error(file: LinkFile, rows: Array, text: Bitext, convention: Convention, link: int) -> InputError:
    row = rows[link]
    cause = (
        f"the link {file.first[link]}-{file.second[link]} is out of range for a pair of "
        f"{text.source.lengths[row]} source and {text.target.lengths[row]} target words, read as "
        f"{convention.base}-based {TARGET_SOURCE if convention.swapped else SOURCE_TARGET}"
    )
    remedy = "Correct the link, or give the text with the tokens that the links were made for"
    return InputError.at(file.name, file.line[link], cause, remedy)


def _read(file: LinkFile, rows: Array, pairs: int, convention: Convention) -> Interpretation:
    """Set the NULL links apart. GIZA gives NULL every word that is left over, which is nobody's judgment."""
    source, target = _positions(file, convention)

    def distinct(chosen: Array, shift: int) -> Links:
        """The chosen links in order. One given as both Sure and Possible is Sure. Keys hold no negatives."""
        keys = pack(rows[chosen], source[chosen] + shift, target[chosen] + shift)
        order = np.argsort((keys << 1) | ~file.sure[chosen], kind="stable")
        order = order[run_starts(keys[order])]
        kept = chosen[order]
        confidence = None if file.confidence is None else file.confidence[kept]
        return replace(
            links_of(keys[order], pairs, file.sure[kept], confidence),
            source=source[kept],
            target=target[kept],
        )

    real = np.flatnonzero((source != NULL) & (target != NULL))
    marks = np.flatnonzero((source == NULL) != (target == NULL))
    links = distinct(real, 0)
    if len(marks) and file.format != GIZA:
        links = replace(links, nulls=distinct(marks, -NULL))
    return Interpretation(links, file.format, *convention, len(source) - len(real))
