"""From text and links to a system. What does not depend on the links is done once, for any number of them."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np

from alignment.engine.links import Links
from translation.engine.lm.arpa import spelled_like
from translation.engine.lm.model import LanguageModel
from translation.engine.model import Factored, Model, TrainingSide
from translation.engine.phrases.training import train_phrase_model
from translation.engine.preprocessing import Preprocessing
from translation.engine.settings import SystemSettings
from translation.engine.system import System
from translation.engine.tuples.training import train_tuple_model
from workbench.core import store
from workbench.core.compute.arrays import Array
from workbench.core.corpus import MAX_TRAINING_WORDS, Bitext, Corpus
from workbench.core.errors import InputError
from workbench.core.progress import note, stage

LANGUAGE_MODEL_VERSION = 1  # of the algorithm, in the key of shared models


class TrainingText(NamedTuple):
    """All the text that a system learns from."""

    source: TrainingSide
    target: TrainingSide
    monolingual: Corpus | None = None  # more tokenised target text for the language model
    lm: LanguageModel | None = None  # used as it is, in place of a trained one

    @classmethod
    def of(cls, text: Bitext, languages: Sequence[str] = ("", "")) -> Self:
        """Plain tokenised text. The languages serve lemmas, and the translation of raw text."""
        source, target = languages
        return cls(TrainingSide(Factored(text.source), source), TrainingSide(Factored(text.target), target))

    @property
    def bitext(self) -> Bitext:
        return Bitext(self.source.text.words, self.target.text.words)


class Trainer:
    """Holds the tagged text and the language models."""

    def __init__(self, text: TrainingText, settings: SystemSettings) -> None:
        source, target, monolingual, lm = text
        self.settings = settings
        self.usable = _usable_pairs(text.bitext)
        with stage("Tagging the source text", 0.3):
            self.source_preprocessing, self.source = self._prepare(source)
        with stage("Tagging the target text", 0.3):
            self.target_preprocessing, self.target = self._prepare(target)
        with stage("Training the language models", 0.4):
            words, tags = self.target.words, self.target.tags
            if monolingual is not None:
                casing = self.target_preprocessing
                words += casing.truecased(monolingual.map_words(casing.cased))
            lm = lm and spelled_like(lm, words.words)
            self.lm = lm or _shared_model(words, settings.lm_order, settings.lm_smoothing)
            self.tag_lm = (
                None if tags is None else _shared_model(tags, settings.tag_lm_order, settings.lm_smoothing)
            )

    def _prepare(self, side: TrainingSide) -> tuple[Preprocessing, Factored]:
        text = Factored._make(None if factor is None else factor.keep(self.usable) for factor in side.text)
        preprocessing = Preprocessing.learn(side._replace(text=text), self.settings)
        return preprocessing, preprocessing.prepare(text, self.settings)

    def model(self, links: Links, only_for: Factored | None = None) -> Model:
        """Links beyond the text's pairs, as of gold pairs appended for the aligner, are ignored."""
        links = links.select(np.arange(len(self.usable)))
        train = train_phrase_model if self.settings.phrase_based else train_tuple_model
        usable_links = links.where(self.usable[links.rows])
        return train(self.source, self.target, usable_links, self.settings, self.lm, self.tag_lm, only_for)

    def system(self, links: Links) -> System:
        """The whole system, with its model's default weights."""
        model = self.model(links)
        return System(
            settings=self.settings,
            model=model,
            lm=self.lm,
            tag_lm=self.tag_lm,
            source=self.source_preprocessing,
            target=self.target_preprocessing,
            source_only_words=sorted(_vocabulary(self.source.words) - _vocabulary(self.target.words)),
            training={"pairs": int(self.usable.sum()), "left_out": int((~self.usable).sum())},
            weights=model.default_weights,
        )


def _usable_pairs(text: Bitext) -> Array:
    reason = f"an empty side or more than {MAX_TRAINING_WORDS} words"
    if not text.usable.any():
        raise InputError(f"No sentence pair can be trained on. Give pairs without {reason}.")
    if left_out := int((~text.usable).sum()):
        note(f"Left out {left_out:,} of {len(text):,} pairs, for {reason}.")
    return text.usable


def _vocabulary(text: Corpus) -> set[str]:
    return {text.words[word] for word in np.flatnonzero(text.counts).tolist()}


def _shared_model(text: Corpus, order: int, smoothing: str) -> LanguageModel:
    key = {"text": text.digest, "order": order, "smoothing": smoothing, "version": LANGUAGE_MODEL_VERSION}
    arrays = store.shared(
        "language-model", key, lambda: LanguageModel.train(text, order, smoothing).to_arrays()
    )
    return LanguageModel.from_arrays(arrays)
