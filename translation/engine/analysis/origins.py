"""The training pairs and links that a phrase or tuple came from."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from alignment.engine.links import Links
from translation.engine.analysis.differences import Tokens
from workbench.core.compute.arrays import Array, offsets_of
from workbench.core.corpus import Bitext, Corpus

CHUNK = 2000  # pairs whose links are looked at together, until enough are found

Spans = tuple[Sequence[int], Sequence[int]]  # source and target positions


class Origin(NamedTuple):
    """A training pair, with the positions of a unit's words in it."""

    row: int
    source: list[int]
    target: list[int]


class _Linked(NamedTuple):
    """Some pairs. A link's ends count tokens from the start of these pairs."""

    text: Bitext
    source: Array
    target: Array


def starts_of(text: Corpus, phrase: Tokens) -> Array:
    """Where in `tokens` a phrase of one word or more starts."""
    if not all(word in text.words for word in phrase):
        return np.empty(0, np.int64)
    first, *others = map(text.words.index, phrase)
    starts = np.flatnonzero(text.tokens[: max(0, len(text.tokens) - len(others))] == first)
    for step, word in enumerate(others, 1):
        starts = starts[text.tokens[starts + step] == word]
    return starts[starts + len(others) < text.offsets[text.rows_of(starts) + 1]]


def occurrences(text: Bitext, links: Links, source: Tokens, most: int) -> list[Origin]:
    """The first pairs with a source phrase, and the target words that it is linked to in each."""
    starts = starts_of(text.source, source)
    rows, firsts = np.unique(text.source.rows_of(starts), return_index=True)
    found = []
    for row, start in zip(rows[:most].tolist(), (starts[firsts] - text.source.offsets[rows]), strict=False):
        span = range(start, start + len(source))
        found.append(Origin(row, list(span), sorted({j for i, j, _ in links.row(row) if i in span})))
    return found


def extractions(text: Bitext, links: Links, source: Tokens, target: Tokens, most: int) -> list[Origin]:
    """The first pairs in which the two phrases are linked to each other and to nothing else.

    With no `target`, those in which the source phrase has no link.
    """

    def search(part: _Linked) -> Iterator[Spans]:
        for start, place in zip(*_consistent(part, source, target), strict=True):
            yield range(start, start + len(source)), range(place, place + len(target))

    return _first(text, links, _rows_with(text, [source], target), search, most)


def connections(text: Bitext, links: Links, source: Tokens, target: Tokens, most: int) -> list[Origin]:
    """The first pairs that link the target phrase to a source word, and have the other ones anywhere.

    These explain a tuple whose source was reordered before it was cut, or a word from within a longer tuple.
    """

    def search(part: _Linked) -> Iterator[Spans]:
        own = np.isin(part.text.source.tokens[part.source], [*map(text.source.words.index, source)])
        sources, targets = part.source[own], part.target[own]
        starts = starts_of(part.text.target, target)
        linked = offsets_of(np.bincount(targets, minlength=len(part.text.target.tokens)))
        for start in starts[linked[starts + len(target)] > linked[starts]].tolist():
            ends = np.unique(sources[(targets >= start) & (targets < start + len(target))]).tolist()
            yield ends, range(start, start + len(target))

    rows = _rows_with(text, [[word] for word in source], target)
    return _first(text, links, rows, search, most) if target else []


def _rows_with(text: Bitext, sources: list[Tokens], target: Tokens) -> Array:
    """The usable pairs that have all of these source phrases, and the target phrase if there is one."""
    wanted = text.usable.copy()
    for side, phrase in (*((text.source, source) for source in sources), (text.target, target)):
        if phrase:
            wanted &= np.bincount(side.rows_of(starts_of(side, phrase)), minlength=len(text)) > 0
    return np.flatnonzero(wanted)


def _first(
    text: Bitext, links: Links, rows: Array, search: Callable[[_Linked], Iterator[Spans]], most: int
) -> list[Origin]:
    """One origin in each of the first rows where `search` finds any."""
    found: dict[int, Origin] = {}
    for first in range(0, len(rows), CHUNK):
        chunk = rows[first : first + CHUNK]
        part, own = text.select(chunk), links.select(chunk)
        sources, targets = part.source.offsets, part.target.offsets
        linked = _Linked(part, sources[own.rows] + own.source, targets[own.rows] + own.target)
        for source, target in search(linked):
            place = np.searchsorted(sources, source[0], side="right") - 1
            ends = [int(i - sources[place]) for i in source], [int(j - targets[place]) for j in target]
            found.setdefault(int(chunk[place]), Origin(int(chunk[place]), *ends))
            if len(found) == most:
                return list(found.values())
    return list(found.values())


def _consistent(part: _Linked, source: Tokens, target: Tokens) -> tuple[Array, Array]:
    """The starts of each source and target occurrence that hold all of each other's links, one at least."""
    starts = starts_of(part.text.source, source)
    firsts, stops = np.searchsorted(part.source, (starts, starts + len(source)))
    if not target:
        return starts[firsts == stops], starts[firsts == stops]
    starts, firsts, stops = (column[firsts < stops] for column in (starts, firsts, stops))
    if not len(starts):
        return starts, starts
    bounds, partners = np.column_stack((firsts, stops)).ravel(), np.append(part.target, 0)
    lowest, highest = (reach.reduceat(partners, bounds)[::2] for reach in (np.minimum, np.maximum))
    places = starts_of(part.text.target, target)
    linked = offsets_of(np.bincount(part.target, minlength=len(part.text.target.tokens)))
    held = linked[places + len(target)] - linked[places]
    nearest = np.searchsorted(places, lowest, side="right") - 1
    fits = (nearest >= 0) & (places[nearest] + len(target) > highest) & (held[nearest] == stops - firsts)
    return starts[fits], places[nearest[fits]]
