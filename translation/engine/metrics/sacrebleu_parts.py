"""All that we take from sacrebleu: tokenisers, formulas and signatures. The counting is ours, for speed.

No other module imports sacrebleu or uses a private name of it. pyproject.toml bounds its version.
"""

from collections.abc import Iterable
from functools import cache
from typing import TYPE_CHECKING

from translation.engine.metrics.settings import ScoreSettings

if TYPE_CHECKING:  # it is slow to import, and pages that show stored scores do without it
    from sacrebleu.metrics import BLEU, CHRF, TER

BLEU_ORDER = 4
CHRF_ORDER = 6


@cache
def _bleu(tokenize: str = "none", lowercase: bool = False, references: int = 1) -> "BLEU":
    """A signature counts the references that the metric has seen, so it is given that many empty ones."""
    from sacrebleu.metrics import BLEU

    return BLEU(lowercase=lowercase, tokenize=tokenize, force=True, references=[[""]] * references)


@cache
def _chrf(lowercase: bool = False, references: int = 1) -> "CHRF":
    from sacrebleu.metrics import CHRF

    return CHRF(lowercase=lowercase, references=[[""]] * references)


@cache
def _ter(settings: ScoreSettings, references: int = 1) -> "TER":
    from sacrebleu.metrics import TER

    unspaced = settings.tokenize in ("zh", "char")
    return TER(
        case_sensitive=not settings.lowercase,
        normalized=unspaced,
        asian_support=unspaced,
        references=[[""]] * references,
    )


def bleu_words(lines: Iterable[str], tokenize: str) -> list[list[str]]:
    """Each line's words under one of sacrebleu's tokenisers."""
    tokenizer = _bleu(tokenize).tokenizer
    if tokenize != "13a":
        return [tokenizer(line.rstrip()).split() for line in lines]
    # No rule of 13a looks across a space or splits letters and digits, so most words can skip its patterns.
    return [
        " ".join([part if part.isalnum() else tokenizer(part) for part in line.rstrip().split(" ")]).split()
        for line in lines
    ]


def ter_words(lines: Iterable[str], settings: ScoreSettings) -> list[list[str]]:
    tokenizer = _ter(settings).tokenizer
    return [tokenizer(line.rstrip()).split() for line in lines]


def bleu_formula(totals: list[float]) -> float:
    """From the output's length, the references' length, the matches by order and the n-grams by order."""
    return _bleu()._compute_score_from_stats(totals).score  # type: ignore[arg-type]


def chrf_formula(totals: list[float]) -> float:
    """From three counts for each order: the output's n-grams, the reference's, and the matches."""
    return _chrf()._compute_score_from_stats(totals).score  # type: ignore[arg-type]


def bleu_signature(settings: ScoreSettings, references: int) -> str:
    return str(_bleu(settings.tokenize, settings.lowercase, references).get_signature())


def chrf_signature(settings: ScoreSettings, references: int) -> str:
    return str(_chrf(settings.lowercase, references).get_signature())


def ter_signature(settings: ScoreSettings, references: int) -> str:
    return str(_ter(settings, references).get_signature())
