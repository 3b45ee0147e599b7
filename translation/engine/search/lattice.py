"""The search lattice of one sentence, and its best paths with distinct words.

A decoder writes an arc for each partial translation. Arcs that reach the same search state are recombined:
the best stands for the state and is the only one extended, and the others hang from it as its rivals.
All complete translations are recombined into one goal.
"""

from typing import NamedTuple

import numpy as np
from numba import int64, uint64

from translation.engine.search.heap import entry, pop, push
from workbench.core.compute.arrays import Array
from workbench.core.compute.kernels import kernel, step

NONE = -1

ARC = np.dtype(
    [
        ("score", np.float64),  # of the best path from the start through this arc, with no future cost
        ("previous", np.int32),  # the winner of the state that this arc leaves; NONE in the one start arc
        ("rival", np.int32),  # the next arc into the same state, or NONE
        ("option", np.int32),  # what it translates with; NONE in an arc that paths leave out, like the start
        ("place", np.int32),  # the decoder's own, such as where the option starts in the source
    ]
)

# The end of a path, from `arc` to the goal. `loss` is how far it falls below the best path, `words` hashes
# what follows the arc, and `rest` is the suffix that follows it.
_SUFFIX = np.dtype([("loss", np.float64), ("words", np.uint64), ("arc", np.int32), ("rest", np.int32)])
_MIX = np.uint64(0x9E3779B97F4A7C15)


class Paths(NamedTuple):
    """Path p takes `arcs[offsets[p]:offsets[p + 1]]`, from the start to the goal."""

    offsets: Array  # int64
    arcs: Array  # int32


class _Room(NamedTuple):
    """Scratch space for enumerating one lattice's paths."""

    suffixes: Array  # _SUFFIX
    queue: Array  # int64: a heap of suffixes, the one with the least loss first
    seen: Array  # uint64: an open-addressed set of (state, following words), twice as long as `suffixes`
    ranked: Array  # bool for each arc: its rivals are in order


@step(_nrt=False)
def write_arc(arcs: Array, arc: int, score: float, previous: int, option: int, place: int) -> None:
    new = arcs[arc]
    new["score"] = score
    new["previous"] = previous
    new["rival"] = NONE
    new["option"] = option
    new["place"] = place


@step(_nrt=False)
def recombine(arcs: Array, winner: int, arc: int) -> int:
    """Join a new arc to the state that `winner` stands for, and return the arc that now stands for it.

    A state takes no more arcs once it has been extended.
    """
    loser = arc
    if arcs[arc]["score"] > arcs[winner]["score"]:
        arcs[arc]["rival"] = arcs[winner]["rival"]
        winner, loser = arc, winner
    arcs[loser]["rival"] = arcs[winner]["rival"]
    arcs[winner]["rival"] = loser
    return winner


def best_paths(arcs: Array, goal: int, word_offsets: Array, words: Array, n_best: int) -> Paths:
    """The best path for each of the lattice's `n_best` best word strings, best first.

    Option o writes `words[word_offsets[o]:word_offsets[o + 1]]` (int64 offsets, int32 words).
    Rivals are put in order in place.
    """
    size = 256 << n_best.bit_length()  # a guess, and a power of two for the sake of `seen`
    offsets = np.zeros(n_best + 1, np.int64)
    while True:
        room = _Room(
            suffixes=np.empty(size, _SUFFIX),
            queue=np.empty(size, np.int64),
            seen=np.zeros(2 * size, np.uint64),
            ranked=np.zeros(len(arcs), bool),
        )
        paths = Paths(offsets, np.empty(size, np.int32))
        if found := _enumerate(arcs, goal, word_offsets, words, room, paths):
            return Paths(offsets[: found + 1], paths.arcs[: offsets[found]])
        size *= 4


@kernel(_nrt=False)
def _enumerate(arcs: Array, goal: int, word_offsets: Array, words: Array, room: _Room, paths: Paths) -> int:
    """Fill `paths` and return their number, or 0 if there is too little room.

    This is A* from the goal backwards, whose estimate, a state's score, is exact: so a suffix is followed
    along the winners to the start, and the rivals on its way wait in the queue. One that reaches a state
    with words that a better one brought there is dropped, which removes all repeated strings early.
    """
    suffixes, queue = room.suffixes, room.queue
    _write_suffix(suffixes, int64(0), 0.0, uint64(0), goal, int64(NONE))
    queue[0] = entry(0.0, int64(0))
    used, waiting, found = 1, 1, 0
    while waiting > 0 and found + 1 < len(paths.offsets):
        current = pop(queue, waiting)
        waiting -= 1
        is_winner = current == 0
        while True:
            if used + 2 > len(suffixes):
                return 0
            suffix = suffixes[current]
            arc = arcs[suffix["arc"]]
            if is_winner and not room.ranked[suffix["arc"]]:
                room.ranked[suffix["arc"]] = True
                _rank_rivals(arcs, suffix["arc"])
            if arc["rival"] != NONE:
                loss = suffix["loss"] + arc["score"] - arcs[arc["rival"]]["score"]
                _write_suffix(suffixes, used, loss, suffix["words"], arc["rival"], suffix["rest"])
                push(queue, waiting, entry(-loss, used))
                used, waiting = used + 1, waiting + 1
            if arc["previous"] == NONE:
                if not _write_path(arcs, suffixes, current, paths, found):
                    return 0
                found += 1
                break
            following = _prepend(suffix["words"], arc["option"], word_offsets, words)
            if not _enter_if_new(room.seen, arc["previous"], following):
                break
            _write_suffix(suffixes, used, suffix["loss"], following, arc["previous"], current)
            current, used, is_winner = used, used + 1, True
    return found


@step(_nrt=False)
def _write_suffix(suffixes: Array, index: int, loss: float, words: int, arc: int, rest: int) -> None:
    suffix = suffixes[index]
    suffix["loss"] = loss
    suffix["words"] = words
    suffix["arc"] = arc
    suffix["rest"] = rest


@step(_nrt=False)
def _rank_rivals(arcs: Array, winner: int) -> None:
    """An insertion sort, which is quick because the latest rival is first and tends to be the worst."""
    arc = arcs[winner]["rival"]
    arcs[winner]["rival"] = NONE
    while arc != NONE:
        before, unsorted = winner, arcs[arc]["rival"]
        while arcs[before]["rival"] != NONE and arcs[arcs[before]["rival"]]["score"] > arcs[arc]["score"]:
            before = arcs[before]["rival"]
        arcs[arc]["rival"] = arcs[before]["rival"]
        arcs[before]["rival"] = arc
        arc = unsorted


@step(_nrt=False)
def _prepend(following: int, option: int, word_offsets: Array, words: Array) -> int:
    """The hash of an option's words and then those that `following` hashes."""
    if option != NONE:
        for index in range(word_offsets[option + 1] - 1, word_offsets[option] - 1, -1):
            following = (following + uint64(words[index] + 1)) * _MIX
            following ^= following >> uint64(29)
    return following


@step(_nrt=False)
def _enter_if_new(seen: Array, state: int, following: int) -> bool:
    """Whether these words reach this state for the first time. If so, they are entered in `seen`."""
    mixed = (following ^ (uint64(state) << uint64(32))) * _MIX
    key = mixed | uint64(1)  # never 0, which marks a free slot
    slot = int64(key >> uint64(32)) & (len(seen) - 1)
    while seen[slot] != 0:
        if seen[slot] == key:
            return False
        slot = (slot + 1) & (len(seen) - 1)
    seen[slot] = key
    return True


@step(_nrt=False)
def _write_path(arcs: Array, suffixes: Array, suffix: int, paths: Paths, path: int) -> bool:
    """Copy a whole suffix's arcs into `paths` as number `path`. False if they do not fit."""
    end = paths.offsets[path]
    while suffix != NONE:
        if end == len(paths.arcs):
            return False
        paths.arcs[end] = suffixes[suffix]["arc"]
        end += arcs[suffixes[suffix]["arc"]]["option"] != NONE
        suffix = suffixes[suffix]["rest"]
    paths.offsets[path + 1] = end
    return True
