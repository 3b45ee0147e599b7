"""What a metric is: statistics for each sentence, and a formula that scores any sum of them.

That split makes resamples, subsets and single sentences cheap to score, since no text is read again.
"""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import cached_property
from typing import ClassVar

from translation.engine.metrics import sacrebleu_parts
from translation.engine.metrics.settings import ScoreSettings
from workbench.core.compute.arrays import Array
from workbench.core.store import product_version

Lines = Sequence[str]


class Metric(ABC):
    """A metric, made ready for some references. Subclass it, and enter the class in `table.METRICS`."""

    label: ClassVar[str]
    lower_is_better: ClassVar[bool] = False
    digits: ClassVar[int] = 2  # decimals that the command prints
    needs_whole_set: ClassVar[bool] = False  # a sentence's statistics depend on the other sentences

    def __init__(self, references: Sequence[Lines], settings: ScoreSettings) -> None:
        """`references` has the lines of each reference, and `settings` names a tokeniser."""
        self.references, self.settings = references, settings

    @abstractmethod
    def statistics(self, output: Lines) -> Array:
        """A row of numbers for each line of the output."""

    @staticmethod
    @abstractmethod
    def formula(totals: list[float]) -> float:
        """The score of a sum of rows."""

    @property
    def signature(self) -> str:
        """All that someone needs to know to get the same score."""
        case = "lc" if self.settings.lowercase else "mixed"
        text = f"nrefs:{len(self.references)}|case:{case}|tok:{self.settings.tokenize}"
        return f"{text}|workbench:{product_version()}"

    def in_case(self, lines: Lines) -> Lines:
        return [line.lower() for line in lines] if self.settings.lowercase else lines

    def words(self, lines: Lines) -> list[list[str]]:
        """The words that BLEU sees in each line."""
        return sacrebleu_parts.bleu_words(self.in_case(lines), self.settings.tokenize)

    @cached_property
    def reference_words(self) -> list[list[list[str]]]:
        """By reference, and then by line."""
        return [self.words(reference) for reference in self.references]
