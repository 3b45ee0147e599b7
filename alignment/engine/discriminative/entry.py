"""The discriminative aligner's entry in the table of aligners."""

from dataclasses import dataclass

from alignment.engine.contract import Method, threshold_option
from alignment.engine.discriminative.weights import METHOD, Weights
from workbench.core.options import Settings


@dataclass(frozen=True)
class ThresholdSetting(Settings):
    """The aligner's other settings come with its weights, since those hold only under them."""

    threshold: float = threshold_option()


DISCRIMINATIVE = Method(
    name=METHOD,
    summary="Lambert and others' two-pass aligner, whose weights can be tuned to F or BLEU",
    run="alignment.engine.discriminative.aligner:run",
    settings=ThresholdSetting,
    takes_extra_links=True,
    read_weights=Weights.from_record,
)
