"""The one table of metrics. Pages, the API, the command and the library offer whatever stands here."""

from translation.engine.metrics.error_rates import Per, Ter, Wer
from translation.engine.metrics.metric import Metric
from translation.engine.metrics.nist import Nist
from translation.engine.metrics.overlap import Bleu, ChrF

METRICS: dict[str, type[Metric]] = {
    "bleu": Bleu,
    "chrf": ChrF,
    "ter": Ter,
    "nist": Nist,
    "wer": Wer,
    "per": Per,
}


def metric_labels() -> dict[str, str]:
    """Each metric's label, by its name."""
    return {name: metric.label for name, metric in METRICS.items()}
