"""A corpus on disk. Side 0 is the source, side 1 the target, and later sides are further references."""

from collections.abc import Sequence
from functools import cached_property, lru_cache
from pathlib import Path

import numpy as np

from workbench.core import store
from workbench.core.compute.arrays import Array
from workbench.core.corpus import Bitext, Corpus, pack_words, unpack_words

KIND = "corpus"


class StoredText:
    """Memory-mapped, so any pair opens by its offset."""

    def __init__(self, folder: Path) -> None:
        record, self._arrays = store.load(folder, KIND)
        self.sides = [Corpus.from_arrays(self._arrays, f"{side}.words") for side in range(record["sides"])]

    @cached_property
    def bitext(self) -> Bitext:
        return Bitext(self.sides[0], self.sides[1])

    @cached_property
    def sources(self) -> Array:
        """A fingerprint of each source sentence, whatever its case."""
        return self.sides[0].map_words(str.lower).fingerprints

    def factors(self, side: int) -> tuple[Corpus, Corpus] | None:
        """A side's tags and lemmas, if it came with them."""
        if f"{side}.tags.tokens" not in self._arrays:
            return None
        return Corpus.from_arrays(self._arrays, f"{side}.tags"), Corpus.from_arrays(
            self._arrays, f"{side}.lemmas"
        )

    def original_lines(self, side: int) -> list[str]:
        """A side as it was before tokenising; for text that came tokenised, its tokens."""
        raw = self._arrays.get(f"{side}.raw")
        return list(self.sides[side].lines()) if raw is None else unpack_words(raw)

    def search(self, word: str) -> Array:
        """The rows that hold this token on any side, whatever its case."""
        found = np.zeros(len(self.bitext), bool)
        for side in self.sides:
            found[side.rows_of(side.positions_of(word))] = True
        return np.flatnonzero(found)


@lru_cache(maxsize=16)
def open_text(folder: Path) -> StoredText:
    return StoredText(folder)


def side_arrays(side: int, parts: Sequence[Corpus], raw: Sequence[str] | None) -> dict[str, Array]:
    """The arrays of one side. `parts` are its words, then perhaps its tags and lemmas."""
    arrays = {} if raw is None else {f"{side}.raw": pack_words(raw)}
    for name, part in zip(("words", "tags", "lemmas"), parts, strict=False):
        arrays |= part.to_arrays(f"{side}.{name}")
    return arrays
