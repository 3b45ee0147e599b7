"""From a text to a reading of each pair, a few hundred pairs at a time so that memory stays bounded."""

from collections.abc import Callable, Iterator, Sequence
from itertools import chain, pairwise
from typing import NamedTuple, TypeVar

import numpy as np

from alignment.engine.neural.background import Background
from alignment.engine.neural.cache import Identity
from alignment.engine.neural.defaults import default_log_odds, logistic, set_name
from alignment.engine.neural.encoder import Encoder
from alignment.engine.neural.features import CandidateCells, CorpusView, candidates, log_odds_of
from alignment.engine.neural.similarity import LAST, Profile
from workbench.core.compute.arrays import Array
from workbench.core.compute.threads import map_chunks, thread_count, using_threads
from workbench.core.corpus import Bitext
from workbench.core.progress import stage, tracked

T = TypeVar("T")

ROUND_WORDS = 16_000  # whose vectors are in memory at once
CHUNK_PAIRS = 8
MOST_THREADS = 4  # for features, which are mostly Python and take 130 MB for a pair of 1,000 words
# Literalness is about 0.2 in a language that the encoder lacks, and seldom under 0.5 in one that it knows.
UNFAMILIAR, FAMILIAR = 0.3, 0.5


class EncodedPair(NamedTuple):
    """A pair as the classifiers see it."""

    candidates: CandidateCells
    log_odds: Array  # for each candidate, before any gold links correct them
    lean: Array  # for each candidate, the forward posterior less the reverse one
    words: tuple[Sequence[str], Sequence[str]]  # of the source and of the target
    vectors: tuple[Array, Array]  # likewise, each [word, dimension]

    @classmethod
    def of(
        cls, source: Profile, target: Profile, corpus: CorpusView | None, encoder: Identity
    ) -> "EncodedPair":
        """With a corpus, a pair in which the encoder finds little in common is left to the joint aligner."""
        found = candidates(source, target, corpus)
        log_odds = default_log_odds(found, set_name(encoder.digest, with_corpus=corpus is not None))
        lean = found.forward - found.reverse
        if corpus and found.literalness < FAMILIAR:
            trust = max(0, (found.literalness - UNFAMILIAR) / (FAMILIAR - UNFAMILIAR))
            blend = trust * logistic(log_odds) + (1 - trust) * corpus.posteriors[found.source, found.target]
            log_odds, lean = log_odds_of(blend, least=0.0005), trust * lean
        sides = source.encoded, target.encoded
        # Copies, so that a reading that is kept does not keep the other layers too.
        vectors = sides[0].vectors[LAST].copy(), sides[1].vectors[LAST].copy()
        return cls(found, log_odds, lean, (sides[0].words, sides[1].words), vectors)


def read_pairs(
    text: Bitext, encoder: Encoder, background: Background | None, use: Callable[[EncodedPair], T]
) -> Iterator[T]:
    """`use(reading)` for each pair in turn, computed on all threads. Every pair must be alignable."""
    view = background.viewer(text) if background and len(text) else lambda row: None

    def read_round(rows: range) -> list[T]:
        with stage("", 0.9):
            encoded = encoder.encode(
                [side.sentence(row) for row in rows for side in (text.source, text.target)]
            )

        def read(place: int) -> T:
            source, target = Profile(encoded[2 * place]), Profile(encoded[2 * place + 1])
            return use(EncodedPair.of(source, target, view(rows[place]), encoder.identity))

        with stage("", 0.1):
            return map_pairs(read, range(len(rows)))

    for rows in tracked(spans(text, ROUND_WORDS)):
        yield from read_round(rows)


def map_pairs(work: Callable[[int], T], rows: range) -> list[T]:
    """`work(row)` for each row, on a few threads."""
    with using_threads(min(thread_count(), MOST_THREADS)):
        chunks = map_chunks(lambda start, stop: list(map(work, rows[start:stop])), len(rows), CHUNK_PAIRS)
    return list(chain.from_iterable(chunks))


def spans(text: Bitext, words: int) -> list[range]:
    """The text's rows, in runs of about so many words."""
    offsets = text.source.offsets + text.target.offsets
    starts = np.searchsorted(offsets, np.arange(words, offsets[-1], words))
    bounds = np.unique(np.concatenate(([0], starts, [len(text)]))).tolist()
    return [range(start, stop) for start, stop in pairwise(bounds)]
