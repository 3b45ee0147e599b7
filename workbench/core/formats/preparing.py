"""Choosing which pairs to keep, and splitting them."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from workbench.core.compute.arrays import Array
from workbench.core.corpus import Bitext
from workbench.core.errors import InputError
from workbench.core.options import Settings, option
from workbench.core.text import MAX_LINES

HELD_OUT = ("mert", "dev", "test")


@dataclass(frozen=True)
class PreparationSettings(Settings):
    max_words: int = option(0, "Drop pairs with an empty or a longer side; 0 keeps all", low=0, high=10_000)
    max_ratio: float = option(
        0.0, "Drop pairs where one side is this many times longer; 0 keeps all", low=0, high=100
    )
    deduplicate: bool = option(False, "Keep only the first of equal pairs")
    sample: int = option(0, "Keep this many pairs, drawn at random; 0 keeps all", low=0, high=MAX_LINES)
    mert_pairs: int = option(0, "Split off a MERT set, which tunes systems", low=0, high=100_000)
    dev_pairs: int = option(0, "Split off a development set, which tunes the aligner", low=0, high=100_000)
    test_pairs: int = option(0, "Split off a test set", low=0, high=100_000)
    seed: int = option(1, "Decides the sample and the split", low=0, high=2**31 - 1)

    def __post_init__(self) -> None:
        super().__post_init__()
        if 0 < self.max_ratio < 1:
            raise InputError("The longest ratio must be at least 1, or 0 for no limit.")

    @property
    def held_out(self) -> dict[str, int]:
        return {name: size for name in HELD_OUT if (size := getattr(self, f"{name}_pairs"))}


class PreparedRows(NamedTuple):
    rows: Array  # of the pairs that stay, in their order
    held_out: dict[str, Array]
    dropped: dict[str, int]  # by cause


def prepare(text: Bitext, settings: PreparationSettings) -> PreparedRows:
    """Filter the pairs, draw the sample from those that pass, and split the held-out sets off that."""
    shorter, longer = np.sort([text.source.lengths, text.target.lengths], axis=0)
    faults = {}
    if settings.max_words:
        faults["empty or too long"] = (shorter == 0) | (longer > settings.max_words)
    if settings.max_ratio:
        faults["length ratio"] = longer > settings.max_ratio * shorter
    if settings.deduplicate:
        faults["duplicate"] = _repeats(text)
    rows, dropped = np.arange(len(text)), {}
    for cause, faulty in faults.items():
        dropped[cause] = int(faulty[rows].sum())  # a pair counts under its first fault only
        rows = rows[~faulty[rows]]
    rows = np.random.default_rng(settings.seed).permutation(rows)
    if 0 < settings.sample < len(rows):
        rows, dropped["outside the sample"] = rows[: settings.sample], len(rows) - settings.sample
    return PreparedRows(*_split(rows, text.usable, settings.held_out), dropped)


def _repeats(text: Bitext) -> Array:
    pairs = np.stack((text.source.fingerprints, text.target.fingerprints), axis=1)
    repeats = np.ones(len(text), bool)
    repeats[np.unique(pairs, axis=0, return_index=True)[1]] = False
    return repeats


def _split(shuffled: Array, usable: Array, sizes: dict[str, int]) -> tuple[Array, dict[str, Array]]:
    """Only pairs with text on both sides are held out."""
    candidates, total = shuffled[usable[shuffled]], sum(sizes.values())
    nothing_left = len(candidates) <= total if total else len(shuffled) == 0
    if nothing_left:
        raise InputError(f"Only {len(candidates):,} pairs are left. Loosen the filters, or split off fewer.")
    parts = np.split(candidates[:total], np.cumsum(list(sizes.values()), dtype=int))
    return np.setdiff1d(shuffled, candidates[:total]), dict(zip(sizes, map(np.sort, parts), strict=False))
