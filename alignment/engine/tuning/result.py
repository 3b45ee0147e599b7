"""The result of a tuning run: the point that it chooses, its gain, and its weights file."""

import math
from collections.abc import Sequence
from statistics import NormalDist, fmean, variance
from typing import Any

import numpy as np

from alignment.engine.contract import Tuned
from alignment.engine.tuning.history import Finalist, RunState, best_evaluation
from alignment.engine.tuning.settings import DISCRIMINATIVE, TuneSettings
from alignment.engine.weight_files import weights_from_record
from workbench.core.records import Record
from workbench.core.store import product_version

RISK = 0.05  # that the interval misses the true gain


class Gain(Record):
    """The chosen point's score less the start's, when both were scored again."""

    value: float
    low: float | None  # of the 95% interval; there is none on too few sentences
    high: float | None
    real: bool  # the interval lies above zero
    verdict: str  # in a sentence

    @property
    def interval(self) -> list[float] | None:
        return None if self.low is None or self.high is None else [self.low, self.high]


class Confirmation(Record):
    evaluation: int  # from 1; the first is the start
    seeds: list[int]
    scores: list[float]
    mean: float
    lead: float | None = None  # over the start, on the MERT and development sets together
    standard_error: float | None = None  # of that lead


class TuningResult(Record):
    """A run's result so far. Its JSON is the weights file, of which aligning reads the first three fields."""

    method: str = DISCRIMINATIVE
    weights: dict[str, float]
    aligner: dict[str, Any] = {}  # the discriminative aligner's other settings
    encoder: str = ""  # that was given to the neural aligner
    score: float  # of the chosen evaluation, during the search
    gold: dict[str, float] | None = None  # its precision, recall, F and AER
    chosen: int | None = None  # its number, from 1
    gain: Gain | None = None  # once the finalists have been scored again
    finalists: list[Confirmation] = []
    objective: str
    evaluations: int
    seed: int
    two_sided: bool = True
    version: str
    scores: list[float]  # of every evaluation
    system: dict[str, Any] = {}  # the settings of the system whose BLEU was the objective
    files: dict[str, Any] = {}  # that the command read

    @property
    def number(self) -> int:
        """Of the chosen evaluation. The first release did not record it, and always chose the best."""
        return self.chosen or self.scores.index(self.score) + 1

    @property
    def left_its_start(self) -> bool:
        return self.number > 1

    @property
    def final_score(self) -> float:
        """The chosen point's mean with fresh seeds, or else its score during the search."""
        return next((own.mean for own in self.finalists if own.evaluation == self.number), self.score)

    @property
    def untuned_score(self) -> float:
        """Measured as `final_score` is."""
        return self.finalists[0].mean if self.finalists else self.scores[0]

    @property
    def tuned(self) -> Tuned:
        """As `align` takes them."""
        return weights_from_record(self.to_json(), "the tuned weights")


def tuning_result(settings: TuneSettings, state: RunState, confirmed: bool) -> TuningResult:
    """If the run is `confirmed`, the finalist that `winner_among` chooses. Else the best evaluation."""
    history, finalists = state
    number = history.index(best_evaluation(history)) + 1
    if confirmed:
        winner = winner_among(finalists)
        number = winner["evaluation"]
    result = TuningResult(
        method=settings.method,
        weights=history[number - 1]["weights"],
        score=history[number - 1]["score"],
        gold=history[number - 1]["gold"],
        chosen=number,
        objective=settings.objective,
        evaluations=len(history),
        seed=settings.seed,
        version=product_version(),
        scores=[evaluation["score"] for evaluation in history],
    )
    if settings.encoder:
        result.encoder = settings.encoder
    if settings.is_discriminative:
        result.aligner, result.two_sided = settings.aligner.record(), settings.two_sided
    if confirmed:
        rivals = len({evaluation["digest"] for evaluation in history}) - 1
        result.gain = gain_of(winner, finalists, rivals)
        result.finalists = [_confirmation(finalist, finalists[0]) for finalist in finalists]
    return result


def _confirmation(finalist: Finalist, start: Finalist) -> Confirmation:
    scores = finalist["scores"]
    shown = Confirmation(
        evaluation=finalist["evaluation"], seeds=finalist["seeds"], scores=scores, mean=fmean(scores)
    )
    if "guides" in finalist and finalist is not start:
        shown.lead, shown.standard_error = _lead(finalist, start)
    return shown


def winner_among(finalists: Sequence[Finalist]) -> Finalist:
    """The finalist to use. The first is the start, which wins ties.

    A small lead in BLEU is mostly luck with the sentences, and weights that were chosen for one tend to lose
    on new text. So a point must beat the start on the development set, and lead it by more than a standard
    error on all the text that was translated. The one that does so by most wins.
    """
    start = finalists[0]
    if "guides" not in start:  # F, or too few sentences for a standard error
        return max(finalists, key=lambda finalist: fmean(finalist["scores"]))

    def safe_lead(finalist: Finalist) -> float:
        lead, standard_error = _lead(finalist, start)
        return lead - standard_error

    ahead = [finalist for finalist in finalists if fmean(finalist["scores"]) > fmean(start["scores"])]
    return max([start, *ahead], key=safe_lead)


def _lead(finalist: Finalist, start: Finalist) -> tuple[float, float]:
    """How far its guide lies above the start's, and the standard error of that, by a paired bootstrap."""
    differences = np.subtract(finalist["guides"], start["guides"])
    return float(differences.mean()), float(differences.std())


def gain_of(winner: Finalist, finalists: Sequence[Finalist], rivals: int) -> Gain:
    """The winner against the start, which is the first finalist. The search tried `rivals` other links."""
    start = finalists[0]
    if winner is start:
        verdict = "No gain: when scored again, no point clearly beat the untuned weights, so they stay."
        return Gain(value=0.0, low=0.0, high=0.0, real=False, verdict=verdict)
    value = fmean(winner["scores"]) - fmean(start["scores"])
    if not start["resampled"]:
        verdict = f"No gain is shown: too few sentences were scored to tell {value:+.2f} from luck."
        return Gain(value=value, low=None, high=None, real=False, verdict=verdict)
    margin = math.hypot(_margin_for_sentences(winner, start, rivals), _margin_for_seeds(finalists))
    low, high = value - margin, value + margin
    figures = f"{value:+.2f} (95% interval {low:+.2f} to {high:+.2f})"
    verdict = f"A real gain: {figures}." if low > 0 else f"No gain is shown: {figures} is within noise."
    return Gain(value=value, low=low, high=high, real=low > 0, verdict=verdict)


def _margin_for_sentences(winner: Finalist, start: Finalist, rivals: int) -> float:
    """Every point was scored on the same sentences, and fresh seeds do not undo luck with those.

    So the risk is divided among all the points that could have won (Bonferroni).
    """
    spread = float(np.std(np.subtract(winner["resampled"], start["resampled"])))
    return NormalDist().inv_cdf(1 - RISK / (2 * rivals)) * spread


def _margin_for_seeds(finalists: Sequence[Finalist]) -> float:
    """Only the finalists could be lucky with the fresh seeds. Their variance over seeds is pooled."""
    seeds = len(finalists[0]["scores"])
    if seeds == 1:
        return 0.0
    from scipy.special import stdtrit  # Student's quantile; SciPy is slow to load

    pooled = fmean(variance(finalist["scores"]) for finalist in finalists)
    quantile = stdtrit(len(finalists) * (seeds - 1), 1 - RISK / (2 * (len(finalists) - 1)))
    return float(quantile) * math.sqrt(2 * pooled / seeds)
