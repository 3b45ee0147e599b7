"""The joint aligner: trained on a text, taught by gold links, saved, and applied to any text."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from alignment.engine.contract import THRESHOLD
from alignment.engine.generative.cells import ABSENT, Cells, spans_of
from alignment.engine.joint import large_texts
from alignment.engine.joint.conventions import Conventions, Lesson
from alignment.engine.joint.decoding import Evidence
from alignment.engine.joint.entry import KIND, JointSettings
from alignment.engine.joint.evidence import DescribedCells, Posteriors, PreparedText
from alignment.engine.joint.hmm import WordOrder
from alignment.engine.joint.levels import STEM_LETTERS, LevelledText
from alignment.engine.joint.stored import StoredHmms, StoredLevel
from alignment.engine.joint.training import train
from alignment.engine.link_keys import unpack
from alignment.engine.links import Gold, Links
from alignment.engine.scores import Scores, ratio, score_links
from workbench.core import store
from workbench.core.compute.arrays import Array
from workbench.core.corpus import Bitext
from workbench.core.errors import InputError
from workbench.core.progress import stage, tracked

VERSION = 2  # of the saved folder
POSTERIORS_VERSION = 3  # of the algorithm, in the key of shared posteriors
FEATURE_THRESHOLD = 0.05


@dataclass(frozen=True, eq=False)
class JointModel(StoredHmms):
    conventions: Conventions | None = None

    @classmethod
    def train(cls, text: Bitext) -> "JointModel":
        """Learn from a text of any size. Pairs outside `text.alignable` are left out."""
        return cls.train_prepared(text)[0]

    @classmethod
    def train_prepared(cls, text: Bitext) -> tuple["JointModel", PreparedText | None]:
        """The model, and what `prepare(text)` would give at a further cost, unless that is too large."""
        if large_texts.cell_offsets(text)[-1] > large_texts.WHOLE_CELLS:
            hmms, prepared = large_texts.train_in_shares(text), None
        else:
            with stage("Numbering word pairs", 0.2):
                levelled = LevelledText(text)
            with stage("Training the joint aligner", 0.8):
                hmms, prepared = train(levelled)
        return cls(hmms.levels, hmms.source, hmms.target), prepared

    @classmethod
    def load(cls, folder: Path) -> "JointModel":
        record, arrays = store.load(folder, KIND)
        if record.get("version") != VERSION:
            raise InputError.at(folder, None, "another version of the aligner wrote it", "Train it again")
        levels = [StoredLevel.from_arrays(store.part(str(n), arrays)) for n in range(1 + len(STEM_LETTERS))]
        source, target = (WordOrder(**store.part(side, arrays)) for side in ("source", "target"))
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

    def align(self, text: Bitext, threshold: JointSettings | float = THRESHOLD) -> Links:
        """The links whose confidence reaches a threshold, or that fuller settings choose.

        Pairs outside `text.alignable` get none.
        """
        return Links.joined(list(self.align_in_pieces(text, threshold)))

    def align_in_pieces(self, text: Bitext, settings: JointSettings | float) -> Iterator[Links]:
        """The links of `align` for one run of rows after another, in memory that no text's size changes."""
        spans = spans_of(large_texts.cell_offsets(text), large_texts.SHARE_CELLS) or [(0, 0)]
        for start, stop in tracked(spans):
            with stage("", 0.5):
                prepared = self.prepare(large_texts.compacted(text, np.arange(start, stop)))
            with stage("", 0.5):
                links = self.decode(prepared, settings)
            del prepared  # before the next is made
            yield links

    def unknown_share(self, text: Bitext) -> float:
        """The share of running words that the model has never seen, on the side with more of them."""
        words = self.levels[0]
        shares = []
        for side, known in ((text.source, words.source_words), (text.target, words.target_words)):
            unknown = known.ids_of([word.casefold() for word in side.words]) == ABSENT
            shares.append(ratio(side.counts[unknown].sum(), len(side.tokens)))
        return max(shares)

    def prepare(self, text: Bitext) -> PreparedText:
        """Look up all that the model knows about a text's words and word pairs."""
        return self.applied_to(LevelledText(text))

    def decode(self, prepared: PreparedText, settings: JointSettings | float) -> Links:
        """The links of a prepared text, under decoding settings or just a threshold."""
        chosen, weigh = _as_settings(settings), self._weigher(prepared)

        def chunk(cells: Cells, start: int, stop: int) -> Links:
            return weigh(cells, start, stop).links(chosen, stop - start, first_row=start)

        return Links.joined([Evidence.joined([]).links(chosen, 0), *prepared.text.index.map(chunk)])

    def evidence(self, prepared: PreparedText, pairs: int) -> Evidence:
        """All that `decode` chooses from in the first `pairs` rows, to keep and decode again."""
        found = Evidence.joined(prepared.text.index.map(self._weigher(prepared)))
        return Evidence(*(array[unpack(found.keys)[0] < pairs] for array in found))

    def _weigher(self, prepared: PreparedText) -> Callable[[Cells, int, int], Evidence]:
        """A function that gives the evidence for a span of rows."""
        classify = self.conventions.classifier(prepared.text.text) if self.conventions else None

        def weigh(cells: Cells, start: int, stop: int) -> Evidence:
            if classify:
                candidates = DescribedCells.of(prepared, cells, start, stop)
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
        links = (
            model.decode(prepared, FEATURE_THRESHOLD) if prepared else model.align(text, FEATURE_THRESHOLD)
        )
        return links.to_arrays()

    return Links.from_arrays(
        store.shared("posteriors", {"text": text.digest, "version": POSTERIORS_VERSION}, build)
    )
