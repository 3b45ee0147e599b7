"""Translations with the phrases or tuples that made them. Reading them needs no numba."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from operator import add
from typing import NamedTuple

import numpy as np

from translation.engine.model import Hypotheses
from workbench.core.compute.arrays import Array, offsets_of
from workbench.core.corpus import Bitext, Corpus


class Unit(NamedTuple):
    """One phrase or tuple in a translation."""

    number: int  # in the system's model; negative for a word that was copied
    positions: list[int]  # in the source sentence
    source: list[str]
    target: list[str]

    @property
    def copied(self) -> bool:
        return self.number < 0


@dataclass(frozen=True, eq=False)
class Derivations:
    source: Corpus
    target: Corpus
    unit_offsets: Array  # sentence s is made of units[unit_offsets[s]:unit_offsets[s + 1]]
    units: Array  # as in `Hypotheses`
    order: Array  # shares the source's offsets: its positions, in the order that the units cover them
    modelled: Bitext | None = None  # both sides as the models saw them, if the system truecases

    @classmethod
    def of(cls, source: Corpus, batches: Sequence[Hypotheses]) -> "Derivations":
        """From the 1-best lists of consecutive parts of the source."""
        sizes = [np.empty(0, np.int64), *(np.diff(batch.unit_offsets) for batch in batches)]
        target = reduce(add, (batch.words.compact() for batch in batches), Corpus.from_lines([]))
        return cls(
            source,
            Corpus.from_lines(target.lines()),  # numbered as if read, whatever the batches
            offsets_of(np.concatenate(sizes)),
            np.concatenate([np.empty((0, 3), np.int32), *(batch.units for batch in batches)]),
            np.concatenate([np.empty(0, np.int32), *(batch.order for batch in batches)]),
        )

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Array]) -> "Derivations":
        source, target = Corpus.from_arrays(arrays, "source"), Corpus.from_arrays(arrays, "target")
        modelled = None
        if "modelled_source.tokens" in arrays:
            modelled = Bitext(
                *(Corpus.from_arrays(arrays, f"modelled_{side}") for side in ("source", "target"))
            )
        return cls(source, target, arrays["unit_offsets"], arrays["units"], arrays["order"], modelled)

    def to_arrays(self) -> dict[str, Array]:
        arrays = {"unit_offsets": self.unit_offsets, "units": self.units, "order": self.order}
        if self.modelled:
            arrays |= self.modelled.source.to_arrays("modelled_source")
            arrays |= self.modelled.target.to_arrays("modelled_target")
        return {**arrays, **self.source.to_arrays("source"), **self.target.to_arrays("target")}

    def as_modelled(self) -> "Derivations":
        """With the words as they stand in the system's tables."""
        if self.modelled is None:
            return self
        return replace(self, source=self.modelled.source, target=self.modelled.target, modelled=None)

    @property
    def copied_words(self) -> int:
        return int((self.units[:, 0] < 0).sum())

    def row(self, row: int) -> list[Unit]:
        """A sentence's units, in target order."""
        source, target = self.source.sentence(row), iter(self.target.sentence(row))
        order = iter(self.order[self.source.offsets[row] : self.source.offsets[row + 1]].tolist())
        units = []
        for number, source_count, target_count in self.units[
            self.unit_offsets[row] : self.unit_offsets[row + 1]
        ].tolist():
            positions = [next(order) for _ in range(source_count)]
            words = [next(target) for _ in range(target_count)]
            units.append(Unit(number, positions, [source[position] for position in positions], words))
        return units
