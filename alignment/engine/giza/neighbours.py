"""IBM model 4's probability of an alignment's neighbours, relative to its own.

A cept is a state with the words that it generates. A neighbour moves one word to another state, or swaps the
states of two words. That changes the distortion of two cepts and of the next non-empty cept after each.
"""

from typing import NamedTuple

import numpy as np

from alignment.engine.giza.direction import Classes, DirectedPair
from workbench.core.compute.arrays import Array
from workbench.core.compute.kernels import step

MAX_FERTILITY = 9
NULL_INSERTION = 0.02  # p1, the probability that a word brings a NULL word with it
UNIFORM_SHARE = 0.4  # of each distortion probability
FORBIDDEN = 1e-20  # the cost of each word beyond a limit; above 0, so that every pair has an alignment
TINY = 1e-300
NONE = -1

NEIGHBOUR = np.dtype([("word", np.int64), ("state", np.int64), ("partner", np.int64), ("ratio", np.float64)])


class Tables(NamedTuple):
    """With n classes, a cept's first word has the context `n * class of the cept before + its own class`.

    There, class n stands for the sentence's start. The other words of a cept take class n + 1.
    """

    classes: Classes
    distortions: Array  # [context, jump column]
    fertilities: Array  # [word id, fertility]


class Cepts(NamedTuple):
    """One thread's work space: an alignment by state, with NULL last, and its neighbours."""

    sizes: Array  # [state], its fertility
    members: Array  # [state, rank], ascending positions of words
    emissions: Array  # [word, state]
    gains: Array  # what one more word does to each state's fertility term
    neighbours: Array  # NEIGHBOUR: `word` goes to `state`, and `partner`, unless NONE, takes its place

    @classmethod
    def new(cls, longest: int) -> "Cepts":
        """Room for sentences of `longest` words."""
        states = longest + 1  # with NULL
        return cls(
            sizes=np.empty(states, np.int64),
            members=np.empty((states, states), np.int64),
            emissions=np.empty((states, states), np.float32),
            gains=np.empty(states),
            neighbours=np.empty(2 * states**2, NEIGHBOUR),  # each word's moves, and its swaps
        )


@step(_nrt=False)
def group_words(tables: Tables, sentence: DirectedPair, cepts: Cepts) -> None:
    """Make the cepts those of the sentence's alignment."""
    for i in range(len(sentence.states) + 1):
        cepts.sizes[i] = 0
    for j in range(len(sentence.words)):
        state = sentence.alignment[j]
        cepts.members[state, cepts.sizes[state]] = j
        cepts.sizes[state] += 1
    for i in range(len(sentence.states) + 1):
        cepts.gains[i] = _growth(tables, sentence, i, cepts.sizes[i])


@step(_nrt=False)
def list_neighbours(
    tables: Tables, sentence: DirectedPair, cepts: Cepts, word: int, floor: float, found: int
) -> int:
    """After `found` neighbours, list a word's moves and its swaps with earlier words; return the new number.

    Their ratios still lack distortion, and those not above `floor` are left out.
    """
    alignment, emissions = sentence.alignment, cepts.emissions
    old = alignment[word]
    own = np.float64(emissions[word, old])
    leaving = 1 / (own * _growth(tables, sentence, old, cepts.sizes[old] - 1))
    for i in range(len(sentence.states) + 1):
        ratio = leaving * emissions[word, i] * cepts.gains[i]
        if ratio > floor and i != old:
            _record(cepts.neighbours, found, word, i, NONE, ratio)
            found += 1
    for partner in range(word):
        i = alignment[partner]
        after, before = np.float64(emissions[word, i]) * emissions[partner, old], own * emissions[partner, i]
        if after > floor * before and i != old:
            _record(cepts.neighbours, found, word, i, partner, after / before)
            found += 1
    return found


@step(_nrt=False, forceinline=True)
def _record(neighbours: Array, number: int, word: int, state: int, partner: int, ratio: float) -> None:
    neighbour = neighbours[number]
    neighbour.word, neighbour.state, neighbour.partner, neighbour.ratio = word, state, partner, ratio


@step(_nrt=False, forceinline=True)
def _growth(tables: Tables, sentence: DirectedPair, state: int, size: int) -> float:
    """The fertility term of a state with `size + 1` words, over that with `size`."""
    if state < len(sentence.states):
        if size >= MAX_FERTILITY:
            return FORBIDDEN
        word = sentence.states[state]
        return tables.fertilities[word, size + 1] / tables.fertilities[word, size]
    # NULL's words are a binomial choice among the others, so there can be no more of them than of those.
    spare = len(sentence.words) - 2 * size
    if spare < 2:
        return FORBIDDEN
    return spare * (spare - 1) / ((size + 1) * (spare + size)) * NULL_INSERTION / (1 - NULL_INSERTION) ** 2


@step(_nrt=False, forceinline=True)
def weigh_distortion(
    tables: Tables, sentence: DirectedPair, cepts: Cepts, number: int, counts: Array, weight: int
) -> float:
    """A listed neighbour's distortion probability, divided by that of the present alignment.

    It also moves `weight` in `counts` from the present alignment's jumps to the neighbour's; 0 moves nothing.
    The alignment is changed to the neighbour and back, in a loop so that each step is compiled once.
    """
    neighbour = cepts.neighbours[number]
    old = sentence.alignment[neighbour.word]
    low, high = min(old, neighbour.state), max(old, neighbour.state)
    before = after = 1.0
    for state, signed in ((neighbour.state, -weight), (old, weight)):
        before, after = after, _distortion_around(tables, sentence, cepts, low, high, counts, signed)
        go_to_neighbour(sentence, cepts, neighbour.word, state, neighbour.partner)
    return (after + TINY) / (before + TINY)  # a cept of a hundred words underflows


@step(_nrt=False, forceinline=True)
def go_to_neighbour(sentence: DirectedPair, cepts: Cepts, word: int, state: int, partner: int) -> None:
    """Move a word to a state. Its partner, unless NONE, takes its old one."""
    if partner != NONE:
        _relink(sentence.alignment, cepts.sizes, cepts.members, partner, sentence.alignment[word])
    _relink(sentence.alignment, cepts.sizes, cepts.members, word, state)


@step(_nrt=False, forceinline=True)
def _relink(alignment: Array, sizes: Array, members: Array, word: int, state: int) -> None:
    """Move a word to another state, keeping the members of both in order."""
    old = alignment[word]
    sizes[old] -= 1
    for rank in range(sizes[old]):
        if members[old, rank] >= word:
            members[old, rank] = members[old, rank + 1]
    rank = sizes[state]
    while rank > 0 and members[state, rank - 1] > word:
        members[state, rank] = members[state, rank - 1]
        rank -= 1
    members[state, rank] = word
    sizes[state] += 1
    alignment[word] = state


@step(_nrt=False, forceinline=True)
def _distortion_around(
    tables: Tables, sentence: DirectedPair, cepts: Cepts, low: int, high: int, counts: Array, weight: int
) -> float:
    """The distortion of two cepts, and of the next non-empty one after each."""
    product, state = 1.0, low
    while state < len(sentence.states):
        if cepts.sizes[state]:
            product *= cept_distortion(tables, sentence, cepts, state, counts, weight)
        if state in (low, high) or not cepts.sizes[state]:
            state += 1
        elif state < high:
            state = high
        else:
            break
    return product


@step(_nrt=False, forceinline=True)
def cept_distortion(
    tables: Tables, sentence: DirectedPair, cepts: Cepts, state: int, counts: Array, weight: int
) -> float:
    """The probability of where a cept's words stand. `weight` is added to the count of each of its jumps."""
    classes, length = tables.classes, len(sentence.words)
    before = state - 1
    while before >= 0 and not cepts.sizes[before]:
        before -= 1
    origin, kind = -1, classes.number
    if before >= 0:
        origin, kind = _centre(cepts, before), classes.of_states[sentence.states[before]]
    product, uniform = 1.0, UNIFORM_SHARE / (2 * length - 1)
    for rank in range(cepts.sizes[state]):
        j = cepts.members[state, rank]
        context, column = (
            kind * classes.number + classes.of_words[sentence.words[j]],
            sentence.reach + j - origin,
        )
        product *= (1 - UNIFORM_SHARE) * tables.distortions[context, column] + uniform
        if weight:
            counts[context, column] += weight
        origin, kind, uniform = j, classes.number + 1, UNIFORM_SHARE / (length - 1)
    return product


@step(_nrt=False, forceinline=True)
def _centre(cepts: Cepts, state: int) -> int:
    """The mean position of a non-empty cept's words, rounded up."""
    size, total = cepts.sizes[state], 0
    for rank in range(size):
        total += cepts.members[state, rank]
    return total if size == 1 else (total + size - 1) // size
