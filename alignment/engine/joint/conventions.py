"""Learning from gold links which cells their annotators link."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from alignment.engine.gold import join_pairs
from alignment.engine.joint.decoding import Evidence
from alignment.engine.joint.entry import JointSettings
from alignment.engine.joint.evidence import DescribedCells, PreparedText, log_odds
from alignment.engine.joint.levels import Vocabulary
from alignment.engine.joint.network import Inputs, Network, fit
from alignment.engine.joint.word_kinds import frequent_marks, word_kinds
from alignment.engine.link_keys import found_in, keys_of, unpack
from alignment.engine.links import Links
from workbench.core.compute.arrays import Array
from workbench.core.corpus import Bitext, Corpus, pack_words, unpack_words
from workbench.core.progress import tracked

KINDS = 120
FOLDS = 5
HALF_TRUST = 200  # the Sure links at which the network's correction is followed half way


class Conventions(NamedTuple):
    source_marks: Sequence[str]
    target_marks: Sequence[str]
    network: Network
    shift: Array  # one number, added to the log odds so that the best threshold falls at 0.5

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Array]) -> "Conventions":
        marks = unpack_words(arrays["source_marks"]), unpack_words(arrays["target_marks"])
        return cls(*marks, Network(*(arrays[name] for name in Network._fields)), arrays["shift"])

    def to_arrays(self) -> dict[str, Array]:
        marks = {"source_marks": pack_words(self.source_marks), "target_marks": pack_words(self.target_marks)}
        return {**marks, **self.network._asdict(), "shift": self.shift}

    def classifier(self, text: Bitext) -> Callable[[DescribedCells], Array]:
        """A function that gives the confidence in candidates with the word ids of this text."""
        kinds = _kinds(text, self.source_marks, self.target_marks)

        def confidence(candidates: DescribedCells) -> Array:
            inputs = _inputs(candidates, kinds)
            return self.network.probabilities(inputs._replace(prior=inputs.prior + self.shift))

        return confidence


class Lesson:
    """The candidates of gold pairs, each marked as Sure, Possible or no link. There must be a pair."""

    def __init__(self, prepared: PreparedText, gold: Links) -> None:
        self.text, self.gold = prepared.text.text, gold
        chunks = prepared.text.index.map(partial(DescribedCells.of, prepared))
        self.candidates = DescribedCells(*map(np.concatenate, zip(*chunks, strict=True)))
        self.rows = unpack(self.candidates.keys)[0]
        self.sure = found_in(self.candidates.keys, keys_of(gold.where(gold.sure)))
        self.possible = found_in(self.candidates.keys, keys_of(gold)) & ~self.sure

    def learn(self, pairs: Array) -> Conventions | None:
        """From the pairs in the mask, or None if they have no Sure link. Possible links teach nothing."""
        used = pairs[self.rows] & ~self.possible
        candidates, sure = self.candidates.select(used), self.sure[used]
        if not sure.any():
            return None
        text = self.text.keep(pairs)
        source_marks, target_marks = _marks(text.source), _marks(text.target)
        inputs = _inputs(candidates, _kinds(text, source_marks, target_marks))
        network = fit(inputs, sure, 1 + 2 * KINDS)
        trust = float(sure.sum() / (sure.sum() + HALF_TRUST))
        network = network._replace(output=trust * network.output)
        # F is greatest when every link is kept whose probability passes half of that F.
        kept = network.probabilities(inputs) > 0.5
        half_f = (kept & sure).sum() / (kept.sum() + (self.gold.sure & pairs[self.gold.rows]).sum())
        return Conventions(
            source_marks, target_marks, network, -trust * log_odds(np.array([half_f], np.float32))
        )

    def held_out_links(self, settings: JointSettings) -> Links:
        """Link each pair by what the other folds teach. Copies of a pair share a fold."""
        folds = join_pairs(self.text.select([]), self.text).rows % FOLDS
        confidence = self.candidates.mean.copy()
        for fold in tracked(np.unique(folds)):
            held_out = folds[self.rows] == fold
            if conventions := self.learn(folds != fold):
                confidence[held_out] = conventions.classifier(self.text)(self.candidates.select(held_out))
        evidence = Evidence(self.candidates.keys, confidence, self.candidates.lean)
        return evidence.links(settings, len(self.gold))


def _marks(side: Corpus) -> list[str]:
    seen = np.flatnonzero(side.counts)
    return frequent_marks(Vocabulary([side.words[word] for word in seen.tolist()], side.counts[seen]), KINDS)


def _kinds(text: Bitext, source_marks: Sequence[str], target_marks: Sequence[str]) -> tuple[Array, Array]:
    """Each word's row of the network's kinds, where the target's follow the source's."""
    target = word_kinds(text.target.words, target_marks)
    return word_kinds(text.source.words, source_marks), target + KINDS * (target > 0)


def _inputs(candidates: DescribedCells, kinds: tuple[Array, Array]) -> Inputs:
    both = np.stack((kinds[0][candidates.source_words], kinds[1][candidates.target_words]), axis=1)
    return Inputs(log_odds(candidates.mean), candidates.features, both)
