"""The neural aligner: an encoder, perhaps a corpus, perhaps gold links; saved, and applied to any text."""

import hashlib
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from statistics import median
from typing import NamedTuple

import numpy as np

from alignment.engine.joint.decoding import Evidence
from alignment.engine.link_keys import pack
from alignment.engine.links import Gold, Links
from alignment.engine.neural import defaults
from alignment.engine.neural.background import FEWEST_PAIRS, JOINT_FOLDER, Background
from alignment.engine.neural.cache import Identity, obtain, obtain_again
from alignment.engine.neural.catalogue import DEFAULT_ENCODER
from alignment.engine.neural.encoder import Encoder
from alignment.engine.neural.entry import KIND, THRESHOLD, NeuralSettings
from alignment.engine.neural.pieces import evidence_in_pieces
from alignment.engine.neural.reading import UNFAMILIAR, EncodedPair, read_pairs
from alignment.engine.neural.teaching import Corrector, NeuralLesson
from workbench.core import store
from workbench.core.compute.arrays import Array, digest
from workbench.core.corpus import Bitext
from workbench.core.errors import InputError
from workbench.core.progress import note, stage

VERSION = 1  # of the features and the default weights, which a saved aligner's networks build on
LEAST_CONFIDENCE = 0.001  # the lowest threshold that can be chosen
LESSON_WORDS = 50_000  # of gold; more would cost memory and teach these small networks little


class _WeighedPair(NamedTuple):
    evidence: Evidence  # with the keys of row 0
    literalness: float


@dataclass(frozen=True, eq=False)
class NeuralModel:
    encoder: Identity
    background: Background | None = None
    corrector: Corrector | None = None
    # The gold pairs that it was just taught, so that they need not be encoded again. It is not saved.
    lesson: NeuralLesson | None = field(default=None, repr=False)

    @classmethod
    def pretrained(cls, encoder: str = DEFAULT_ENCODER) -> "NeuralModel":
        """The aligner that needs no corpus. `encoder` is a name on the hub or a folder."""
        return cls(obtain(encoder))

    @classmethod
    def train(cls, text: Bitext, encoder: str = DEFAULT_ENCODER) -> "NeuralModel":
        """With the joint aligner's evidence, if the text is large enough to give any. Nothing is encoded."""
        with stage("Opening the encoder", 0.5):
            identity = obtain(encoder)
        with stage("Training the joint aligner", 0.5):
            return cls(identity, Background.train(text))

    @classmethod
    def load(cls, folder: Path) -> "NeuralModel":
        """The encoder itself is not in the folder. It is fetched by its recorded name when it is needed."""
        record, arrays = store.load(folder, KIND)
        if record.get("version") != VERSION:
            raise InputError.at(folder, None, "another version of the aligner wrote it", "Train it again")
        background, corrector = store.part("background", arrays), store.part("corrector", arrays)
        return cls(
            Identity(**record["encoder"]),
            Background.load(folder, background) if background else None,
            Corrector.from_arrays(corrector) if corrector else None,
        )

    def save(self, folder: Path | str) -> None:
        with store.writing_folder(Path(folder)) as draft:
            store.save(draft, KIND, {"version": VERSION, "encoder": self.encoder._asdict()}, self._arrays())
            if self.background:
                self.background.joint.save(draft / JOINT_FOLDER)

    def _arrays(self) -> dict[str, Array]:
        parts = {"background": self.background, "corrector": self.corrector}
        arrays: dict[str, Array] = {}
        for name, part in parts.items():
            arrays |= store.prefixed(name, part.to_arrays()) if part else {}
        return arrays

    @cached_property
    def digest(self) -> str:
        """A hash of all that its evidence depends on."""
        parts = VERSION, store.product_version(), self.encoder.digest, digest(*self._arrays().values())
        return hashlib.sha256(str(parts).encode() + defaults.FILE.read_bytes()).hexdigest()

    def open_encoder(self) -> Encoder:
        return Encoder.open(obtain_again(self.encoder))

    def taught(self, gold: Gold) -> "NeuralModel":
        """The model with the conventions of these links, in place of any others.

        The fewer the links, the less changes, so that any number of pairs is safe.
        """
        rows = _lesson_rows(gold.text)
        if not len(rows):
            return replace(self, corrector=None, lesson=None)
        text = gold.text.select(rows)
        with stage("Reading the gold pairs", 0.8):
            readings = list(read_pairs(text, self.open_encoder(), self.background, lambda each: each))
        with stage("Learning from the gold links", 0.2):
            lesson = NeuralLesson(text, gold.links.select(rows), readings)
            return replace(self, corrector=lesson.learn(), lesson=lesson)

    def held_out_links(self, text: Bitext, settings: NeuralSettings) -> Links:
        """For the gold text that it was just taught, each pair's links as other pairs alone teach them."""
        if not self.lesson:
            return self.decode(text, settings)
        rows = text.rows_in(self.lesson.text)
        untaught = np.flatnonzero(rows < 0)
        rows[untaught] = len(self.lesson.text) + np.arange(len(untaught))
        with stage("", 0.9):
            cross_validated = self.lesson.held_out_links(settings)
        return (cross_validated + self.decode(text.select(untaught), settings)).select(rows)

    def align(self, text: Bitext, threshold: float = THRESHOLD) -> Links:
        """The links whose confidence reaches the threshold. Pairs outside `text.alignable` get none."""
        return self.decode(text, NeuralSettings(threshold=threshold))

    def decode(self, text: Bitext, settings: NeuralSettings) -> Links:
        """The links under these decoding settings."""
        return Links.joined([Evidence.joined([]).links(settings, 0), *self.align_in_pieces(text, settings)])

    def align_in_pieces(self, text: Bitext, settings: NeuralSettings) -> Iterator[Links]:
        """The links of one run of rows after another, in memory that no text's size changes."""
        for rows, found in evidence_in_pieces(self, text):
            yield found.links(settings, len(rows))

    def evidence(self, text: Bitext) -> Evidence:
        """All that `decode` chooses from, to keep and decode again."""
        return Evidence.joined([_moved(found, rows.start) for rows, found in evidence_in_pieces(self, text)])

    def weigh(self, text: Bitext) -> Evidence:
        """The evidence for a text, computed here and now."""
        weighed, unread = {}, []
        for row in np.flatnonzero(text.alignable).tolist():
            if reading := self.lesson and self.lesson.reading_of(text, row):
                weighed[row] = self._weigh_pair(reading)
            else:
                unread.append(row)
        if unread:
            fresh = read_pairs(text.select(unread), self.open_encoder(), self.background, self._weigh_pair)
            weighed.update(zip(unread, fresh, strict=True))
        if (
            weighed
            and not self.background
            and median(each.literalness for each in weighed.values()) < UNFAMILIAR
        ):
            note(
                "The encoder finds little in common between the two sides, so the links may be poor. Either "
                f"they are not translations, or it lacks one of the languages and needs {FEWEST_PAIRS} pairs."
            )
        return Evidence.joined([_moved(weighed[row].evidence, row) for row in sorted(weighed)])

    def confidence(self, reading: EncodedPair) -> Array:
        """For each of a pair's candidates, the probability that it is a link."""
        return self.corrector.confidence(reading) if self.corrector else defaults.logistic(reading.log_odds)

    def _weigh_pair(self, reading: EncodedPair) -> _WeighedPair:
        cells, confidence = reading.candidates, self.confidence(reading)
        kept = confidence >= LEAST_CONFIDENCE
        keys = pack(np.array(0), cells.source[kept], cells.target[kept])
        return _WeighedPair(Evidence(keys, confidence[kept], reading.lean[kept]), cells.literalness)


def _moved(evidence: Evidence, rows: int) -> Evidence:
    """The same cells, so many rows further on."""
    return evidence._replace(keys=evidence.keys + pack(np.array(rows), np.array(0), np.array(0)))


def _lesson_rows(text: Bitext) -> Array:
    """The alignable pairs, or an evenly spread sample of them."""
    rows = np.flatnonzero(text.alignable)
    words = int((text.source.lengths + text.target.lengths)[rows].sum())
    if words <= LESSON_WORDS:
        return rows
    count = len(rows) * LESSON_WORDS // words
    note(f"The neural aligner learns from {count:,} of the {len(text):,} gold pairs, evenly spread.")
    return rows[np.arange(count) * len(rows) // count]
