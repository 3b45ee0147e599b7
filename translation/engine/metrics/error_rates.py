"""Word error rate and position-independent error rate."""

from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from workbench.core.compute.arrays import Array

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


def _statistics(
    distance: Callable[[Words, Words], int],
    hypotheses: Sequence[Words],
    references: Sequence[Sequence[Words]],
) -> Array:
    """Each sentence's fewest errors and the length of that reference; of the longest, if several tie."""
    rows = [
        min(((distance(hypothesis, own), len(own)) for own in choices), key=lambda row: (row[0], -row[1]))
        for hypothesis, *choices in zip(hypotheses, *references, strict=True)
    ]
    return np.array(rows, np.float64)


wer_statistics = partial(_statistics, edit_distance)
per_statistics = partial(_statistics, unordered_distance)


def rate(totals: list[float]) -> float:
    """Errors per 100 reference words. Against no words any error counts as 100, as in sacrebleu's TER."""
    errors, length = totals
    return 100 * errors / length if length else 100.0 * (errors > 0)
