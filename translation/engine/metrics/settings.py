"""The metrics on offer, and the form of the text that they see."""

from dataclasses import dataclass

from workbench.core.options import Settings, option

LABELS = {"bleu": "BLEU", "chrf": "chrF", "ter": "TER", "nist": "NIST", "wer": "WER", "per": "PER"}
ERROR_RATES = ("ter", "wer", "per")  # lower is better


@dataclass(frozen=True)
class ScoreSettings(Settings):
    tokenize: str = option(
        "13a",
        "How scores cut text into words: 13a for raw text, none for tokenised text, zh for Chinese",
        choices=["13a", "none", "zh"],
        advanced=False,
    )
    lowercase: bool = option(False, "Compare without case", advanced=False)
