"""The phrase table and the reordering table as Moses's text files."""

import io
from collections.abc import Sequence
from contextlib import ExitStack
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numba import int64
from xopen import xopen

from translation.engine.phrases.escaping import escape
from translation.engine.phrases.model import PhraseModel
from translation.engine.phrases.printing import (
    LONGEST_NUMBER,
    SPACE,
    Spellings,
    put_bytes,
    put_decimal,
    put_float,
    put_word,
)
from translation.engine.phrases.scoring import pair_counts, span_positions
from translation.engine.phrases.table import PhraseTable
from workbench.core.compute.arrays import Array, offsets_of
from workbench.core.compute.kernels import kernel, step
from workbench.core.compute.threads import run_together, thread_count
from workbench.core.progress import tracked

ENTRIES_PER_CHUNK = 100_000
CHUNKS_PER_THREAD = 4  # printed before any is written, which bounds the memory
BARS = np.frombuffer(b"||| ", np.uint8).copy()
LAST_FIELDS = np.frombuffer(b"||| |||\n", np.uint8).copy()  # two empty ones
NEWLINE = ord("\n")
BYTES_OF_BARS = 4 * len(BARS) + len(LAST_FIELDS)


class _Field(NamedTuple):
    """Row r is the words `words[offsets[r]:offsets[r + 1]]`."""

    spellings: Spellings
    words: Array  # int32
    offsets: Array

    @property
    def size(self) -> int:
        return self.spellings.size_of(self.words)


class _Rows(NamedTuple):
    """Some entries of a table, ready to print."""

    sources: _Field
    targets: _Field
    links: _Field  # each is a word such as 0-1
    scores: Array  # [row, feature]: probabilities
    counts: Array  # [row, 3]: of the target phrase, the source phrase and the pair
    tallies: Array  # each row's entry in `reordering`
    reordering: Array  # [tally, 6]: probabilities


def write_tables(model: PhraseModel, files: Sequence[Path]) -> None:
    """Write the phrase table to the first file, and the reordering table to the second if there is one."""
    table = model.surface.table
    positions = range(table.longest)
    spellings = [
        Spellings.of([escape(word) for word in model.surface.source.words]),
        Spellings.of([escape(word) for word in model.surface.target.words]),
        Spellings.of([f"{source}-{target}" for source in positions for target in positions]),
    ]
    # A source phrase's entries stay in one chunk, since their probabilities depend on each other.
    phrases = np.flatnonzero(np.diff(table.offsets))
    cuts = np.searchsorted(table.offsets[phrases], np.arange(0, table.offsets[-1], ENTRIES_PER_CHUNK))
    bounds = np.unique(np.append(cuts, len(phrases))).tolist()
    tasks = [partial(_packed_chunk, model, spellings, phrases[slice(*pair)]) for pair in pairwise(bounds)]
    batch = CHUNKS_PER_THREAD * thread_count()
    with ExitStack() as stack:
        opened = [stack.enter_context(file.open("wb")) for file in files]
        for file in opened:
            file.write(_gzipped(b""))  # so that an empty table is a valid file too
        for start in tracked(range(0, len(tasks), batch)):
            for chunk in run_together(*tasks[start : start + batch]):
                for file, packed in zip(opened, chunk, strict=False):
                    file.write(packed)


def _packed_chunk(model: PhraseModel, spellings: Sequence[Spellings], phrases: Array) -> list[bytes]:
    """Each table's lines for these source phrases, as a gzip member. Members may follow each other."""
    rows = _rows_of(model, spellings, phrases)
    numbers = max(rows.scores.shape[1] + rows.counts.shape[1], rows.reordering.shape[1])
    room_per_row = BYTES_OF_BARS + numbers * (LONGEST_NUMBER + 1)
    room = rows.sources.size + rows.targets.size + rows.links.size + len(rows.scores) * room_per_row
    buffer = np.empty(room, np.uint8)
    packed = [_gzipped(buffer[: _print_phrase_lines(rows, buffer)].data)]
    if model.settings.lexicalised:
        printed = np.zeros((len(rows.reordering), 2), np.int64)
        packed.append(_gzipped(buffer[: _print_reordering_lines(rows, printed, buffer)].data))
    return packed


def _gzipped(text: bytes | memoryview) -> bytes:
    packed = io.BytesIO()
    with xopen(packed, "wb", compresslevel=1, threads=0, format="gz") as file:  # several times gzip's speed
        file.write(text)
    return packed.getvalue()


def _rows_of(model: PhraseModel, spellings: Sequence[Spellings], phrases: Array) -> _Rows:
    surface, table = model.surface, model.surface.table
    found = surface.look_up(phrases, model.settings)
    entries = table.entries.take(found.units)
    source_words = surface.source.tokens[span_positions(entries["source"], entries["source_length"])]
    counts = pair_counts(table, entries)
    source_counts = np.bincount(found.phrases, counts).astype(np.int64)[found.phrases]
    return _Rows(
        sources=_Field(spellings[0], source_words, offsets_of(entries["source_length"])),
        targets=_Field(spellings[1], found.words, offsets_of(found.lengths)),
        links=_Field(spellings[2], *_inner_links(table, entries)),
        scores=np.exp(np.column_stack(list(found.scores.values())), dtype=np.float64),
        counts=np.column_stack((table.target_counts[table.target_numbers(entries)], source_counts, counts)),
        tallies=found.tallies,
        reordering=np.exp(found.reordering).astype(np.float64),
    )


def _inner_links(table: PhraseTable, entries: Array) -> tuple[Array, Array]:
    """Each entry's links as `source * table.longest + target`, within its phrases; and their offsets."""
    lengths = entries["target_length"]
    targets = span_positions(entries["target"], lengths)
    fertility = table.link_offsets[targets + 1] - table.link_offsets[targets]
    offsets = offsets_of(fertility)[offsets_of(lengths)]
    counts = np.diff(offsets)
    sources = table.link_sources[span_positions(table.link_offsets[targets], fertility)]
    starts = table.link_sources[table.link_offsets[entries["target"]]] - entries["first_link"]
    cells = (sources - starts.repeat(counts)) * table.longest
    cells += targets.repeat(fertility) - entries["target"].repeat(counts)
    return cells.astype(np.int32), offsets


@kernel(_nrt=False)
def _print_phrase_lines(rows: _Rows, buffer: Array) -> int:
    """`source ||| target ||| scores ||| links ||| counts ||| |||`. Gives the number of bytes."""
    at = int64(0)
    for row in range(len(rows.scores)):
        at = _put_field(buffer, at, rows.sources, row)
        at = _put_field(buffer, at, rows.targets, row)
        at = _put_floats(buffer, at, rows.scores[row])
        at = put_bytes(buffer, at, BARS, 0, len(BARS))
        at = _put_field(buffer, at, rows.links, row)
        for count in rows.counts[row]:
            at = put_decimal(buffer, at, count, int64(0)) + 1
            buffer[at - 1] = SPACE
        at = put_bytes(buffer, at, LAST_FIELDS, 0, len(LAST_FIELDS))
    return at


@kernel(_nrt=False)
def _print_reordering_lines(rows: _Rows, printed: Array, buffer: Array) -> int:
    """`source ||| target ||| scores`. Most rows share a few tallies, which are printed once and then copied.

    `printed[tally]` is where its scores start and stop in the buffer, and must be 0 at first.
    """
    at = int64(0)
    for row in range(len(rows.tallies)):
        at = _put_field(buffer, at, rows.sources, row)
        at = _put_field(buffer, at, rows.targets, row)
        tally = rows.tallies[row]
        if printed[tally, 1]:
            at = put_bytes(buffer, at, buffer, printed[tally, 0], printed[tally, 1])
        else:
            printed[tally, 0] = at
            printed[tally, 1] = at = _put_floats(buffer, at, rows.reordering[tally])
            buffer[at - 1] = NEWLINE
    return at


@step(_nrt=False, forceinline=True)
def _put_field(buffer: Array, at: int, field: _Field, row: int) -> int:
    """A row's words, and the bars after them."""
    for index in range(field.offsets[row], field.offsets[row + 1]):
        at = put_word(buffer, at, field.spellings, field.words[index])
    return put_bytes(buffer, at, BARS, 0, len(BARS))


@step(_nrt=False, forceinline=True)
def _put_floats(buffer: Array, at: int, values: Array) -> int:
    """Each with a space after it."""
    for value in values:
        at = put_float(buffer, at, value) + 1
        buffer[at - 1] = SPACE
    return at
