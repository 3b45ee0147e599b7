"""The BLEU objective of alignment tuning: how well a system built on the links translates."""

import numpy as np

from alignment.engine.links import Links
from translation.engine.evalset import EvalSet
from translation.engine.metrics.scoring import Scorer
from translation.engine.metrics.settings import ScoreSettings
from translation.engine.model import Factored
from translation.engine.preprocessing import Side
from translation.engine.settings import SystemSettings
from translation.engine.training import Trainer
from translation.engine.tuning.bleu import References
from translation.engine.tuning.loop import tune_weights
from workbench.core.corpus import Bitext
from workbench.core.progress import stage


class BleuObjective:
    """Builds a system on the links, tunes it on `mert` from its default weights, and scores it on `dev`.

    The value is that of a whole system with the same settings, though only what the two sets need is
    extracted. It depends on the links alone, and not on earlier calls.
    """

    def __init__(
        self, train: Bitext | tuple[Side, Side], mert: EvalSet, dev: EvalSet, settings: SystemSettings
    ) -> None:
        """`train` is plain text, or its two sides with their languages and factors."""
        if isinstance(train, Bitext):
            train = Side(Factored(train.source)), Side(Factored(train.target))
        self.settings = settings
        self.trainer = Trainer(*train, settings)
        source, target = self.trainer.source_preprocessing, self.trainer.target_preprocessing
        mert, dev = (own.lowered(source.lowercase, target.lowercase) for own in (mert, dev))
        self.mert, self.dev = (source.prepare(own.text(), settings) for own in (mert, dev))
        pairs = zip(self.mert, self.dev, strict=True)
        self.both = Factored._make(first + second if first and second else None for first, second in pairs)
        self.references = References(mert.references)
        self.scorer = Scorer(dev.references, ScoreSettings("none"))
        self.known: dict[str, float] = {}

    def __call__(self, links: Links) -> float:
        """BLEU from 0 to 100."""
        if links.digest not in self.known:
            self.known[links.digest] = self._evaluate(links)
        return self.known[links.digest]

    def _evaluate(self, links: Links) -> float:
        with stage("Building the system", 0.2):
            model = self.trainer.model(links, only_for=self.both)
        with stage("Tuning the system", 0.65):
            first = np.array(list(model.default_weights.values()), np.float64)
            weights = tune_weights(model.decoder(self.mert), self.references, first, self.settings).weights
        with stage("Translating the development set", 0.14):
            output = list(model.decoder(self.dev).decode(weights).words.lines())
        with stage("Scoring", 0.01):
            return self.scorer.measure(output, ["bleu"])["bleu"].score
