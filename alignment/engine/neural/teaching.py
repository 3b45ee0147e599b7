"""Learning from gold links how their annotators differ from the default weights.

Small networks correct the default log odds. Beside the features, they see which frequent word or ending
each word is, and its vector's principal components, which tell articles from prepositions and the like.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from alignment.engine.gold import join_pairs
from alignment.engine.joint.decoding import Evidence
from alignment.engine.joint.entry import JointSettings
from alignment.engine.joint.levels import Vocabulary
from alignment.engine.joint.network import Inputs, Network, fit
from alignment.engine.joint.word_kinds import frequent_marks, word_kinds
from alignment.engine.link_keys import found_in, keys_of, pack, unpack
from alignment.engine.links import Links
from alignment.engine.neural.defaults import logistic
from alignment.engine.neural.reading import EncodedPair
from workbench.core import store
from workbench.core.compute.arrays import Array
from workbench.core.compute.threads import run_together
from workbench.core.corpus import Bitext, pack_words, unpack_words
from workbench.core.progress import tracked

KINDS = 120
COMPONENTS = 16
NETWORKS = 3  # their mean makes fewer errors than any one
FOLDS = 5
HALF_TRUST = 200  # the Sure links at which the networks' correction is followed half way


class WordDescriber(NamedTuple):
    """How one side's words are described to the networks. It is learned from text, not from links."""

    marks: Sequence[str]  # the frequent words and endings
    centre: Array
    components: Array  # [dimension, component]

    @classmethod
    def of(cls, readings: Sequence[EncodedPair], side: int) -> "WordDescriber":
        counts = Counter(word.casefold() for reading in readings for word in reading.words[side])
        marks = frequent_marks(Vocabulary(list(counts), np.array(list(counts.values()))), KINDS)
        vectors = np.concatenate([reading.vectors[side] for reading in readings])
        centre = vectors.mean(axis=0)
        vectors -= centre
        variances, axes = np.linalg.eigh(vectors.T @ vectors / len(vectors))
        spread = np.sqrt(max(float(variances[-1]), 1e-3))
        return cls(marks, centre, (axes[:, -COMPONENTS:] / (2 * spread)).astype(np.float32))

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Array]) -> "WordDescriber":
        return cls(unpack_words(arrays["marks"]), arrays["centre"], arrays["components"])

    def to_arrays(self) -> dict[str, Array]:
        return {"marks": pack_words(self.marks), "centre": self.centre, "components": self.components}


def _inputs(reading: EncodedPair, languages: Sequence[WordDescriber]) -> Inputs:
    found = reading.candidates
    features, kinds = [found.features, reading.log_odds[:, None] / 4], []
    for side, (language, places) in enumerate(zip(languages, (found.source, found.target), strict=True)):
        features.append(((reading.vectors[side] - language.centre) @ language.components)[places])
        own = word_kinds([word.casefold() for word in reading.words[side]], language.marks)[places]
        kinds.append(own + side * KINDS * (own > 0))  # the target's kinds follow the source's
    return Inputs(reading.log_odds, np.hstack(features), np.stack(kinds, axis=1))


class Corrector(NamedTuple):
    """What gold links taught."""

    languages: Sequence[WordDescriber]  # the source's and the target's
    networks: Sequence[Network]

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Array]) -> "Corrector":
        languages = [WordDescriber.from_arrays(store.part(f"language{side}", arrays)) for side in range(2)]
        return cls(languages, [Network(**store.part(f"network{n}", arrays)) for n in range(NETWORKS)])

    def to_arrays(self) -> dict[str, Array]:
        arrays: dict[str, Array] = {}
        for side, language in enumerate(self.languages):
            arrays |= store.prefixed(f"language{side}", language.to_arrays())
        for number, network in enumerate(self.networks):
            arrays |= store.prefixed(f"network{number}", network._asdict())
        return arrays

    def confidence(self, reading: EncodedPair) -> Array:
        return self.probabilities(_inputs(reading, self.languages))

    def probabilities(self, inputs: Inputs) -> Array:
        return np.mean([network.probabilities(inputs) for network in self.networks], axis=0)


class NeuralLesson:
    """Gold pairs, read once for learning, for cross-validation and for their own links."""

    def __init__(self, text: Bitext, gold: Links, readings: Sequence[EncodedPair]) -> None:
        """There must be a pair, and a reading for each."""
        self.text, self._readings = text, {reading.words: reading for reading in readings}
        self._languages = [WordDescriber.of(readings, side) for side in range(2)]
        inputs = [_inputs(reading, self._languages) for reading in readings]
        self._inputs = Inputs(*map(np.concatenate, zip(*inputs, strict=True)))
        cells = [reading.candidates for reading in readings]
        self._keys = np.concatenate(
            [pack(np.array(row), at.source, at.target) for row, at in enumerate(cells)]
        )
        self._lean = np.concatenate([reading.lean for reading in readings])
        self._rows = unpack(self._keys)[0]
        self._sure = found_in(self._keys, keys_of(gold.where(gold.sure)))
        self._possible = found_in(self._keys, keys_of(gold)) & ~self._sure

    def reading_of(self, text: Bitext, row: int) -> EncodedPair | None:
        """The reading of a text's pair, if that is one of the gold pairs, case and all."""
        return self._readings.get((tuple(text.source.sentence(row)), tuple(text.target.sentence(row))))

    def learn(self, pairs: Array | None = None) -> Corrector | None:
        """From all pairs or those in a mask; None if they have no Sure link. Possible links teach nothing."""
        used = np.flatnonzero(~self._possible if pairs is None else pairs[self._rows] & ~self._possible)
        if not (links := int(self._sure[used].sum())):
            return None

        def train(seed: int) -> Network:
            shuffled = np.random.default_rng(seed).permutation(used)
            network = fit(self._select(shuffled), self._sure[shuffled], 1 + 2 * KINDS)
            return network._replace(output=links / (links + HALF_TRUST) * network.output)

        return Corrector(self._languages, run_together(*(partial(train, seed) for seed in range(NETWORKS))))

    def held_out_links(self, settings: JointSettings) -> Links:
        """Link each pair by what the other folds teach. Copies of a pair share a fold."""
        folds = join_pairs(self.text.select([]), self.text).rows % FOLDS
        confidence = logistic(self._inputs.prior)
        for fold in tracked(np.unique(folds)):
            held_out = folds[self._rows] == fold
            if corrector := self.learn(folds != fold):
                confidence[held_out] = corrector.probabilities(self._select(held_out))
        return Evidence(self._keys, confidence, self._lean).links(settings, len(folds))

    def _select(self, cells: Array) -> Inputs:
        return Inputs(*(array[cells] for array in self._inputs))
