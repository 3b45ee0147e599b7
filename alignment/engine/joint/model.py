"""The joint aligner: trained on a text, taught by gold links, saved, and applied to any text."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from alignment.engine.generative.cells import Cells
from alignment.engine.joint.evidence import Posteriors
from alignment.engine.joint.hmm import NULL_ODDS, OTHER_WORDS, Parameters, Side
from alignment.engine.joint.levels import STEM_LETTERS, LevelledText
from alignment.engine.joint.lexicon import StoredLevel, affinities, known_ids, look_up
from alignment.engine.joint.training import train
from alignment.engine.link_keys import links_of
from alignment.engine.links import Gold, Links
from alignment.engine.scores import Scores
from workbench.core import store
from workbench.core.arrays import Array
from workbench.core.corpus import Bitext
from workbench.core.progress import stage

KIND = "joint aligner"
VERSION = 1
THRESHOLD = 0.5
FEATURE_THRESHOLD = 0.05


class Prepared(NamedTuple):
    """A text, with a model's parameters in its word ids and pair numbers."""

    text: LevelledText
    parameters: Parameters


@dataclass(frozen=True, eq=False)
class JointModel:
    levels: Sequence[StoredLevel]
    source: Side
    target: Side

    @classmethod
    def train(cls, text: Bitext) -> "JointModel":
        return cls.train_prepared(text)[0]

    @classmethod
    def train_prepared(cls, text: Bitext) -> tuple["JointModel", Prepared]:
        """The model, and what `prepare(text)` would give at a further cost."""
        with stage("Numbering word pairs", 0.2):
            levelled = LevelledText(text)
        with stage("Training the joint aligner", 0.8):
            parameters, counts = train(levelled)
        levels = list(map(StoredLevel.of, levelled.levels, counts))
        return cls(levels, parameters.source, parameters.target), Prepared(levelled, parameters)

    @classmethod
    def load(cls, folder: Path) -> "JointModel":
        _, arrays = store.load(folder, KIND)
        levels = [StoredLevel.from_arrays(store.part(str(n), arrays)) for n in range(1 + len(STEM_LETTERS))]
        return cls(levels, *(Side(**store.part(side, arrays)) for side in ("source", "target")))

    def save(self, folder: Path) -> None:
        parts = {str(number): level.to_arrays() for number, level in enumerate(self.levels)}
        parts |= {"source": self.source._asdict(), "target": self.target._asdict()}
        arrays = {
            key: array for name, part in parts.items() for key, array in store.prefixed(name, part).items()
        }
        store.save(folder, KIND, {"version": VERSION}, arrays)

    def prepare(self, text: Bitext) -> Prepared:
        levelled = LevelledText(text)
        counts = list(map(StoredLevel.counts_for, self.levels, levelled.levels))
        source = _side_for(self.source, self.levels[0].source_words, levelled.text.source.words)
        target = _side_for(self.target, self.levels[0].target_words, levelled.text.target.words)
        return Prepared(levelled, Parameters(affinities(levelled, counts), source, target))

    def align(self, text: Bitext, threshold: float = THRESHOLD) -> Links:
        """The links whose confidence reaches the threshold. Pairs outside `text.usable` get none."""
        with stage("Numbering word pairs", 0.5):
            prepared = self.prepare(text)
        with stage("Aligning", 0.5):
            return self.decode(prepared, threshold)

    def decode(self, prepared: Prepared, threshold: float) -> Links:
        def chunk(cells: Cells, start: int, stop: int) -> tuple[Array, Array]:
            found = Posteriors.of(prepared.parameters, cells, start, stop)
            keys, confidence = found.keys, found.mean
            return keys[confidence >= threshold], confidence[confidence >= threshold]

        chunks = [(np.empty(0, np.int64), np.empty(0, np.float32)), *prepared.text.index.map(chunk)]
        keys, confidence = map(np.concatenate, zip(*chunks, strict=True))
        return links_of(keys, len(prepared.text.text), confidence=confidence)


def joint_posteriors(text: Bitext) -> Links:
    """Even the unlikely links of a model trained on `text`, with their confidence. Shared between runs."""

    def build() -> Mapping[str, Array]:
        with stage("", 0.85):
            model, prepared = JointModel.train_prepared(text)
        return model.decode(prepared, FEATURE_THRESHOLD).to_arrays()

    return Links.from_arrays(store.shared("posteriors", {"text": text.digest, "version": VERSION}, build))


def _side_for(side: Side, known: Sequence[str], words: Sequence[str]) -> Side:
    ids = known_ids(words, known)
    return Side(look_up(side.nulls, ids, NULL_ODDS), look_up(side.kinds, ids, OTHER_WORDS), side.jumps)
