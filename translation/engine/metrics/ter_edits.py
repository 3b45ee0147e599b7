"""TER's count of edits, compiled. Its limits and its choices among equals are sacrebleu's."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from workbench.core.compute.arrays import Array
from workbench.core.compute.kernels import kernel, step

BEAM = 25  # columns on each side of the table's diagonal
MAX_BLOCK = 10  # words that shift together
MAX_DISTANCE = 50  # between a block and its match in the reference
MAX_TRIALS = 1000  # shifts tried for one sentence
OUTSIDE = 1 << 30  # the cost of a cell beyond the beam


class _Table(NamedTuple):
    """Edit distances from the first i words to the reference's first j, for j in starts[i]:stops[i]."""

    reference: Array
    starts: Array
    stops: Array
    costs: Array  # at [i, j - starts[i]]


class _Path(NamedTuple):
    """The cheapest way through the table."""

    wrong: Array  # for each word, whether it is replaced or dropped
    missed: Array  # likewise for the reference
    places: Array  # how many words stand against the reference's first j


def edits(hypothesis: Sequence[str], reference: Sequence[str]) -> int:
    """The shifts of blocks, insertions, deletions and substitutions that turn one into the other."""
    if not hypothesis or not reference:
        return len(hypothesis) + len(reference)
    ids = {word: number for number, word in enumerate(reference)}
    words, wanted = (np.array([ids.get(word, -1) for word in side]) for side in (hypothesis, reference))
    slope = len(wanted) / len(words)
    beam = math.ceil(slope / 2 + BEAM) if slope / 2 > BEAM else BEAM
    diagonal = (np.arange(len(words) + 1) * slope).astype(np.int64)
    starts, stops = np.maximum(diagonal - beam, 0), np.minimum(diagonal + beam, len(wanted) + 1)
    table = _Table(wanted, starts, stops, np.empty((len(starts), 2 * beam), np.int64))
    path = _Path(np.empty(len(words), bool), np.empty(len(wanted), bool), np.zeros(len(wanted) + 1, np.int64))
    return _shift_greedily(table, path, words, np.empty_like(words))


@kernel(_nrt=False)
def _shift_greedily(table: _Table, path: _Path, words: Array, shifted: Array) -> int:
    shifts = trials = 0
    while True:
        distance = _fill(table, words)
        _follow(table, path, words)
        (after, shortness, start, place), trials = _best_shift(table, path, words, shifted, trials)
        if after >= distance or trials >= MAX_TRIALS:
            return shifts + distance
        _shift(words, start, -shortness, place, shifted)
        words, shifted, shifts = shifted, words, shifts + 1


@step(_nrt=False)
def _best_shift(
    table: _Table, path: _Path, words: Array, shifted: Array, trials: int
) -> tuple[tuple[int, int, int, int], int]:
    """The least (distance after it, -length, start, new place), and the trials made so far.

    A block may shift if it has an error, and equals a block of the reference that has one too.
    """
    best, reference = (OUTSIDE, 0, 0, 0), table.reference
    for start in range(len(words)):
        for match in range(max(0, start - MAX_DISTANCE), min(len(reference), start + MAX_DISTANCE + 1)):
            wrong = missed = False
            for last in range(min(MAX_BLOCK, len(words) - start, len(reference) - match)):
                if words[start + last] != reference[match + last] or trials >= MAX_TRIALS:
                    break
                wrong, missed = wrong or path.wrong[start + last], missed or path.missed[match + last]
                if not (wrong and missed) or start < path.places[match + 1] <= start + last + 1:
                    continue
                for column in range(match, match + last + 2):
                    if column == match or path.places[column] != path.places[column - 1]:
                        _shift(words, start, last + 1, path.places[column], shifted)
                        trial = _fill(table, shifted), -last - 1, start, path.places[column]
                        best, trials = trial if trial < best else best, trials + 1
    return best, trials


@step(_nrt=False)
def _shift(words: Array, start: int, length: int, place: int, shifted: Array) -> None:
    landing = place - length if place > start + length else min(place, len(words) - length)
    for position in range(len(words)):
        if landing <= position < landing + length:
            shifted[position] = words[start + position - landing]
        else:
            other = position if position < landing else position - length  # among the words that stay
            shifted[position] = words[other if other < start else other + length]


@step(_nrt=False)
def _fill(table: _Table, words: Array) -> int:
    """Gives the edit distance, as far as the beam finds it."""
    for row in range(1, len(words) + 1):
        left = OUTSIDE
        for column in range(table.starts[row], table.stops[row]):
            left = min(_by_pairing(table, words, row, column), _cost(table, row - 1, column) + 1, left + 1)
            table.costs[row, column - table.starts[row]] = left
    return _cost(table, len(words), len(table.reference))


@step(_nrt=False)
def _follow(table: _Table, path: _Path, words: Array) -> None:
    """Walk back through a filled table. Among equals, pairing comes first, and then dropping a word."""
    row, column = len(words), len(table.reference)
    while row or column:
        cost = _cost(table, row, column)
        if row and cost == _by_pairing(table, words, row, column):
            path.places[column] = row
            row, column = row - 1, column - 1
            path.wrong[row] = path.missed[column] = words[row] != table.reference[column]
        elif row and cost == _cost(table, row - 1, column) + 1:
            row -= 1
            path.wrong[row] = True
        else:
            path.places[column] = row
            column -= 1
            path.missed[column] = True


@step(_nrt=False, forceinline=True)
def _by_pairing(table: _Table, words: Array, row: int, column: int) -> int:
    """A cell's cost if its two last words stand against each other."""
    if column == 0:
        return OUTSIDE
    return _cost(table, row - 1, column - 1) + (words[row - 1] != table.reference[column - 1])


@step(_nrt=False, forceinline=True)
def _cost(table: _Table, row: int, column: int) -> int:
    if row == 0:
        return column
    if table.starts[row] <= column < table.stops[row]:
        return table.costs[row, column - table.starts[row]]
    return OUTSIDE
