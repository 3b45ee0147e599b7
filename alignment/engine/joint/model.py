"""The joint aligner: trained on a text, taught by gold links, saved, and applied to any text."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from alignment.engine.contract import THRESHOLD
from alignment.engine.generative.cells import ABSENT, Cells
from alignment.engine.joint.conventions import Conventions, Lesson
from alignment.engine.joint.decoding import Evidence
from alignment.engine.joint.entry import KIND, JointSettings
from alignment.engine.joint.evidence import Candidates, Posteriors, Prepared
from alignment.engine.joint.hmm import NULL_ODDS, OTHER_WORDS, Parameters, Side
from alignment.engine.joint.levels import STEM_LETTERS, LevelledText
from alignment.engine.joint.lexicon import StoredLevel, affinities, known_ids, look_up
from alignment.engine.joint.training import train
from alignment.engine.link_keys import unpack
from alignment.engine.links import Gold, Links
from alignment.engine.scores import Scores, ratio, score_links
from workbench.core import store
from workbench.core.compute.arrays import Array
from workbench.core.corpus import Bitext
from workbench.core.errors import InputError
from workbench.core.progress import stage

VERSION = 2
FEATURE_THRESHOLD = 0.05


@dataclass(frozen=True, eq=False)
class JointModel:
    levels: Sequence[StoredLevel]
    source: Side
    target: Side
    conventions: Conventions | None = None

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
        return cls(levels, parameters.source, parameters.target), Prepared(levelled, parameters, counts[0])

    @classmethod
    def load(cls, folder: Path) -> "JointModel":
        record, arrays = store.load(folder, KIND)
        if record.get("version") != VERSION:
            raise InputError.at(folder, None, "another version of the aligner wrote it", "Train it again")
        levels = [StoredLevel.from_arrays(store.part(str(n), arrays)) for n in range(1 + len(STEM_LETTERS))]
        source, target = (Side(**store.part(side, arrays)) for side in ("source", "target"))
        conventions = store.part("conventions", arrays)
        return cls(levels, source, target, Conventions.from_arrays(conventions) if conventions else None)

    def save(self, folder: Path) -> None:
        arrays = store.prefixed("source", self.source._asdict()) | store.prefixed(
            "target", self.target._asdict()
        )
        for number, level in enumerate(self.levels):
            arrays |= store.prefixed(str(number), level.to_arrays())
        if self.conventions:
            arrays |= store.prefixed("conventions", self.conventions.to_arrays())
        store.save(folder, KIND, {"version": VERSION}, arrays)

    def taught(self, gold: Gold) -> "JointModel":
        """The model with the conventions of these links, in place of any others. It is not retrained.

        The fewer the links, the less changes, so that any number of pairs is safe.
        """
        if not len(gold.text):
            return replace(self, conventions=None)
        lesson = Lesson(self.prepare(gold.text), gold.links)
        return replace(self, conventions=lesson.learn(np.ones(len(gold.text), bool)))

    def cross_validate(self, gold: Gold, settings: JointSettings | float = THRESHOLD) -> Scores:
        """The scores of `taught(gold)` on pairs that it did not learn from. There must be a pair."""
        return score_links(self.held_out_links(gold, settings), gold.links)

    def held_out_links(self, gold: Gold, settings: JointSettings | float = THRESHOLD) -> Links:
        """Each gold pair's links from a model that was taught by other pairs only."""
        with stage("", 0.05):
            lesson = Lesson(self.prepare(gold.text), gold.links)
        return lesson.held_out_links(_as_settings(settings))

    def align(self, text: Bitext, threshold: float = THRESHOLD) -> Links:
        """The links whose confidence reaches the threshold. Pairs outside `text.usable` get none."""
        with stage("Numbering word pairs", 0.5):
            prepared = self.prepare(text)
        with stage("Aligning", 0.5):
            return self.decode(prepared, threshold)

    def unknown_share(self, text: Bitext) -> float:
        """The share of running words that the model has never seen, on the side with more of them."""
        words = self.levels[0]
        shares = []
        for side, known in ((text.source, words.source_words), (text.target, words.target_words)):
            unknown = known_ids([word.casefold() for word in side.words], known) == ABSENT
            shares.append(ratio(side.counts[unknown].sum(), len(side.tokens)))
        return max(shares)

    def prepare(self, text: Bitext) -> Prepared:
        levelled = LevelledText(text)
        counts = list(map(StoredLevel.counts_for, self.levels, levelled.levels))
        source = _side_for(self.source, self.levels[0].source_words, levelled.text.source.words)
        target = _side_for(self.target, self.levels[0].target_words, levelled.text.target.words)
        return Prepared(levelled, Parameters(affinities(levelled, counts), source, target), counts[0])

    def decode(self, prepared: Prepared, settings: JointSettings | float) -> Links:
        """The links of a prepared text, under decoding settings or just a threshold."""
        chosen, weigh = _as_settings(settings), self._weigher(prepared)

        def chunk(cells: Cells, start: int, stop: int) -> Links:
            return weigh(cells, start, stop).links(chosen, stop - start, first_row=start)

        return Links.joined([Evidence.joined([]).links(chosen, 0), *prepared.text.index.map(chunk)])

    def evidence(self, prepared: Prepared, pairs: int) -> Evidence:
        """All that `decode` chooses from in the first `pairs` rows, to keep and decode again."""
        found = Evidence.joined(prepared.text.index.map(self._weigher(prepared)))
        return Evidence(*(array[unpack(found.keys)[0] < pairs] for array in found))

    def _weigher(self, prepared: Prepared) -> Callable[[Cells, int, int], Evidence]:
        """A function that gives the evidence for a span of rows."""
        classify = self.conventions.classifier(prepared.text.text) if self.conventions else None

        def weigh(cells: Cells, start: int, stop: int) -> Evidence:
            if classify:
                candidates = Candidates.of(prepared, cells, start, stop)
                return Evidence(candidates.keys, classify(candidates), candidates.lean)
            found = Posteriors.of(prepared.parameters, cells, start, stop)
            return Evidence(found.keys(start), found.mean, found.lean)

        return weigh


def _as_settings(settings: JointSettings | float) -> JointSettings:
    return settings if isinstance(settings, JointSettings) else JointSettings(threshold=float(settings))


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
