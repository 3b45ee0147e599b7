"""One source linked to several translations, with all that is known of each cell. Error analysis uses it."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from alignment.engine.neural.encoder import Encoded
from alignment.engine.neural.model import NeuralModel
from alignment.engine.neural.reading import ROUND_WORDS, EncodedPair, map_pairs, spans
from alignment.engine.neural.similarity import Profile
from workbench.core.compute.arrays import Array
from workbench.core.corpus import Bitext, Corpus
from workbench.core.progress import stage, tracked

KEPT_WORDS = 40_000  # of the source, whose vectors stay in memory between translations: 500 MB with LaBSE


class PairEvidence(NamedTuple):
    """The cells of a pair that may be links, in ascending order, and its words' best matches."""

    source: Array  # each cell's source word
    target: Array
    confidence: Array  # the probability that the cell is a link
    forward: Array  # the HMM's posterior when each target word chooses a source word
    reverse: Array  # and when each source word chooses a target word
    source_best: Array  # for each source word, its greatest cosine with a target word
    target_best: Array


class SourceLinker:
    """A source that is encoded once, as its first translation is linked.

    Past KEPT_WORDS, the rest of the source is encoded again each time. To avoid that, cut a long source into
    parts, and link every translation of one part before the next.
    """

    def __init__(self, model: NeuralModel, source: Corpus) -> None:
        self._model, self._source = model, source
        self._kept: dict[tuple[str, ...], Encoded] = {}

    def link(self, translation: Corpus) -> list[PairEvidence]:
        """For each line. A pair outside `Bitext.alignable` has no cells, and its best cosines are 0."""
        text = Bitext(self._source, translation)
        view = self._model.background.viewer(text) if self._model.background else lambda row: None

        def link_round(rows: range) -> list[PairEvidence]:
            with stage("", 0.9):
                encoded = self._encode(text, [row for row in rows if text.alignable[row]])

            def link_row(row: int) -> PairEvidence:
                if row not in encoded:
                    return _unlinked(text.source.lengths[row], text.target.lengths[row])
                source, target = map(Profile, encoded[row])
                return self._linked(EncodedPair.of(source, target, view(row), self._model.encoder))

            return map_pairs(link_row, rows)

        return [pair for rows in tracked(spans(text, ROUND_WORDS)) for pair in link_round(rows)]

    def _encode(self, text: Bitext, rows: Sequence[int]) -> dict[int, tuple[Encoded, Encoded]]:
        sources, targets = (
            [tuple(side.sentence(row)) for row in rows] for side in (text.source, text.target)
        )
        wanted = [words for words in (*sources, *targets) if words not in self._kept]
        known = self._kept | dict(zip(wanted, self._model.open_encoder().encode(wanted), strict=True))
        for row, words in zip(rows, sources, strict=True):
            if text.source.offsets[row + 1] <= KEPT_WORDS:
                self._kept[words] = known[words]
        return {
            row: (known[one], known[other]) for row, one, other in zip(rows, sources, targets, strict=True)
        }

    def _linked(self, reading: EncodedPair) -> PairEvidence:
        cells, cosines = reading.candidates, reading.vectors[0] @ reading.vectors[1].T
        return PairEvidence(
            source=cells.source,
            target=cells.target,
            confidence=self._model.confidence(reading),
            forward=cells.forward,
            reverse=cells.reverse,
            source_best=cosines.max(axis=1),
            target_best=cosines.max(axis=0),
        )


def _unlinked(source_words: int, target_words: int) -> PairEvidence:
    places, values = np.zeros(0, np.int64), np.zeros(0, np.float32)
    best = np.zeros(source_words, np.float32), np.zeros(target_words, np.float32)
    return PairEvidence(places, places, values, values, values, *best)
