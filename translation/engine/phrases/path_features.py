"""The features of whole translations, summed along their paths. The search itself keeps only scores."""

from typing import NamedTuple

from numba import int32

from translation.engine.phrases.context import ScoredPhrases, score_after
from translation.engine.phrases.features import DISTORTION, FORWARD, LM, OWN, TAG_LM
from translation.engine.phrases.hypotheses import orientation_after
from translation.engine.search.lattice import Paths
from workbench.core.compute.arrays import Array
from workbench.core.compute.kernels import kernel


class CandidateFeatures(NamedTuple):
    own: Array  # a row for each candidate: the features that need no context
    tallies: Array  # as in `PhraseCandidates`
    reordering: Array
    source_lengths: Array
    word_offsets: Array  # int32
    words: ScoredPhrases
    tags: ScoredPhrases


@kernel(_nrt=False)
def sum_features(features: CandidateFeatures, arcs: Array, paths: Paths, sums: Array, order: Array) -> None:
    """Fill a row for each path: the CONTEXTUAL features and then the others, and the source positions."""
    for path in range(len(sums)):
        word_state = int32(features.words.automaton.start)
        tag_state = int32(features.tags.automaton.start)
        last_start = last_stop = last_tally = covered = 0
        for index in range(paths.offsets[path], paths.offsets[path + 1]):
            candidate, start = arcs[paths.arcs[index]]["option"], arcs[paths.arcs[index]]["place"]
            stop, tally = start + features.source_lengths[candidate], features.tallies[candidate]
            for column in range(features.own.shape[1]):
                sums[path, OWN + column] += features.own[candidate, column]
            orientation = orientation_after(last_start, last_stop, start, stop)
            sums[path, orientation] += features.reordering[tally, orientation]
            if covered > 0:
                sums[path, FORWARD + orientation] += features.reordering[last_tally, FORWARD + orientation]
            sums[path, DISTORTION] -= abs(start - last_stop)
            for position in range(start, stop):
                order[path, covered] = position
                covered += 1
            first, after = features.word_offsets[candidate], features.word_offsets[candidate + 1]
            complete = covered == order.shape[1]
            words, word_state = score_after(features.words, word_state, first, after, complete)
            tags, tag_state = score_after(features.tags, tag_state, first, after, complete)
            sums[path, LM] += words
            sums[path, TAG_LM] += tags
            last_start, last_stop, last_tally = start, stop, tally
