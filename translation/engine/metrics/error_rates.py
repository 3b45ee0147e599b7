"""Errors per 100 reference words: TER, word error rate and position-independent error rate."""

from collections import Counter
from collections.abc import Callable, Sequence
from functools import cached_property
from itertools import chain

import numpy as np

from translation.engine.metrics import sacrebleu_parts
from translation.engine.metrics.metric import Lines, Metric
from workbench.core.compute.arrays import Array
from workbench.core.compute.threads import map_chunks

TER_CHUNK = 50  # sentences that a thread takes at a time

Words = Sequence[str]


def edit_distance(hypothesis: Words, reference: Words) -> int:
    """Levenshtein distance by Myers's bit vectors, which hold a whole column of the table as its changes."""
    places: dict[str, int] = {}
    for position, word in enumerate(reference):
        places[word] = places.get(word, 0) | 1 << position
    column = (1 << len(reference)) - 1
    rises, falls = column, 0
    for word in hypothesis:
        matches = places.get(word, 0) | falls
        unchanged = (((matches & rises) + rises) ^ rises) | matches  # along the diagonal
        rises_across = (falls | ~(unchanged | rises)) << 1 | 1
        falls_across = (rises & unchanged) << 1
        rises = (falls_across | ~(unchanged | rises_across)) & column
        falls = rises_across & unchanged & column
    return len(hypothesis) + rises.bit_count() - falls.bit_count()


def unordered_distance(hypothesis: Words, reference: Words) -> int:
    return max(len(hypothesis), len(reference)) - (Counter(hypothesis) & Counter(reference)).total()


class ErrorRate(Metric):
    """A sentence's statistics are its errors and its reference's length."""

    lower_is_better = True

    @staticmethod
    def formula(totals: list[float]) -> float:
        """Against no words any error counts as 100, as in sacrebleu's TER."""
        errors, length = totals
        return 100 * errors / length if length else 100.0 * (errors > 0)

    def _closest(self, output: Lines, distance: Callable[[Words, Words], int]) -> Array:
        """Each sentence's fewest errors and the length of that reference; of the longest, if several tie."""
        rows = []
        for words, *references in zip(self.words(output), *self.reference_words, strict=True):
            choices = [(distance(words, reference), len(reference)) for reference in references]
            rows.append(min(choices, key=lambda choice: (choice[0], -choice[1])))
        return np.array(rows)


class Wer(ErrorRate):
    label = "WER"

    def statistics(self, output: Lines) -> Array:
        return self._closest(output, edit_distance)


class Per(ErrorRate):
    label = "PER"

    def statistics(self, output: Lines) -> Array:
        return self._closest(output, unordered_distance)


class Ter(ErrorRate):
    """Snover et al. 2006, as in sacrebleu: the fewest edits to any reference, over their mean length."""

    label = "TER"

    def words(self, lines: Lines) -> list[list[str]]:
        return sacrebleu_parts.ter_words(lines, self.settings)

    @cached_property
    def _mean_lengths(self) -> Array:
        return np.mean([list(map(len, reference)) for reference in self.reference_words], axis=0)

    def statistics(self, output: Lines) -> Array:
        from translation.engine.metrics.ter_edits import edits  # the other metrics need no numba

        sentences = list(zip(self.words(output), *self.reference_words, strict=True))

        def fewest_edits(start: int, stop: int) -> list[int]:
            return [
                min(edits(words, own) for own in references) for words, *references in sentences[start:stop]
            ]

        counts = list(chain(*map_chunks(fewest_edits, len(sentences), TER_CHUNK)))
        return np.column_stack((counts, self._mean_lengths))

    @property
    def signature(self) -> str:
        return sacrebleu_parts.ter_signature(self.settings, len(self.references))
