"""A linear-chain tagger as plain arrays, however its weights were learned."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from workbench.core.compute.arrays import Array, offsets_of
from workbench.core.compute.kernels import kernel, step
from workbench.core.compute.threads import map_chunks
from workbench.core.corpus import Corpus, pack_words, unpack_words
from workbench.core.tagging.features import DISTANCES, backoff_features, window_features

CHUNK = 2000  # sentences for a thread at a time
UNKNOWN = -1


class TagWeights(NamedTuple):
    """Feature f adds `values[e]` to the score of `tags[e]`, for e in `offsets[f]:offsets[f + 1]`."""

    offsets: Array
    tags: Array
    values: Array
    transitions: Array  # [tag, next tag]

    @classmethod
    def from_entries(cls, features: Array, tags: Array, values: Array, transitions: Array) -> "TagWeights":
        """Every feature up to the highest must have an entry."""
        order = np.argsort(features, kind="stable")
        offsets = offsets_of(np.bincount(features))
        return cls(offsets, tags[order].astype(np.int32), values[order].astype(np.float64), transitions)


class WordFeatures(NamedTuple):
    """The features of a text's words. Each word has one in each slot."""

    features: Array  # [word id, slot]: a feature's number, or UNKNOWN
    distances: Array  # from a word to the token that each slot's feature tells about


@dataclass(frozen=True, eq=False)
class Tagger:
    tags: Sequence[str]
    features: Sequence[str]
    weights: TagWeights
    backs_off: bool  # whether it sees a word's first known backoff feature, or all its window features

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Array]) -> "Tagger":
        weights = TagWeights(*(arrays[f"weights.{name}"] for name in TagWeights._fields))
        tags, features = unpack_words(arrays["tags"]), unpack_words(arrays["features"])
        return cls(tags, features, weights, bool(arrays["backs_off"][0]))

    def to_arrays(self) -> dict[str, Array]:
        return {
            "tags": pack_words(self.tags),
            "features": pack_words(self.features),
            "backs_off": np.array([self.backs_off]),
            **{f"weights.{name}": array for name, array in self.weights._asdict().items()},
        }

    def tag(self, corpus: Corpus) -> Corpus:
        """The best tag sequence of each sentence."""
        evidence = self.evidence(corpus.words)
        result = np.zeros(len(corpus.tokens), np.int32)
        spread = float(np.ptp(self.weights.transitions))  # the most that a transition can make up

        def work(start: int, stop: int) -> None:
            offsets = corpus.offsets[start : stop + 1]
            scores = np.empty((corpus.lengths[start:stop].max(), len(self.tags)))
            sources = np.empty(scores.shape, np.int64)
            _tag_sentences(corpus.tokens, offsets, evidence, self.weights, spread, scores, sources, result)

        map_chunks(work, len(corpus), CHUNK)
        return Corpus(result, corpus.offsets, self.tags)

    def evidence(self, words: Sequence[str]) -> WordFeatures:
        """The features that this tagger knows of each word of a vocabulary."""
        number = self._numbers.get
        if self.backs_off:
            known = ((number(name) for name in backoff_features(word)) for word in words)
            rows = [[next((n for n in numbers if n is not None), UNKNOWN)] for numbers in known]
        else:
            rows = [[number(name, UNKNOWN) for _, name in window_features(word)] for word in words]
        distances = np.array([0] if self.backs_off else DISTANCES)
        return WordFeatures(np.array(rows, np.int32).reshape(len(words), len(distances)), distances)

    @cached_property
    def _numbers(self) -> dict[str, int]:
        return {name: number for number, name in enumerate(self.features)}


@kernel
def _tag_sentences(
    tokens: Array,
    offsets: Array,
    evidence: WordFeatures,
    weights: TagWeights,
    spread: float,
    scores: Array,
    sources: Array,
    result: Array,
) -> None:
    """Viterbi search, which writes each token's tag into `result`.

    `scores` and `sources` are scratch space, by [position, tag]: the score of the best path that ends
    there, and the tag before it on that path.
    """
    for row in range(len(offsets) - 1):
        words = tokens[offsets[row] : offsets[row + 1]]
        tag = 0  # the best at the latest position
        for position in range(len(words)):
            if position:
                floor = scores[position - 1, tag] - spread
                _extend(scores[position - 1], floor, weights.transitions, scores[position], sources[position])
            else:
                scores[0] = 0.0
            tag = _add_evidence(words, position, evidence, weights, scores[position])
        for position in range(len(words) - 1, -1, -1):
            result[offsets[row] + position] = tag
            tag = sources[position, tag]


@step(_nrt=False)
def _extend(previous: Array, floor: float, transitions: Array, scores: Array, sources: Array) -> None:
    """The best way into each tag. No transition can make up for a previous score below `floor`."""
    for tag in range(len(scores)):
        scores[tag], sources[tag] = -np.inf, 0
    for source in range(len(previous)):
        if previous[source] >= floor:
            for tag in range(len(scores)):
                if previous[source] + transitions[source, tag] > scores[tag]:
                    scores[tag], sources[tag] = previous[source] + transitions[source, tag], source


@step(_nrt=False)
def _add_evidence(
    words: Array, position: int, evidence: WordFeatures, weights: TagWeights, scores: Array
) -> int:
    """Add a token's features to its tags' scores, and give the tag that then leads."""
    for slot in range(len(evidence.distances)):
        giver = position - evidence.distances[slot]
        feature = evidence.features[words[giver], slot] if 0 <= giver < len(words) else UNKNOWN
        if feature != UNKNOWN:
            for entry in range(weights.offsets[feature], weights.offsets[feature + 1]):
                scores[weights.tags[entry]] += weights.values[entry]
    best = 0
    for tag in range(len(scores)):
        if scores[tag] > scores[best]:
            best = tag
    return best
