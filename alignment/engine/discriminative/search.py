"""Beam search for the cheapest set of candidates.

Every hypothesis is a whole alignment with its exact cost. A sweep takes the candidates in turn, and each
hypothesis branches into itself and a copy with that link toggled. A second sweep starts from the winner.
With a beam that never fills, one sweep tries every subset.

A hypothesis is two bit sets, one over each side's list of candidates. All that a link changes in the
features follows from the set bits nearest to its own.

Indices are cast to unsigned in the hot steps, which spares numba's check for negative ones.
"""

from typing import NamedTuple

import numpy as np
from numba import int64
from numba.cpython.unsafe.numbers import leading_zeros, trailing_zeros

from alignment.engine.discriminative.candidates import PLACE_MASK, CandidateSpace, Repeats, find_candidates
from alignment.engine.discriminative.model import FERTILITIES, SOURCE, TARGET, LinkCosts, Penalties
from alignment.engine.generative.cells import CellIndex, Cells
from alignment.engine.link_keys import POSITION_BITS, links_of
from alignment.engine.links import Links
from workbench.core.compute.arrays import Array
from workbench.core.compute.kernels import kernel, step
from workbench.core.corpus import MAX_ALIGNED_WORDS

SWEEPS = 2


class Beam(NamedTuple):
    """Hypotheses by rank, the cheapest first. There is room for each to have a child."""

    size: int
    margin: float  # how far above the best a hypothesis may cost
    costs: Array  # by rank
    slots: Array  # by rank: where the hypothesis lies in `bits`
    bits: Array  # int64; a slot holds the source's set and then the target's, each `blocks` long

    @classmethod
    def with_room(cls, size: int, margin: float, cells: int) -> "Beam":
        hypotheses, blocks = 2 * size, _blocks_for(cells)
        bits = np.empty(hypotheses * 2 * blocks, np.int64)
        return cls(size, float(margin), costs=np.empty(hypotheses), slots=np.arange(hypotheses), bits=bits)


@step(forceinline=True)
def _blocks_for(candidates: int) -> int:
    """The 64-bit blocks of a set over this many candidates and the two sentinels."""
    return (candidates + 1) // 64 + 1


def search(
    index: CellIndex, repeats: Repeats, model: LinkCosts, wanted: Array, size: int, margin: float
) -> Links:
    """The best links found for each row in the mask `wanted`. Other rows get none."""

    def chunk(cells: Cells, start: int, stop: int) -> Array:
        rows = start + np.flatnonzero(wanted[start:stop])
        areas = cells.offsets[rows + 1] - cells.offsets[rows]
        room = areas.max(initial=0)
        found, beam = CandidateSpace.with_room(room), Beam.with_room(size, margin, room)
        keys = np.empty(areas.sum(), np.int64)
        return keys[: _align_rows(model, cells, repeats, rows, found, beam, keys)].copy()

    return links_of(np.concatenate([np.empty(0, np.int64), *index.map(chunk)]), len(wanted))


@kernel
def _align_rows(
    model: LinkCosts,
    cells: Cells,
    repeats: Repeats,
    rows: Array,
    found: CandidateSpace,
    beam: Beam,
    keys: Array,
) -> int:
    """Write the key of each chosen link, and return how many there are."""
    used = 0
    for row in rows:
        count = find_candidates(found, model, cells, repeats, row)
        blocks = _blocks_for(count)
        _start_empty(beam, count, blocks)
        for _ in range(SWEEPS):
            _sweep(beam, found, model.penalties, count, blocks)
        for place in range(1, count + 1):
            if _has(beam.bits, beam.slots[0] * 2 * blocks, place):
                link = found.places[SOURCE, place]
                source_token = (row << POSITION_BITS) | link["word"]
                keys[used] = (source_token << POSITION_BITS) | link["partner"]  # as `link_keys.pack` does
                used += 1
    return used


@step(_nrt=False)
def _start_empty(beam: Beam, count: int, blocks: int) -> None:
    """Make the best hypothesis the one with no link: only the sentinels' bits are set."""
    beam.costs[0] = 0.0
    for side in range(2):
        start = (beam.slots[0] * 2 + side) * blocks
        for block in range(blocks):
            beam.bits[start + block] = block == 0
        _toggle(beam.bits, start, count + 1)


@step(_nrt=False)
def _sweep(beam: Beam, found: CandidateSpace, penalties: Penalties, count: int, blocks: int) -> None:
    """Start from the best hypothesis alone, and leave the new best in its rank."""
    bits, costs, slots = beam.bits, beam.costs, beam.slots
    live = 1
    for key in found.order[:count]:
        place = key & PLACE_MASK
        limit = costs[live - 1] if live == beam.size else costs[0] + beam.margin
        filled = live
        for rank in range(live):
            parent = slots[rank] * 2 * blocks
            change = _link_cost(found, penalties, bits, parent, blocks, place)
            cost = costs[rank] - change if _has(bits, parent, place) else costs[rank] + change
            if cost < limit:
                child = slots[filled] * 2 * blocks
                for block in range(2 * blocks):
                    bits[np.uint64(child + block)] = bits[np.uint64(parent + block)]
                _toggle(bits, child, place)
                _toggle(bits, child + blocks, found.places[SOURCE, place]["twin"])
                costs[filled] = cost
                filled += 1
        live = _prune(beam, live, filled)


@step(_nrt=False, forceinline=True)
def _prune(beam: Beam, live: int, filled: int) -> int:
    """Sort the children in among their parents, and return how many hypotheses stay."""
    costs, slots = beam.costs, beam.slots
    for child in range(live, filled):
        cost, slot, rank = costs[child], slots[child], child
        while rank > 0 and costs[np.uint64(rank - 1)] > cost:
            above = np.uint64(rank - 1)
            costs[np.uint64(rank)], slots[np.uint64(rank)] = costs[above], slots[above]
            rank -= 1
        costs[rank], slots[rank] = cost, slot
    live = min(filled, beam.size)
    while costs[live - 1] > costs[0] + beam.margin:
        live -= 1
    return live


@step(_nrt=False, forceinline=True)
def _link_cost(
    found: CandidateSpace, penalties: Penalties, bits: Array, start: int, blocks: int, place: int
) -> float:
    """How much more the hypothesis at `start` costs with a link than without it."""
    link = found.places[SOURCE, np.uint64(place)]
    before = found.places[SOURCE, np.uint64(_previous(bits, start, place))]["partner"]
    after = found.places[SOURCE, np.uint64(_next(bits, start, place))]["partner"]
    crossings = _crossing(penalties, before, link["partner"]) + _crossing(penalties, link["partner"], after)
    source = _word_cost(found, SOURCE, penalties.hole, bits, start, place)
    target = _word_cost(found, TARGET, penalties.hole, bits, start + blocks, int64(link["twin"]))
    return link["cost"] + crossings - _crossing(penalties, before, after) + source + target


@step(forceinline=True)
def _crossing(penalties: Penalties, target: int, next_target: int) -> float:
    drop = max(target - next_target, 0)
    return penalties.crossing * (drop > 0) + penalties.crossing_length * drop


@step(_nrt=False, forceinline=True)
def _word_cost(found: CandidateSpace, side: int, hole: float, bits: Array, start: int, place: int) -> float:
    """What a link adds to the fertility and hole costs of its word on one side.

    The nearest links on either hand decide both, so the walks stop early at a word with very many.
    """
    places = found.places[side]
    word, partner = places[np.uint64(place)]["word"], places[np.uint64(place)]["partner"]
    links, first, last = 0, MAX_ALIGNED_WORDS, -1
    other = _previous(bits, start, place)
    while places[np.uint64(other)]["word"] == word and links < FERTILITIES:
        links += 1
        first = places[np.uint64(other)]["partner"]
        last = max(last, first)
        other = _previous(bits, start, other)
    other = _next(bits, start, place)
    while places[np.uint64(other)]["word"] == word and links <= FERTILITIES:
        links += 1
        last = places[np.uint64(other)]["partner"]
        first = min(first, last)
        other = _next(bits, start, other)
    holes = max(first - partner, partner - last, 0) - 1 if links else 0
    return found.steps[side, np.uint64(word), np.uint64(min(links, FERTILITIES - 1))] + hole * holes


@step(_nrt=False, forceinline=True)
def _previous(bits: Array, start: int, place: int) -> int:
    """The nearest set bit below a place. The first sentinel's is always set."""
    block, bit = _block_and_bit(place)
    bits_below = ~(-1 << bit)
    below = bits[np.uint64(start + block)] & bits_below
    while not below:
        block -= 1
        below = bits[np.uint64(start + block)]
    return block * 64 + 63 - leading_zeros(below)


@step(_nrt=False, forceinline=True)
def _next(bits: Array, start: int, place: int) -> int:
    """The nearest set bit above a place. The last sentinel's is always set."""
    block, bit = _block_and_bit(place)
    bits_above = -2 << bit
    above = bits[np.uint64(start + block)] & bits_above
    while not above:
        block += 1
        above = bits[np.uint64(start + block)]
    return block * 64 + trailing_zeros(above)


@step(_nrt=False, forceinline=True)
def _has(bits: Array, start: int, place: int) -> int:
    block, bit = _block_and_bit(place)
    return (bits[np.uint64(start + block)] >> bit) & 1


@step(_nrt=False, forceinline=True)
def _toggle(bits: Array, start: int, place: int) -> None:
    block, bit = _block_and_bit(place)
    bits[np.uint64(start + block)] ^= 1 << bit


@step(forceinline=True)
def _block_and_bit(place: int) -> tuple[int, int]:
    """Where a place lies in a set: `divmod(place, 64)`, without a check of the sign."""
    return place >> 6, place & 63
