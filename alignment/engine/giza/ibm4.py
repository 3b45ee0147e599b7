"""IBM model 4: hill-climbing from the latest alignment, and counts from the summit and its neighbours."""

from collections.abc import Sequence

import numpy as np

from alignment.engine.generative.cells import ONE, Cells
from alignment.engine.giza.direction import (
    Classes,
    Counts,
    DirectedPair,
    Direction,
    count_words,
    load_sentence,
    pooled,
    smoothed,
    zero_counts,
)
from alignment.engine.giza.neighbours import (
    MAX_FERTILITY,
    NONE,
    Cepts,
    Tables,
    cept_distortion,
    go_to_neighbour,
    group_words,
    list_neighbours,
    weigh_distortion,
)
from workbench.core.compute.arrays import Array
from workbench.core.compute.kernels import kernel, step

NEIGHBOUR_FLOOR = 1e-3  # a neighbour this much worse by lexicon and fertility alone is not scored further
MIN_SHARE = 1e-4  # a neighbour with less of the probability leaves it to the summit
MIN_STEP = 1 + 1e-6  # so that rounding cannot make the climb go round in a circle
POOLED_JUMPS = 100.0  # each context's jumps are smoothed with this many of all contexts'
POOLED_FERTILITIES = 16.0  # likewise each word's fertilities, with those of all words of its length
LONG_WORD = 20


class Ibm4:
    """Until its first update it has no parameters, and counts the direction's alignment as it stands."""

    def __init__(self, direction: Direction, classes: Classes, state_words: Sequence[str]) -> None:
        self.direction = direction
        self.spelling_lengths = np.array([min(len(word), LONG_WORD) for word in state_words], np.int64)
        distortions = np.ones(((classes.number + 2) * classes.number, direction.jump_columns), np.float32)
        self.tables = Tables(classes, distortions, np.ones((len(state_words), MAX_FERTILITY + 1)))
        self.floor = np.inf

    def new_counts(self) -> Counts:
        return zero_counts(self.direction, len(self.tables.distortions), self.tables.fertilities.shape)

    def count(self, cells: Cells, start: int, stop: int, counts: Counts) -> None:
        cepts = Cepts.new(cells.longest(start, stop))
        _search(self.direction, self.tables, cells, start, stop, cepts, self.floor, counts)

    def update(self, counts: Counts) -> None:
        classes, distortions, fertilities = self.tables
        for rows in (slice(-classes.number), slice(-classes.number, None)):  # first words, and the others
            distortions[rows] = smoothed(counts.jumps[rows], pooled(counts.jumps[rows]), POOLED_JUMPS)
        by_length = np.zeros((LONG_WORD + 1, MAX_FERTILITY + 1), np.int64)
        np.add.at(by_length, self.spelling_lengths, counts.fertilities)
        prior = smoothed(by_length, pooled(by_length), POOLED_FERTILITIES)[self.spelling_lengths]
        fertilities[:] = smoothed(counts.fertilities, prior, POOLED_FERTILITIES)
        self.floor = NEIGHBOUR_FLOOR

    def align(self, cells: Cells, start: int, stop: int) -> None:
        nothing = np.empty(0, np.int64)
        self.count(
            cells, start, stop, Counts(nothing, nothing, jumps=nothing[None], fertilities=nothing[None])
        )


@kernel
def _search(
    direction: Direction,
    tables: Tables,
    cells: Cells,
    start: int,
    stop: int,
    cepts: Cepts,
    floor: float,
    counts: Counts,
) -> None:
    """Improve each row's alignment, and count it unless `counts` is empty."""
    for row in range(start, stop):
        sentence = load_sentence(direction, cells, row, cepts.emissions)
        group_words(tables, sentence, cepts)
        found = _climb(tables, sentence, cepts, floor, counts.jumps)
        if len(counts.pairs):
            _count_summit(tables, sentence, cepts, counts)
            _count_neighbours(tables, sentence, cepts, found, counts)
            count_words(sentence, cepts.emissions, counts)


@step(_nrt=False)
def _climb(tables: Tables, sentence: DirectedPair, cepts: Cepts, floor: float, jumps: Array) -> int:
    """Take each word's best neighbour in turn, until no word has a better one. Return how many are listed."""
    word = found = settled = 0
    while settled < len(sentence.words):
        first, found = found, list_neighbours(tables, sentence, cepts, word, floor, found)
        best, most = NONE, MIN_STEP
        for number in range(first, found):
            neighbour = cepts.neighbours[number]
            neighbour.ratio *= weigh_distortion(tables, sentence, cepts, number, jumps, 0)
            if neighbour.ratio > most:
                best, most = number, neighbour.ratio
        if best == NONE:
            word, settled = (word + 1) % len(sentence.words), settled + 1
        else:
            go_to_neighbour(
                sentence, cepts, word, cepts.neighbours[best].state, cepts.neighbours[best].partner
            )
            group_words(tables, sentence, cepts)
            found = settled = 0
    return found


@step(_nrt=False)
def _count_summit(tables: Tables, sentence: DirectedPair, cepts: Cepts, counts: Counts) -> None:
    """Count the alignment as if it were certain. Its posteriors take the place of the emissions."""
    for j in range(len(sentence.words)):
        for i in range(len(sentence.states) + 1):
            cepts.emissions[j, i] = i == sentence.alignment[j]
    for i in range(len(sentence.states)):
        counts.fertilities[sentence.states[i], min(cepts.sizes[i], MAX_FERTILITY)] += int(ONE)
        cept_distortion(tables, sentence, cepts, i, counts.jumps, int(ONE))


@step(_nrt=False)
def _count_neighbours(
    tables: Tables, sentence: DirectedPair, cepts: Cepts, found: int, counts: Counts
) -> None:
    """Give each neighbour its share of the probability, taken from the counts in which it differs."""
    posteriors, total = cepts.emissions, 1.0
    for number in range(found):
        total += cepts.neighbours[number].ratio
    for number in range(found):
        neighbour = cepts.neighbours[number]
        old, new = sentence.alignment[neighbour.word], neighbour.state
        share = neighbour.ratio / total
        if share < MIN_SHARE:
            continue
        weight = int(share * ONE)
        weigh_distortion(tables, sentence, cepts, number, counts.jumps, weight)
        posteriors[neighbour.word, old] -= share
        posteriors[neighbour.word, new] += share
        if neighbour.partner == NONE:
            _recount_fertility(sentence, old, cepts.sizes[old], cepts.sizes[old] - 1, counts, weight)
            _recount_fertility(sentence, new, cepts.sizes[new], cepts.sizes[new] + 1, counts, weight)
        else:
            posteriors[neighbour.partner, new] -= share
            posteriors[neighbour.partner, old] += share


@step(_nrt=False)
def _recount_fertility(
    sentence: DirectedPair, state: int, old: int, new: int, counts: Counts, weight: int
) -> None:
    if state < len(sentence.states):
        counts.fertilities[sentence.states[state], min(old, MAX_FERTILITY)] -= weight
        counts.fertilities[sentence.states[state], min(new, MAX_FERTILITY)] += weight
