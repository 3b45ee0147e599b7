"""Sentence pairs in batches, as they arrive: a few at a time from a program that waits for each answer."""

import select
import sys
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path

from workbench.core.corpus import Bitext
from workbench.core.text import (
    STANDARD_INPUT,
    display_name,
    iter_line_batches,
    iter_lines,
    require_one_standard_input,
    require_parallel,
    split_pair,
)

BATCH_CHARACTERS = 6_000_000  # larger batches share more word pairs, and take more memory
BULK_CHARACTERS = 4_096  # a writer that sends this much at once is given a moment to send more
BULK_WAIT = 0.01  # seconds

Pairs = list[tuple[str, str]]


def arriving_pairs(source: str, target: str | None, encoding: str = "utf-8") -> Iterator[Bitext]:
    """From two tokenised files, or from one of `source ||| target`. No batch waits for a further line."""
    if target is None:
        return _gathered(_from_one_file(source, encoding), source)
    require_one_standard_input([source, target])
    if _is_stored(source) and _is_stored(target):  # so a mistake is found before any answer is given
        counts = [sum(map(len, iter_line_batches(path, encoding))) for path in (source, target)]
        require_parallel(list(zip((source, target), counts, strict=True)))
    if _is_stored(source) and not _is_stored(target):  # the pipe sets the pace
        return (text.swapped() for text in _gathered(_from_two_files(target, source, encoding), target))
    return _gathered(_from_two_files(source, target, encoding), source)


def _from_one_file(path: str, encoding: str) -> Iterator[Pairs]:
    name, done = display_name(path), 0
    for lines in iter_line_batches(path, encoding):
        yield [split_pair(line, name, number) for number, line in enumerate(lines, done + 1)]
        done += len(lines)


def _from_two_files(leading: str, following: str, encoding: str) -> Iterator[Pairs]:
    others, counts = iter_lines(following, encoding), [0, 0]
    for lines in iter_line_batches(leading, encoding):
        pairs = list(zip(lines, islice(others, len(lines)), strict=False))
        counts = [counts[0] + len(lines), counts[1] + len(pairs)]
        yield pairs
    left_over = sum(1 for _ in others)
    require_parallel([(display_name(leading), counts[0]), (display_name(following), counts[1] + left_over)])


def _gathered(arrivals: Iterable[Pairs], path: str) -> Iterator[Bitext]:
    """Join what arrives into batches, for as long as more of the file at `path` is already there."""
    batch: Pairs = []
    size = 0
    for pairs in arrivals:
        batch += pairs
        size += sum(len(source) + len(target) + 1 for source, target in pairs)
        if size >= BATCH_CHARACTERS or not _has_more(path, BULK_WAIT if size >= BULK_CHARACTERS else 0):
            yield Bitext.from_pairs(batch)
            batch, size = [], 0
    if batch:
        yield Bitext.from_pairs(batch)


def _is_stored(path: str) -> bool:
    return path != STANDARD_INPUT and Path(path).is_file()


def _has_more(path: str, wait: float) -> bool:
    """Whether reading on will not have to wait for the writer."""
    if path != STANDARD_INPUT:
        return _is_stored(path)
    try:
        return bool(select.select([sys.stdin], [], [], wait)[0])
    except (OSError, ValueError):  # Windows can ask this of sockets only
        return False
