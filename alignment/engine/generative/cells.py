"""The cell index: word pairs that share a sentence are numbered once, and each cell holds its pair's number.

A cell is a source position with a target position. An EM iteration is then a gather and a scatter with no
hashing, in either direction.
"""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import pairwise
from queue import Empty, SimpleQueue
from typing import NamedTuple, TypeVar

import numpy as np

from alignment.engine.generative.cell_file import CellFile
from workbench.core.compute.arrays import Array, offsets_of, row_numbers
from workbench.core.compute.kernels import kernel, step
from workbench.core.compute.sorting import stable_order
from workbench.core.compute.threads import fold_chunks, map_chunks, run_together, thread_count, using_threads
from workbench.core.corpus import Bitext
from workbench.core.progress import tracked

T = TypeVar("T")

KEPT_CELLS = 160_000_000  # a larger index lies on disk, and passes through memory a piece at a time
PIECE_CELLS = 4_000_000
CHUNK_ROWS, CHUNK_CELLS = 500, 2_000_000  # the most that a thread takes at once, give or take a row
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

    source: Array  # int32 word ids; a row's are at source_offsets[row] : source_offsets[row + 1]
    source_offsets: Array
    target: Array
    target_offsets: Array
    pairs: Array  # int32; cell (i, j) of a row is at offsets[row] + i * target length + j
    offsets: Array  # by row of the whole text, but valid only for the rows of the piece

    def longest(self, start: int, stop: int) -> int:
        """The words of the longest sentence in these rows, on either side."""
        sides = self.source_offsets, self.target_offsets
        return max(int(np.diff(offsets[start : stop + 1]).max(initial=0)) for offsets in sides)


class CellIndex:
    """The cells of a text. Pairs outside `Bitext.alignable` are empty in `self.text`, and have none.

    Work is dealt to threads in chunks of rows. A piece is a run of chunks whose cells are in memory at once.
    """

    def __init__(self, text: Bitext, kept_cells: int = KEPT_CELLS) -> None:
        self.text = text.keep(text.alignable)
        self.offsets = offsets_of(self.text.source.lengths * self.text.target.lengths)
        self.table = _number_pairs(self.text)
        # Numbering a piece's cells walks most of the table, so a piece must not be much smaller than that.
        piece_cells = min(kept_cells, max(PIECE_CELLS, len(self.table.targets) // 4))
        fits = self.offsets[-1] <= kept_cells
        self._chunk_bounds = _chunk_bounds(self.offsets)
        cuts = [] if fits else spans_of(self.offsets[self._chunk_bounds], piece_cells)
        self._spans = cuts or [(0, len(self._chunk_bounds) - 1)]  # each piece's chunks
        edges = self.offsets[self._chunk_bounds[np.array(self._spans)]]
        self._buffer = np.empty(np.diff(edges).max(), np.int32)
        self._in_buffer: tuple[int, int] | None = None
        self._file = CellFile()

    @property
    def longest(self) -> int:
        """The words of the longest sentence on either side."""
        return max(int(side.lengths.max(initial=0)) for side in (self.text.source, self.text.target))

    def map(self, work: Callable[[Cells, int, int], T]) -> list[T]:
        """The results of `work(cells, start, stop)` for each chunk of rows, in order."""
        results = []
        for cells, bounds in self._pieces():
            results += run_together(*(partial(work, cells, start, stop) for start, stop in pairwise(bounds)))
        return results

    def count(self, work: Callable[[Cells, int, int, T], object], new: Callable[[], T]) -> T:
        """Call `work(cells, start, stop, counts)` for each chunk of rows, and return the summed counts.

        `new()` makes empty counts: a named tuple of integer arrays. No two threads hold the same at once.
        """
        table_bytes = 16 * len(self.table.targets) + 1  # an int64 for each word pair and direction
        with using_threads(min(thread_count(), max(2, COUNT_BYTES // table_bytes))):
            return self.fold(work, new)

    def fold(self, work: Callable[[Cells, int, int, T], object], new: Callable[[], T]) -> T:
        """`count` on all the threads, for counts that are small."""
        idle: SimpleQueue[T] = SimpleQueue()
        idle.put(total := new())

        def chunk(cells: Cells, start: int, stop: int) -> None:
            try:
                counts = idle.get_nowait()
            except Empty:
                counts = new()
            work(cells, start, stop, counts)
            idle.put(counts)

        self.map(chunk)
        while not idle.empty():
            if (counts := idle.get()) is not total:
                for summed, part in zip(total, counts, strict=True):  # type: ignore[call-overload]
                    summed += part
        return total

    def _pieces(self) -> Iterator[tuple[Cells, list[int]]]:
        """Each piece, with the rows that bound its chunks. They share a buffer, so each ends the last."""
        for first, last in tracked(self._spans):
            bounds = self._chunk_bounds[first : last + 1].tolist()
            start, stop = bounds[0], bounds[-1]
            first_cell = int(self.offsets[start])
            piece = self._buffer[: self.offsets[stop] - first_cell]
            cells = _as_cells(self.text, piece, self.offsets - first_cell)
            if self._in_buffer != (start, stop):
                self._in_buffer = None
                if not self._file.read_into(piece, first_cell):
                    self._fill(cells, start, stop)
                    if len(self._spans) > 1:
                        self._file.write(piece, first_cell)
                self._in_buffer = start, stop
            yield cells, bounds

    def _fill(self, cells: Cells, start: int, stop: int) -> None:
        places = _places(self.text, start, stop)
        fold_chunks(
            lambda numbers, first, last: _fill_cells(cells, places, self.table, first, last, numbers),
            len(self.text.source.words),
            CHUNK_WORDS,
            lambda: np.empty(len(self.text.target.words), np.int32),
        )


def spans_of(offsets: Array, size: int) -> list[tuple[int, int]]:
    """Cut the rows of a ragged array into runs of about `size` items. A run has at least one row."""
    cuts = np.searchsorted(offsets, np.arange(size, offsets[-1], size))
    return list(pairwise(np.unique([0, *cuts, len(offsets) - 1]).tolist()))


def _chunk_bounds(offsets: Array) -> Array:
    """The first row of each chunk, and the number of rows. Only paragraphs fill a chunk with cells."""
    rows = len(offsets) - 1
    bounds = [*range(0, rows, CHUNK_ROWS), rows]
    for start, stop in list(pairwise(bounds)):
        if offsets[stop] - offsets[start] > CHUNK_CELLS:
            own = offsets[start : stop + 1] - offsets[start]
            bounds += [start + first for first, _ in spans_of(own, CHUNK_CELLS)]
    return np.unique(bounds)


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

    offsets: Array  # source word `s` has the places offsets[s] : offsets[s + 1]
    tokens: Array  # each place's index among the source's tokens
    rows: Array  # each place's sentence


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
    # No source word has more partners than there are target tokens in its sentences.
    meetings = np.diff(offsets_of(text.target.lengths[places.rows])[places.offsets])
    sizes = np.zeros(len(text.source.words), np.int64)

    def partners(first: int, last: int) -> Array:
        keys = np.empty(np.minimum(meetings[first:last], target_words).sum() + 1, np.int64)
        _list_partners(cells, places, first, sizes[first:last], np.full(target_words, -1, np.int32), keys)
        found = keys[: sizes[first:last].sum()]
        found.sort()
        return found.astype(np.int32)  # the low halves

    targets = map_chunks(partners, len(sizes), CHUNK_WORDS)
    return PairTable(offsets_of(sizes), np.concatenate([np.empty(0, np.int32), *targets]))


@kernel
def _list_partners(cells: Cells, places: _Places, first: int, sizes: Array, met: Array, keys: Array) -> None:
    """List the distinct target words that each source word from `first` on meets, and count them in `sizes`.

    A key has the source word in its high half and the target word in its low half, so that keys sort by both.
    `met` holds the last source word that met each target word. To spare a branch, every key is written and
    a repeat is overwritten by the next, so `keys` needs one spare item.
    """
    used = 0
    for word in range(first, first + len(sizes)):
        before = used
        for place in range(places.offsets[word], places.offsets[word + 1]):
            row = places.rows[place]
            for token in range(cells.target_offsets[row], cells.target_offsets[row + 1]):
                target = cells.target[token]
                keys[used] = (word << 32) | target
                used += met[target] != word
                met[target] = word
        sizes[word - first] = used - before


@kernel
def _fill_cells(
    cells: Cells, places: _Places, table: PairTable, first: int, last: int, numbers: Array
) -> None:
    """Number the cells of these source words. `numbers` is scratch: one word's pair with each target word."""
    for word in range(first, last):
        if places.offsets[word] == places.offsets[word + 1]:
            continue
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
