"""From the evidence for each cell to links. It needs no numba, and is cheap enough to repeat in tuning."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from alignment.engine.contract import BOTH, FORWARD_ONLY
from alignment.engine.joint.entry import JointSettings
from alignment.engine.link_keys import POSITIONS, found_in, links_of, pack, run_starts, unpack
from alignment.engine.links import Links
from workbench.core.compute.arrays import Array, offsets_of, select_rows

LIKELY = 0.5  # the confidence from which a link supports its neighbours
# The steps from a cell, as (source, target), to those in its row or column and to those across from it.
BESIDE = [(0, 1), (0, -1), (1, 0), (-1, 0)]
ACROSS = [(i, j) for i in (-2, -1, 1, 2) for j in (-2, -1, 1, 2)]


class Evidence(NamedTuple):
    """The cells that may be links, in ascending order. Each array has an item for each cell."""

    keys: Array  # as `link_keys.pack` makes them
    confidence: Array  # float32: the mean of the two posteriors, or what gold links taught in its place
    lean: Array  # float32: the forward posterior less the reverse one

    @classmethod
    def joined(cls, parts: Sequence["Evidence"]) -> "Evidence":
        nothing = cls(np.empty(0, np.int64), np.empty(0, np.float32), np.empty(0, np.float32))
        return cls(*map(np.concatenate, zip(nothing, *parts, strict=True)))

    def links(self, settings: JointSettings, pairs: int, first_row: int = 0) -> Links:
        """The links of `pairs` rows, which start at `first_row` in the keys."""
        if settings.direction == BOTH:
            confidence = self._balanced(settings.balance)
            kept = self._attached(confidence, settings)
        else:
            forward = settings.direction == FORWARD_ONLY
            confidence = self._balanced(1.0 if forward else 0.0)
            best = _best_of_each(self._words(of_source=not forward), confidence)
            kept = np.sort(best[confidence[best] >= settings.threshold])
        keys = self.keys[kept] - pack(np.array([first_row]), np.array([0]), np.array([0]))
        return links_of(keys, pairs, confidence=confidence[kept])

    def _balanced(self, forward_share: float) -> Array:
        if forward_share == 0.5:
            return self.confidence
        return np.clip(self.confidence + np.float32(forward_share - 0.5) * self.lean, 0, 1)

    def _attached(self, confidence: Array, settings: JointSettings) -> Array:
        """The mask of the cells that reach the threshold, and of the best cell of a word that has none."""
        threshold = self._thresholds(confidence, settings)
        kept = confidence >= threshold
        for of_source, reach in ((True, settings.attach_source), (False, settings.attach_target)):
            if reach:
                # A word's best cell is kept already if the word has any link at the threshold.
                near = np.flatnonzero((confidence >= threshold * (1 - reach)) & (confidence > 0))
                kept[near[_best_of_each(self._words(of_source)[near], confidence[near])]] = True
        return kept

    def _thresholds(self, confidence: Array, settings: JointSettings) -> Array | float:
        """Each cell's threshold. A stray link costs a system many phrases, and one beside another few."""
        threshold, cohesion = settings.threshold, settings.cohesion
        if not cohesion:
            return threshold
        likely = self.keys[confidence >= LIKELY]

        def supported(steps: Sequence[tuple[int, int]]) -> Array:
            # A step past a sentence's start gives a position that no sentence has.
            return np.any([found_in(self.keys + i * POSITIONS + j, likely) for i, j in steps], axis=0)

        lowered, raised = threshold * (1 - cohesion), threshold + cohesion * (1 - threshold)
        return np.select([supported(BESIDE), supported(ACROSS)], [lowered, threshold], raised)

    def _words(self, of_source: bool) -> Array:
        """For each cell, a number that tells its source or its target word from all others in the text."""
        rows, source, target = unpack(self.keys)
        return pack(rows, source if of_source else target, np.zeros_like(source))


def _best_of_each(words: Array, confidence: Array) -> Array:
    """The place of each word's most confident cell, or of the first among equals."""
    order = np.argsort(words, kind="stable")
    starts = run_starts(words[order])
    sizes = np.diff(starts, append=len(order))
    is_best = confidence[order] == np.maximum.reduceat(confidence[order], starts).repeat(sizes)
    best = order[is_best]
    return best[run_starts(words[best])]


class EvidenceDecoder:
    """A whole text's evidence, as the `Decoder` that tuning uses."""

    def __init__(self, evidence: Evidence, pairs: int) -> None:
        self.evidence, self.pairs = evidence, pairs
        self.offsets = offsets_of(np.bincount(unpack(evidence.keys)[0], minlength=pairs))

    def decode(self, settings: JointSettings, rows: Array | None = None) -> Links:
        if rows is None:
            return self.evidence.links(settings, self.pairs)
        cells, offsets = select_rows(self.offsets, rows)
        _, source, target = unpack(self.evidence.keys[cells])
        keys = pack(np.arange(len(rows)).repeat(np.diff(offsets)), source, target)
        chosen = Evidence(keys, self.evidence.confidence[cells], self.evidence.lean[cells])
        return chosen.links(settings, len(rows))
