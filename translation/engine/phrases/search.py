"""Beam search over one sentence, with a stack for each number of source words covered.

Edges wait in the queue of the stack that they lead to, ranked by an estimate that needs no language model.
Only the best `beam` are scored, and each then offers its span's next option. Coverage is the first gap and
a window of bits, so time and memory are linear in the sentence's length.
"""

from typing import NamedTuple

import numpy as np
from numba import int64, uint64

from translation.engine.phrases.extraction import MONOTONE
from translation.engine.phrases.hypotheses import (
    EDGE,
    HYPOTHESIS,
    Scoring,
    begin,
    count_low_ones,
    extend,
    orientation_after,
)
from translation.engine.search.heap import entry, pop, push
from translation.engine.search.lattice import ARC, NONE, recombine
from workbench.core.compute.arrays import Array
from workbench.core.compute.kernels import kernel, step

REST = -1  # as the length of a run of uncovered words: to the end of the sentence


class _Room(NamedTuple):
    """Scratch space for one sentence.

    Only the stacks within a phrase's length of the current one are live. The stack of n covered words has
    row n modulo their number.
    """

    limit: int  # the distortion limit
    beam: int  # edges scored for each stack
    spans: Array  # SPAN, at [start, length - 1]
    future: Array  # the best monotone estimate for a run of uncovered words, at [start, length]
    arcs: Array  # ARC: the lattice
    hypotheses: Array  # `beam` for each live stack
    slots: Array  # the current stack's hypotheses, open-addressed by key
    edges: Array  # EDGE, a row for each live stack
    queues: Array  # for each live stack, a heap of its edges
    sizes: Array  # of each heap


def search_sentence(scoring: Scoring, spans: Array, limit: int, beam: int) -> tuple[Array, int]:
    """The lattice's arcs and goal, given the sentence's part of `Ranked.spans` and the distortion limit.

    Every word must have an option of its own. An arc's `option` is a candidate, and its `place` is where
    that starts in the source.
    """
    words, longest = spans.shape
    stacks, edges = longest + 1, beam * longest * (limit + 1)
    room = _Room(
        limit=limit,
        beam=beam,
        spans=spans,
        future=np.zeros((words + 1, limit + 2)),
        arcs=np.empty(1 + words * beam, ARC),
        hypotheses=np.empty(stacks * beam, HYPOTHESIS),
        slots=np.empty(4 << beam.bit_length(), np.int32),  # a power of two, and never a quarter full
        edges=np.empty((stacks, edges), EDGE),
        queues=np.empty((stacks, edges), np.int64),
        sizes=np.zeros(stacks, np.int64),
    )
    used, goal = _search(scoring, room)
    return room.arcs[:used], goal


@kernel(_nrt=False)
def _search(scoring: Scoring, room: _Room) -> tuple[int, int]:
    _estimate_future(room.spans, room.future)
    begin(scoring, room.arcs, room.hypotheses[0])
    used, count, stack = int64(1), 1, int64(0)
    for covered in range(1, len(room.spans) + 1):
        for index in range(stack * room.beam, stack * room.beam + count):
            _offer_edges(scoring, room, index, stack)
        stack = covered % len(room.sizes)
        used, count = _fill_stack(scoring, room, stack, used, covered == len(room.spans))
    return used, room.hypotheses[stack * room.beam]["arc"]


@step(_nrt=False)
def _estimate_future(spans: Array, future: Array) -> None:
    """Fill `future`, from the last word back.

    An uncovered run is either within the distortion limit, or the rest of the sentence. The latter has the
    last column, REST.
    """
    for start in range(len(spans) - 1, -1, -1):
        for column in range(REST, future.shape[1] - 1):
            run = len(spans) - start if column == REST else min(column, len(spans) - start)
            best = -np.inf if run else 0.0
            for length in range(1, min(run, spans.shape[1]) + 1):
                span = spans[start, length - 1]
                if span["first"] < span["stop"]:
                    after = future[start + length, REST if column == REST else run - length]
                    best = max(best, span["best"][MONOTONE] + after)
            future[start, column] = best


@step(_nrt=False, forceinline=True)
def _offer_edges(scoring: Scoring, room: _Room, index: int, stack: int) -> None:
    """Queue an edge to each span that a hypothesis may translate next.

    As in Moses, a phrase beyond the first gap must be able to jump back to it within the limit.
    """
    old = room.hypotheses[index]
    words, longest = room.spans.shape
    gap = run_start = int64(old["gap"])
    for start in range(gap, min(words, gap + max(1, room.limit))):
        ahead = old["window"] >> (start - gap)  # bit i: position start + i is covered
        if ahead & 1:
            run_start = start + 1
        elif abs(start - old["stop"]) <= room.limit:
            # The phrase cuts the uncovered run `run_start:run_stop` in two. The estimate of the whole run
            # gives way to those of the part before the phrase, and the part after it.
            run_stop = start + count_low_ones(~ahead) if ahead else words
            split = room.future[run_start, start - run_start]
            split -= room.future[run_start, run_stop - run_start if ahead else REST]
            reach = start + longest if start == gap else min(start + longest, gap + room.limit)
            for stop in range(start + 1, min(run_stop, reach) + 1):
                span = room.spans[start, stop - start - 1]
                if span["first"] < span["stop"]:
                    future = split + room.future[stop, run_stop - stop if ahead else REST]
                    _queue_edge(scoring, room, index, stack, start, stop, future)


@step(_nrt=False, forceinline=True)
def _queue_edge(
    scoring: Scoring, room: _Room, index: int, stack: int, start: int, stop: int, future: float
) -> None:
    """An edge that leaves a gap is ranked as if it had already jumped back and forth again, as it must."""
    old, span = room.hypotheses[index], room.spans[start, stop - start - 1]
    orientation = orientation_after(old["start"], old["stop"], start, stop)
    jumps = abs(start - old["stop"]) + 2 * (stop - old["gap"]) * (start > old["gap"])
    rank = room.arcs[old["arc"]]["score"] + old["future"] + future + old["forward"][orientation]
    rank -= scoring.distortion_weight * jumps
    stack += stop - start
    stack -= len(room.sizes) * (stack >= len(room.sizes))  # modulo, without a division
    size = room.sizes[stack]
    edge = room.edges[stack, size]
    edge["rank"], edge["future"], edge["hypothesis"] = rank, future, index
    edge["start"], edge["length"] = start, stop - start
    edge["option"], edge["orientation"] = span["first"], orientation
    push(room.queues[stack], size, entry(rank + span["best"][orientation], size))
    room.sizes[stack] = size + 1


@step(_nrt=False, forceinline=True)
def _fill_stack(scoring: Scoring, room: _Room, stack: int, used: int, complete: bool) -> tuple[int, int]:
    """Follow the best edges. Gives the number of arcs now used, and of hypotheses in the stack."""
    queue, size, count, stop = room.queues[stack], room.sizes[stack], 0, used + room.beam
    for slot in range(len(room.slots)):
        room.slots[slot] = NONE
    while size > 0 and used < stop:
        item = pop(queue, size)
        edge, new = room.edges[stack, item], room.hypotheses[stack * room.beam + count]
        new["arc"] = used
        extend(scoring, room.arcs, room.hypotheses[edge["hypothesis"]], edge, new, complete)
        count += _admit(room, stack * room.beam + count)
        used, size = used + 1, size - 1
        edge["option"] += 1
        if edge["option"] < room.spans[edge["start"], edge["length"] - 1]["stop"]:
            option = scoring.options[edge["orientation"], edge["option"]]
            push(queue, size, entry(np.float64(edge["rank"]) + option["estimate"], item))
            size += 1
    room.sizes[stack] = 0
    return used, count


@step(_nrt=False, forceinline=True)
def _admit(room: _Room, index: int) -> bool:
    """Whether a hypothesis is new to the stack. If not, it is recombined with its like."""
    new = room.hypotheses[index]
    slot = int64(new["key"] >> uint64(32)) & (len(room.slots) - 1)
    while room.slots[slot] != NONE:
        like = room.hypotheses[room.slots[slot]]
        if like["key"] == new["key"]:
            like["arc"] = recombine(room.arcs, like["arc"], new["arc"])
            return False
        slot = (slot + 1) & (len(room.slots) - 1)
    room.slots[slot] = index
    return True
