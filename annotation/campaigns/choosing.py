"""Which sentences a campaign is made of, and which of them are shared or set aside for testing."""

import random
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from annotation.campaigns.settings import COMFORTABLE_WORDS, MAX_SENTENCES, MAX_WORDS, CampaignSettings
from workbench.core.corpus import Corpus
from workbench.core.errors import InputError


class ChosenRows(NamedTuple):
    rows: list[int]
    spare: list[int]  # a few more that fit, for practice and check items
    repeated: int  # lines passed over because an earlier one has the same text


def parse_lines(text: str, count: int) -> list[int]:
    """The rows, from 0, of line numbers and ranges such as "3, 17, 40-45"."""
    rows: list[int] = []
    for part in re.findall(r"[^\s,;]+", text):
        numbers = re.fullmatch(r"([0-9]{1,9})(?:[-–]([0-9]{1,9}))?", part)
        first, last = (int(numbers[1]), int(numbers[2] or numbers[1])) if numbers else (0, 0)
        if not 1 <= first <= last <= count:
            raise InputError(
                f"“{part[:20]}” is no line or range of lines from 1 to {count:,}. Write 3, 17, 40-45."
            )
        if len(rows) + last - first >= MAX_SENTENCES:
            raise InputError(f"Name at most {MAX_SENTENCES:,} lines.")
        rows += range(first - 1, last)
    return list(dict.fromkeys(rows))


def fitting_rows(sides: Sequence[Corpus], among: Sequence[int], settings: CampaignSettings) -> list[int]:
    """The rows whose first side is in the length range, and of which no side is empty or over-long."""
    fits = (sides[0].lengths >= settings.min_words) & (sides[0].lengths <= settings.max_words)
    for side in sides[1:]:
        fits &= (side.lengths > 0) & (side.lengths <= MAX_WORDS)
    rows = [row for row in among if fits[row]] if among else np.flatnonzero(fits).tolist()
    if not rows:
        raise InputError(
            f"No sentence has from {settings.min_words} to {settings.max_words} words. Widen the range."
        )
    return rows


def choose_rows(
    sides: Sequence[Corpus],
    among: Sequence[int],
    settings: CampaignSettings,
    spare: int,
    short_first: bool = False,
) -> ChosenRows:
    """Repeated text is taken once. A sample stays shuffled, so that any first part of it is one too.

    With `short_first`, the rows with a side of over COMFORTABLE_WORDS come last, and the longest of all.
    """
    rows = fitting_rows(sides, among, settings)
    if settings.selection == "sample":
        random.Random(settings.seed).shuffle(rows)
    if short_first:
        longer_side = np.maximum.reduce([side.lengths for side in sides])
        rows.sort(key=np.maximum(longer_side, COMFORTABLE_WORDS).tolist().__getitem__)
    chosen: list[int] = []
    repeated = 0
    for row, is_new in _first_sightings(sides, rows):
        if len(chosen) == settings.size + spare:
            break
        if is_new:
            chosen.append(row)
        elif len(chosen) < settings.size:
            repeated += 1
    return ChosenRows(chosen[: settings.size], chosen[settings.size :], repeated)


def _first_sightings(sides: Sequence[Corpus], rows: Sequence[int]) -> Iterator[tuple[int, bool]]:
    seen = set()
    for row in rows:
        text = tuple(side.ids(row).tobytes() for side in sides)
        yield row, text not in seen
        seen.add(text)


def share_of(rows: Sequence[int], percent: int, seed: int, use: str) -> set[int]:
    """A seeded share of the rows, rounded up. Shares for different uses are independent."""
    return set(random.Random(f"{use} {seed}").sample(rows, -(-len(rows) * percent // 100)))
