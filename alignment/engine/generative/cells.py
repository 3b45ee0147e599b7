"""The cell index: word pairs that share a sentence are numbered once, and each cell holds its pair's number.

A cell is a source position with a target position. An EM iteration is then a gather and a scatter with no
hashing, in either direction.
"""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import pairwise
from typing import NamedTuple, TypeVar

import numpy as np

from workbench.core.compute.arrays import Array, offsets_of, row_numbers
from workbench.core.compute.kernels import kernel, step
from workbench.core.compute.sorting import stable_order
from workbench.core.compute.threads import fold_chunks, map_chunks, thread_count, using_threads
from workbench.core.corpus import Bitext
from workbench.core.progress import steps

T = TypeVar("T")

PIECE_CELLS = 160_000_000  # a larger index is not kept, but rebuilt piece by piece in each pass
CHUNK_ROWS = 500
CHUNK_WORDS = 2_000
COUNT_BYTES = 2**29  # each thread has its own counts, so large tables are counted by fewer threads
ONE = 2.0**30  # a count of 1 in fixed point; integer sums do not depend on their order
ABSENT = -1


class PairTable(NamedTuple):
    """Source word `s` has the pairs numbered `offsets[s]:offsets[s + 1]`."""

    offsets: Array  # int64
    targets: Array  # int32, each pair's target word, ascending within a source word

    def sources(self) -> Array:
        """Each pair's source word."""
        return row_numbers(self.offsets)

    def find(self, sources: Array, targets: Array) -> Array:
        """`find_pair` for arrays of word ids."""
        numbers = np.empty(len(sources), np.int32)
        _find_pairs(self, np.asarray(sources, np.int32), np.asarray(targets, np.int32), numbers)
        return numbers


class Cells(NamedTuple):
    """A text as kernels read it, with the cells of the rows in one piece."""

    source: Array
    source_offsets: Array
    target: Array
    target_offsets: Array
    pairs: Array  # int32; cell (i, j) of a row is at offsets[row] + i * target length + j
    offsets: Array


class CellIndex:
    """The cells of a text. Pairs outside `Bitext.usable` are empty in `self.text`, and have none."""

    def __init__(self, text: Bitext, piece_cells: int = PIECE_CELLS) -> None:
        self.text = text.keep(text.usable)
        self.offsets = offsets_of(self.text.source.lengths * self.text.target.lengths)
        self.table = _number_pairs(self.text)
        cuts = np.searchsorted(self.offsets, np.arange(piece_cells, self.offsets[-1], piece_cells))
        self._spans = list(pairwise([0, *cuts.tolist(), len(text)]))
        self._buffer = np.empty(max(self.offsets[b] - self.offsets[a] for a, b in self._spans), np.int32)
        self._filled: tuple[int, int] | None = None

    def map(self, work: Callable[[Cells, int, int], T]) -> list[T]:
        """The results of `work(cells, start, stop)` for each chunk of rows, in order."""

        def chunk(cells: Cells, first: int, start: int, stop: int) -> T:
            return work(cells, first + start, first + stop)

        return [
            result
            for cells, first, stop in self._pieces()
            for result in map_chunks(partial(chunk, cells, first), stop - first, CHUNK_ROWS)
        ]

    def count(self, work: Callable[[Cells, int, int, T], object], new: Callable[[], T]) -> T:
        """Call `work(cells, start, stop, counts)` for each chunk of rows, and return the summed counts.

        `new()` makes empty counts: a named tuple of integer arrays.
        """

        def chunk(cells: Cells, first: int, counts: T, start: int, stop: int) -> None:
            work(cells, first + start, first + stop, counts)

        parts: list[T] = []
        with using_threads(min(thread_count(), max(2, COUNT_BYTES // (16 * len(self.table.targets) + 1)))):
            for cells, first, stop in self._pieces():
                parts += fold_chunks(partial(chunk, cells, first), stop - first, CHUNK_ROWS, new)
                while len(parts) > 1:
                    for total, part in zip(parts[0], parts.pop(), strict=True):  # type: ignore[call-overload]
                        total += part
        return parts[0]

    def _pieces(self) -> Iterator[tuple[Cells, int, int]]:
        """Each piece with its span of rows. They share one buffer, so each ends the one before."""
        for start, stop in steps(self._spans):
            cells = _as_cells(self.text, self._buffer, self.offsets - self.offsets[start])
            if self._filled != (start, stop):
                self._filled = None
                self._fill(cells, start, stop)
                self._filled = start, stop
            yield cells, start, stop

    def _fill(self, cells: Cells, start: int, stop: int) -> None:
        places = _places(self.text, start, stop)
        fold_chunks(
            lambda numbers, first, last: _fill_cells(cells, places, self.table, first, last, numbers),
            len(self.text.source.words),
            CHUNK_WORDS,
            lambda: np.empty(len(self.text.target.words), np.int32),
        )


@step(_nrt=False)
def find_pair(table: PairTable, source: int, target: int) -> int:
    """The number of a word pair, or ABSENT. Any ids are safe."""
    if not 0 <= source < len(table.offsets) - 1:
        return ABSENT
    low, end = table.offsets[source], table.offsets[source + 1]
    high = end
    while low < high:
        middle = (low + high) >> 1
        if table.targets[middle] < target:
            low = middle + 1
        else:
            high = middle
    return low if low < end and table.targets[low] == target else ABSENT


@step(forceinline=True)
def sentence_pair(cells: Cells, row: int) -> tuple[Array, Array, Array]:
    """A row's source words, target words and cells. Cell (i, j) is at `i * len(target) + j`."""
    source = cells.source[cells.source_offsets[row] : cells.source_offsets[row + 1]]
    target = cells.target[cells.target_offsets[row] : cells.target_offsets[row + 1]]
    return source, target, cells.pairs[cells.offsets[row] : cells.offsets[row + 1]]


class _Places(NamedTuple):
    """Where each source word stands."""

    offsets: Array  # by source word
    tokens: Array
    rows: Array


def _as_cells(text: Bitext, pairs: Array, offsets: Array) -> Cells:
    source, target = text.source, text.target
    return Cells(source.tokens, source.offsets, target.tokens, target.offsets, pairs, offsets)


def _places(text: Bitext, start: int, stop: int) -> _Places:
    offsets = text.source.offsets[start : stop + 1]
    words = text.source.tokens[offsets[0] : offsets[-1]]
    order = stable_order(words)
    counts = np.bincount(words, minlength=len(text.source.words))
    return _Places(offsets_of(counts), order + offsets[0], row_numbers(offsets)[order] + start)


def _number_pairs(text: Bitext) -> PairTable:
    places = _places(text, 0, len(text))
    cells = _as_cells(text, np.empty(0, np.int32), np.empty(0, np.int64))
    target_words = len(text.target.words)
    meetings = np.diff(offsets_of(text.target.lengths[places.rows])[places.offsets])
    sizes = np.zeros(len(text.source.words), np.int64)

    def partners(first: int, last: int) -> Array:
        keys = np.empty(np.minimum(meetings[first:last], target_words).sum() + 1, np.int64)
        _list_partners(cells, places, first, sizes[first:last], np.full(target_words, -1, np.int32), keys)
        return np.sort(keys[: sizes[first:last].sum()]).astype(np.int32)

    targets = map_chunks(partners, len(sizes), CHUNK_WORDS)
    return PairTable(offsets_of(sizes), np.concatenate([np.empty(0, np.int32), *targets]))


@kernel
def _list_partners(cells: Cells, places: _Places, first: int, sizes: Array, met: Array, keys: Array) -> None:
    """Write `source << 32 | target` once for each pair of the words from `first` on. `keys` has one spare."""
    used = 0
    for word in range(first, first + len(sizes)):
        before = used
        for place in range(places.offsets[word], places.offsets[word + 1]):
            row = places.rows[place]
            for token in range(cells.target_offsets[row], cells.target_offsets[row + 1]):
                target = cells.target[token]
                keys[used] = word << 32 | target
                used += met[target] != word
                met[target] = word
        sizes[word - first] = used - before


@kernel
def _fill_cells(
    cells: Cells, places: _Places, table: PairTable, first: int, last: int, numbers: Array
) -> None:
    for word in range(first, last):
        for pair in range(table.offsets[word], table.offsets[word + 1]):
            numbers[table.targets[pair]] = pair
        for place in range(places.offsets[word], places.offsets[word + 1]):
            row = places.rows[place]
            begin = cells.target_offsets[row]
            length = cells.target_offsets[row + 1] - begin
            start = cells.offsets[row] + (places.tokens[place] - cells.source_offsets[row]) * length
            for j in range(length):
                cells.pairs[start + j] = numbers[cells.target[begin + j]]


@kernel
def _find_pairs(table: PairTable, sources: Array, targets: Array, numbers: Array) -> None:
    for item in range(len(numbers)):
        numbers[item] = find_pair(table, sources[item], targets[item])
