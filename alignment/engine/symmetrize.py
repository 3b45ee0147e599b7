"""Combining the links of two directions, exactly as Moses's symal does."""

from typing import NamedTuple

import numpy as np

from alignment.engine.heuristics import HEURISTICS
from alignment.engine.link_keys import (
    LAST_POSITION,
    POSITION_BITS,
    POSITIONS,
    found_in,
    links_of,
    pack,
    run_starts,
    unpack,
)
from alignment.engine.links import Links
from workbench.core.compute.arrays import Array
from workbench.core.compute.kernels import kernel, step

# Differences of keys, in symal's order. One that leaves the matrix gives a position that no word has.
NEIGHBOURS = tuple(
    target * POSITIONS + source
    for target, source in ((-1, 0), (0, -1), (1, 0), (0, 1), (-1, -1), (-1, 1), (1, -1), (1, 1))
)
# How many of a link's two words must be unlinked for the final step to add it. 3 means never.
FINAL_UNLINKED = {"grow-diag": 3, "grow-diag-final": 1, "grow-diag-final-and": 2}


class Union(NamedTuple):
    """The links of either direction, in order of pair, target and source."""

    keys: Array
    forward: Array
    reverse: Array
    chosen: Array
    linked: Array  # [side, position]: the last pair in which that word got a link


def symmetrize(forward: Links, reverse: Links, heuristic: str) -> Links:
    """Combine two source-target sets for the same pairs. In `forward` a target word has at most one link."""
    if heuristic not in HEURISTICS or len(forward) != len(reverse):
        raise ValueError(f"cannot combine {len(forward)} and {len(reverse)} pairs by {heuristic!r}")
    directions = [np.sort(pack(links.rows, links.target, links.source)) for links in (forward, reverse)]
    keys = np.sort(np.concatenate(directions), kind="stable")
    keys = keys[run_starts(keys)]
    in_forward, in_reverse = (found_in(keys, direction) for direction in directions)
    chosen = in_forward | in_reverse if heuristic == "union" else in_forward & in_reverse
    if heuristic in FINAL_UNLINKED:
        union = Union(keys, in_forward, in_reverse, chosen, np.full((2, POSITIONS), -1))
        bounds = np.append(run_starts(keys >> (2 * POSITION_BITS)), len(keys))
        _grow_pairs(union, bounds, FINAL_UNLINKED[heuristic])
    rows, target, source = unpack(keys[chosen])
    return links_of(np.sort(pack(rows, source, target)), len(forward))


@kernel
def _grow_pairs(union: Union, bounds: Array, final_unlinked: int) -> None:
    for pair in range(len(bounds) - 1):
        start, stop = bounds[pair], bounds[pair + 1]
        for link in range(start, stop):
            if union.chosen[link]:
                _choose(union, link)
        while _grow(union, start, stop):
            pass
        for direction in (union.forward, union.reverse):
            for link in range(start, stop):
                if direction[link] and _unlinked_words(union, link) >= final_unlinked:
                    _choose(union, link)


@step(_nrt=False)
def _grow(union: Union, start: int, stop: int) -> bool:
    """Add each neighbour of a chosen link that has an unlinked word. Tell whether there was any."""
    grown = False
    for link in range(start, stop):
        if not union.chosen[link]:
            continue
        for offset in NEIGHBOURS:
            wanted, other = union.keys[link] + offset, link
            while other > start and union.keys[other] > wanted:
                other -= 1
            while other < stop - 1 and union.keys[other] < wanted:
                other += 1
            if union.keys[other] == wanted and _unlinked_words(union, other):
                _choose(union, other)
                grown = True
    return grown


@step(_nrt=False)
def _unlinked_words(union: Union, link: int) -> int:
    pair, target, source = _place(union.keys[link])
    return int(union.linked[0, source] != pair) + int(union.linked[1, target] != pair)


@step(_nrt=False)
def _choose(union: Union, link: int) -> None:
    pair, target, source = _place(union.keys[link])
    union.chosen[link] = True
    union.linked[0, source] = union.linked[1, target] = pair


@step
def _place(key: int) -> tuple[int, int, int]:
    """The pair, the target position and the source position that a key packs."""
    return key >> (2 * POSITION_BITS), (key >> POSITION_BITS) & LAST_POSITION, key & LAST_POSITION
