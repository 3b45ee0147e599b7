"""The BLEU objective of alignment tuning: how well a system built on the links translates."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from alignment.engine.links import Links
from alignment.engine.tuning.objective import FEWEST_SENTENCES, Repeated, Scored
from translation.engine.evalset import EvalSet
from translation.engine.metrics import bootstrap
from translation.engine.metrics.scoring import Measurement, Scorer
from translation.engine.metrics.settings import ScoreSettings
from translation.engine.model import Factored
from translation.engine.settings import SystemSettings
from translation.engine.training import Trainer, TrainingText
from translation.engine.tuning.bleu import References, corpus_bleu
from translation.engine.tuning.loop import tune_weights
from workbench.core.compute.arrays import Array
from workbench.core.progress import stage, tracked


class _Trial(NamedTuple):
    """A system under one seed."""

    dev: Measurement
    mert: Array  # the BLEU statistics of each sentence that it was tuned on


class BleuObjective:
    """Builds a system on the links, tunes it on `mert` from its default weights, and scores it on `dev`.

    The value is that of a whole system with the same settings, though only what the two sets need is
    extracted. It depends on the links alone, and not on earlier calls.
    """

    def __init__(self, text: TrainingText, mert: EvalSet, dev: EvalSet, settings: SystemSettings) -> None:
        self.mert, self.dev, self.settings = mert, dev, settings
        with stage("Preparing the translation system", 0.01):
            self._shared = _Shared(Trainer(text, settings), mert, dev)

    @property
    def inputs(self) -> Sequence[object]:
        system = self.settings.record()
        trainer = self._shared.trainer
        if not trainer.source_preprocessing.truecaser and not trainer.target_preprocessing.truecaser:
            del system["truecase"]  # so that the first release's checkpoints are recognised
        sets = [
            [own.source, own.references, *(factor and factor.digest for factor in (own.tags, own.lemmas))]
            for own in (self.mert, self.dev)
        ]
        return [{"system": system}, sets]

    def evaluate(self, links: Links) -> Scored:
        """The guide counts the MERT set's BLEU too: tuning flatters all links alike there."""
        (trial,) = self._trials(links, [self.settings.seed])
        guide = self._over_both_sets(trial.dev.score, corpus_bleu(trial.mert))
        return Scored(trial.dev.score, float(guide))

    def repeat(self, links: Links, seeds: Sequence[int]) -> Repeated:
        trials = list(self._trials(links, seeds))
        scores = [trial.dev.score for trial in trials]
        if len(self.dev.source) < FEWEST_SENTENCES:
            return Repeated(scores, np.empty(0))
        dev = np.mean([trial.dev.resampled.samples for trial in trials], axis=0)
        mert = np.mean([bootstrap.resample(trial.mert, trial.dev.formula) for trial in trials], axis=0)
        return Repeated(scores, dev, self._over_both_sets(dev, mert))

    def _over_both_sets(self, dev: float | Array, mert: float | Array) -> Array:
        """The mean of the two sets' scores, weighted by their numbers of sentences."""
        return np.average([dev, mert], axis=0, weights=[len(self.dev.source), len(self.mert.source)])

    def _trials(self, links: Links, seeds: Sequence[int]) -> Iterator[_Trial]:
        shared = self._shared
        with stage("Building the system", 0.2 / len(seeds)):
            model = shared.trainer.model(links, only_for=shared.both)
            mert, dev = model.decoder(shared.mert), model.decoder(shared.dev)
        first = np.array(list(model.default_weights.values()), np.float64)
        for seed in tracked(seeds):
            with stage("Tuning the system", 0.8):
                tuned = tune_weights(mert, shared.references, first, replace(self.settings, seed=seed))
            with stage("Translating the development set", 0.2):
                found = shared.trainer.target_preprocessing.restored(dev.decode(tuned.weights), shared.given)
            yield _Trial(shared.scorer.measure(list(found.words.lines()), ["bleu"])["bleu"], tuned.statistics)


class _Shared:
    """What does not depend on the links."""

    def __init__(self, trainer: Trainer, mert: EvalSet, dev: EvalSet) -> None:
        self.trainer = trainer
        source, target = trainer.source_preprocessing, trainer.target_preprocessing
        self.given = source.text_of(dev).words
        self.mert, self.dev = (source.prepare(source.text_of(own), trainer.settings) for own in (mert, dev))
        pairs = zip(self.mert, self.dev, strict=True)
        self.both = Factored._make(first + second if first and second else None for first, second in pairs)
        self.references = References([target.as_modelled(lines) for lines in mert.references])
        references = [list(map(target.cased, lines)) for lines in dev.references]
        self.scorer = Scorer(references, ScoreSettings("none"))
