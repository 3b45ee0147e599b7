"""Each metric as statistics per sentence and a formula of their sum, so that resampling is cheap."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from sacrebleu.metrics import BLEU, CHRF, TER

from translation.engine.metrics import error_rates, nist
from translation.engine.metrics.settings import LABELS, ScoreSettings
from workbench.core.compute.arrays import Array
from workbench.core.progress import stage, steps
from workbench.core.store import product_version
from workbench.core.text import split_tokens

CHUNK = 200  # sentences that sacrebleu scores between two reports of progress
OWN_METRICS: dict[str, tuple[Callable[..., Array], Callable[[list[float]], float]]] = {
    "nist": (nist.statistics, nist.score),
    "wer": (error_rates.wer_statistics, error_rates.rate),
    "per": (error_rates.per_statistics, error_rates.rate),
}


@dataclass(frozen=True, eq=False)
class Measurement:
    """One metric of one output."""

    statistics: Array  # float64, a row per sentence
    formula: Callable[[list[float]], float]  # the score of a sum of rows
    signature: str

    @property
    def score(self) -> float:
        return self.formula(self.statistics.sum(axis=0).tolist())

    def sentence_scores(self) -> Array:
        return np.array([self.formula(row) for row in self.statistics.tolist()])


def formula_of(name: str) -> Callable[[list[float]], float]:
    """A metric's score of summed statistics, which no setting changes."""
    if name in OWN_METRICS:
        return OWN_METRICS[name][1]
    metric: Any = {"bleu": BLEU, "chrf": CHRF, "ter": TER}[name]()
    return lambda totals: metric._compute_score_from_stats(totals).score


class CompiledTER(TER):
    """sacrebleu's words, formula and signature, with a kernel in place of its search for the same edits."""

    def _compute_segment_statistics(self, hypothesis: str, ref_kwargs: dict[str, Any]) -> list[float]:
        from translation.engine.metrics.ter import edits  # the other metrics need no numba

        words, references = hypothesis.split(), ref_kwargs["ref_words"]
        return [min(edits(words, own) for own in references), sum(map(len, references)) / len(references)]


class Scorer:
    """Scores outputs against one or more references. All have the same number of lines, at least one."""

    def __init__(self, references: Sequence[Sequence[str]], settings: ScoreSettings) -> None:
        self.references, self.settings = references, settings
        chinese, lowercase = settings.tokenize == "zh", settings.lowercase
        self._sacrebleu: dict[str, Any] = {
            "bleu": BLEU(lowercase=lowercase, tokenize=settings.tokenize, force=True),
            "chrf": CHRF(lowercase=lowercase),
            "ter": CompiledTER(case_sensitive=not lowercase, normalized=chinese, asian_support=chinese),
        }

    def measure(
        self, hypotheses: Sequence[str], names: Sequence[str] = tuple(LABELS)
    ) -> dict[str, Measurement]:
        measured = {}
        for name in names:
            with stage(f"Scoring {LABELS[name]}", 1 / len(names)):
                measure = self._own if name in OWN_METRICS else self._through_sacrebleu
                measured[name] = measure(name, hypotheses)
        return measured

    def _through_sacrebleu(self, name: str, hypotheses: Sequence[str]) -> Measurement:
        """sacrebleu gives statistics only by the two private methods that its own bootstrap calls."""
        metric, rows = self._sacrebleu[name], []
        for start in steps(range(0, len(hypotheses), CHUNK)):
            chunk, *references = (lines[start : start + CHUNK] for lines in (hypotheses, *self.references))
            rows += metric._extract_corpus_statistics(chunk, references)
        return Measurement(np.array(rows, np.float64), formula_of(name), str(metric.get_signature()))

    def _own(self, name: str, hypotheses: Sequence[str]) -> Measurement:
        statistics, formula = OWN_METRICS[name]
        case = "lc" if self.settings.lowercase else "mixed"
        signature = f"nrefs:{len(self.references)}|case:{case}|tok:{self.settings.tokenize}"
        rows = statistics(self._words(hypotheses), self._reference_words)
        return Measurement(rows, formula, f"{signature}|workbench:{product_version()}")

    @cached_property
    def _reference_words(self) -> list[list[list[str]]]:
        return [self._words(reference) for reference in self.references]

    def _words(self, lines: Iterable[str]) -> list[list[str]]:
        """The words that BLEU sees."""
        tokenize = self._sacrebleu["bleu"].tokenizer
        return [
            split_tokens(tokenize((line.lower() if self.settings.lowercase else line).rstrip()))
            for line in lines
        ]
