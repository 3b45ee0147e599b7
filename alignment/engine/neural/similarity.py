"""How alike the words of two encoded sentences are."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from alignment.engine.neural.encoder import Encoded, unit
from workbench.core.compute.arrays import Array

FIRST, MIDDLE, LAST = range(3)  # the layers of `Encoded.vectors`
BLOCK_WORDS = 64  # source words whose subwords are compared at a time, which bounds memory
PULL = 8  # how strongly a word prefers, among the words near it, those that are like it


class Profile:
    """What the features need of one sentence, worked out once however many sentences it is linked to."""

    def __init__(self, encoded: Encoded) -> None:
        self.encoded = encoded
        self.vectors, self.subwords = _centred(encoded.vectors), _centred(encoded.subwords)

    def __len__(self) -> int:
        return len(self.encoded.words)

    @cached_property
    def traits(self) -> dict[str, Array]:
        """Numbers for each word, of a size near 1, which tell function words from others in any language."""
        words, vectors = self.encoded.words, self.encoded.vectors
        centres = unit(vectors.sum(axis=1))
        return {
            "punctuation": np.array([not any(map(str.isalnum, word)) for word in words], np.float32),
            "length": np.log([max(1, len(word.encode())) for word in words], dtype=np.float32) - 1,
            "subwords": np.log(np.diff(self.encoded.offsets), dtype=np.float32),
            # A content word's vector changes less with its context, and is further from its sentence's mean.
            "steadiness": 4 * np.einsum("wd,wd->w", vectors[FIRST], vectors[LAST]) - 2,
            "first centrality": 4 * vectors[FIRST] @ centres[FIRST] - 2,
            "last centrality": 4 * vectors[LAST] @ centres[LAST] - 2,
        }

    @cached_property
    def kinship(self) -> Array:
        """[word, other word of this sentence]: their cosine if it is positive, and 0 for a word itself."""
        cosines = np.maximum(self.vectors[LAST] @ self.vectors[LAST].T, 0)
        np.fill_diagonal(cosines, 0)
        return cosines

    @cached_property
    def partners(self) -> Array:
        """[word, other word of this sentence]: shares that favour near and like words, as of one phrase."""
        places = np.arange(len(self), dtype=np.float32)
        distances = np.abs(places[:, None] - places)
        np.fill_diagonal(distances, np.inf)
        weights = np.exp(PULL * self.kinship) / distances**2
        return weights / (weights.sum(axis=1, keepdims=True) + 1e-9)


def _centred(vectors: Array) -> Array:
    """Without what a sentence's vectors share, such as their language. A very short one keeps some of it."""
    return unit(vectors - vectors.sum(axis=-2, keepdims=True) / (vectors.shape[-2] + 2))


class Similarities(NamedTuple):
    """Cosines, each [source word, target word]."""

    layers: Array  # of the words' vectors, with the layer as a first axis
    closest: Array  # of the words' two closest subwords
    overall: Array  # a mean of those, which the HMMs read

    @classmethod
    def between(cls, source: Profile, target: Profile) -> "Similarities":
        layers = source.vectors @ target.vectors.transpose(0, 2, 1)
        closest = np.empty_like(layers[LAST])
        for first in range(0, len(source), BLOCK_WORDS):
            offsets = source.encoded.offsets[first : first + BLOCK_WORDS + 1]
            cosines = source.subwords[offsets[0] : offsets[-1]] @ target.subwords.T
            by_source = np.maximum.reduceat(cosines, offsets[:-1] - offsets[0], axis=0)
            block = np.maximum.reduceat(by_source, target.encoded.offsets[:-1], axis=1)
            closest[first : first + BLOCK_WORDS] = block
        return cls(layers, closest, (layers[MIDDLE] + layers[LAST]) / 4 + closest / 2)
