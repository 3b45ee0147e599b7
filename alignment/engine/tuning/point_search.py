"""For each kind of aligner: where tuning looks next, and the links that a point gives."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Protocol

import numpy as np

from alignment.engine.contract import LinkDecoder
from alignment.engine.discriminative.weights import FEATURES, MAX_WEIGHT, Weights
from alignment.engine.links import Links
from alignment.engine.methods import prepare_decoder
from alignment.engine.settings import AlignSettings
from alignment.engine.table import require_taken
from alignment.engine.tuning import spsa, surface
from alignment.engine.tuning.history import Evaluation
from alignment.engine.tuning.settings import F_OBJECTIVE, TuneSettings
from workbench.core.compute.arrays import Array
from workbench.core.corpus import Bitext

if TYPE_CHECKING:
    from alignment.engine.discriminative.aligner import Aligner

F_GAIN, BLEU_GAIN = 8.0, 25.0  # of SPSA's steps; BLEU moves less than F does
DECIMALS = 2  # of a decoding setting


class PointSearch(Protocol):
    def next_point(self, history: Sequence[Evaluation]) -> dict[str, float]:
        """The weights to evaluate after these. The first are the untuned ones."""

    def links(self, point: Mapping[str, float], rows: Array | None = None) -> Links:
        """The links of the whole text, or of `rows` alone."""

    def promise(self, history: Sequence[Evaluation]) -> Array:
        """How good each evaluated point seems. The most promising become the finalists."""


def search_for(settings: TuneSettings, text: Bitext, extra: Links | None) -> PointSearch:
    """The search of the settings' method. Its aligner is prepared only when links are first needed."""
    if settings.is_discriminative:
        return WeightSearch(settings, text, extra)
    if extra is not None:
        require_taken(settings.method, "extra", "extra links")
    return DecodingSearch(settings, text)


class WeightSearch:
    """The discriminative aligner's dozen weights, by SPSA."""

    def __init__(self, settings: TuneSettings, text: Bitext, extra: Links | None) -> None:
        self.settings, self.text, self.extra = settings, text, extra
        self.start = Weights.untuned(settings.aligner, extra is not None).values

    @cached_property
    def _aligner(self) -> "Aligner":
        from alignment.engine.discriminative.aligner import Aligner

        return Aligner(self.text, self.settings.features, self.extra)

    def next_point(self, history: Sequence[Evaluation]) -> dict[str, float]:
        problem = spsa.Problem(
            start=list(self.start.values()),
            lowest=[FEATURES[name].lowest for name in self.start],
            highest=MAX_WEIGHT,
            gain=F_GAIN if self.settings.objective == F_OBJECTIVE else BLEU_GAIN,
            seed=self.settings.seed,
            two_sided=self.settings.two_sided,
        )
        trials = (
            spsa.Trial(np.array([past["weights"][name] for name in self.start]), past["score"] / 100)
            for past in history
        )
        return dict(zip(self.start, spsa.next_point(problem, trials).tolist(), strict=True))

    def links(self, point: Mapping[str, float], rows: Array | None = None) -> Links:
        return self._aligner.align(Weights(point, self.settings.aligner), rows)

    def promise(self, history: Sequence[Evaluation]) -> Array:
        return np.array([past["score"] for past in history])


class DecodingSearch:
    """The few settings that turn an aligner's evidence into links, as its entry in the table names them."""

    def __init__(self, settings: TuneSettings, text: Bitext) -> None:
        self.untuned, self.seed, self.text = settings.untuned, settings.seed, text
        self.method = self.untuned.entry
        self.low, self.high, self.step = np.array(list(self.method.tunable.values()), float).T

    @cached_property
    def _decoder(self) -> LinkDecoder:
        return prepare_decoder(self.text, self.untuned)

    def next_point(self, history: Sequence[Evaluation]) -> dict[str, float]:
        if not history:
            return {name: self.method.options[name].default for name in self.method.tunable}
        bounds = self.low / self.step, self.high / self.step
        point = self.step * surface.next_point(*bounds, *self._observed(history), self.seed)
        return dict(zip(self.method.tunable, point.round(DECIMALS).tolist(), strict=True))

    def links(self, point: Mapping[str, float], rows: Array | None = None) -> Links:
        return self._decoder.decode(
            AlignSettings(self.method.name, **self.untuned.chosen, **point).values, rows
        )

    def promise(self, history: Sequence[Evaluation]) -> Array:
        points, scores = self._observed(history)
        if "guide" not in history[0]:  # F has no noise to smooth away
            return scores
        expected = surface.Surface(points, scores).predict(points)[0]
        expected[np.argmax([past["score"] for past in history])] = np.inf  # the record always gets its test
        return expected

    def _observed(self, history: Sequence[Evaluation]) -> tuple[Array, Array]:
        """The points in units of their steps, and their scores on as much text as there is."""
        points = np.array([[past["weights"][name] for name in self.method.tunable] for past in history])
        return points / self.step, np.array([past.get("guide", past["score"]) for past in history])
