"""The chain's models against their definitions, by enumeration and full rescoring."""

import math
import random
from collections import Counter
from itertools import combinations, pairwise, product

import numpy as np
import pytest

from alignment.engine.generative.cells import ONE
from alignment.engine.giza import hmm, ibm4, neighbours
from alignment.engine.giza.chain import Chain
from alignment.engine.giza.direction import LEAST_REACH
from workbench.core.corpus import Bitext

CLASSES = 3
STAY = LEAST_REACH  # the column of a jump of no positions


def random_chain(seed, name, longest):
    """A chain that has reached the model `name`, with a random lexicon."""
    rng = random.Random(seed)
    sides = (
        [" ".join(rng.choices(words, k=rng.randint(1, longest))) for _ in range(8)]
        for words in ("abcde", "uvwxyz")
    )
    chain = Chain(Bitext.from_lines(*sides), 1, CLASSES)
    chain.train(name, 1)
    for array in chain.lexicon[1:]:
        randomise(array, seed)
    return chain


def randomise(array, seed):
    array[:] = np.random.default_rng(seed).uniform(0.1, 1, array.shape) ** 3


class Pair:
    """A sentence pair in one direction. An alignment's probability is the product of its events'."""

    def __init__(self, chain, column, row):
        side = chain.sides[column]
        self.model, self.classes = chain.models[column], chain.classes[column]
        self.states, self.words = side.source.ids(row).tolist(), side.target.ids(row).tolist()
        self.null = len(self.states)
        self.found = self.model.direction.alignment[side.target.offsets[row] : side.target.offsets[row + 1]]
        self.table, self.column = chain.index.table, column

    def all_alignments(self):
        return list(product(range(self.null + 1), repeat=len(self.words)))

    def lexical_events(self, alignment):
        for word, state in zip(self.words, alignment, strict=True):
            if state == self.null:
                yield "nulls", word, self.model.direction.nulls[word]
            else:
                ids = [[self.states[state]], [word]][:: -1 if self.column else 1]
                [pair] = self.table.find(*ids)
                yield "pairs", pair, self.model.direction.probabilities[pair, self.column]

    def events(self, alignment):
        """(name of the counts or None, index in them, probability)"""
        return [*self.lexical_events(alignment), *self.position_events(alignment)]

    def probability(self, alignment):
        return math.prod(float(probability) for _, _, probability in self.events(alignment))


class Ibm2Pair(Pair):
    def position_events(self, alignment):
        for j, state in enumerate(alignment):
            diagonal = math.floor((j + 0.5) * self.null / len(self.words))
            column = 0 if state == self.null else STAY + state - diagonal
            yield "jumps" if column else None, (0, column), self.model.distances[column]


class HmmPair(Pair):
    def position_events(self, alignment):
        context, last = CLASSES, -1
        for state in alignment:
            if state == self.null:
                yield None, None, hmm.NULL_PROBABILITY
                continue
            weights = self.model.jumps[context, STAY - last : STAY - last + self.null]
            jump = (1 - hmm.UNIFORM_SHARE) * weights[state] / weights.sum() + hmm.UNIFORM_SHARE / self.null
            yield "jumps", (context, STAY + state - last), (1 - hmm.NULL_PROBABILITY) * jump
            context, last = self.classes.of_states[self.states[state]], state


class Ibm4Pair(Pair):
    def position_events(self, alignment):
        length, inserted, p1 = len(alignment), alignment.count(self.null), neighbours.NULL_INSERTION
        ways = math.comb(length - inserted, inserted)
        yield None, None, ways * (1 - p1) ** (length - 2 * inserted) * p1**inserted
        kind, centre = CLASSES, -1
        for state, word in enumerate(self.states):
            cept = [j for j in range(length) if alignment[j] == state]
            yield "fertilities", (word, len(cept)), self.model.tables.fertilities[word, len(cept)]
            if cept:
                yield self.jump(kind, centre, cept[0], 2 * length - 1)
                yield from (self.jump(CLASSES + 1, a, b, length - 1) for a, b in pairwise(cept))
                kind, centre = self.classes.of_states[word], math.ceil(sum(cept) / len(cept))

    def jump(self, kind, origin, j, choices):
        index = kind * CLASSES + self.classes.of_words[self.words[j]], STAY + j - origin
        share = neighbours.UNIFORM_SHARE
        return "jumps", index, (1 - share) * self.model.tables.distortions[index] + share / choices

    def neighbourhood(self):
        """The alignment found, with all its moves and swaps."""
        own = self.found.tolist()
        moves = [{j: state} for j in range(len(own)) for state in range(self.null + 1)]
        swaps = [{j: own[k], k: own[j]} for j, k in combinations(range(len(own)), 2)]
        return {tuple(change.get(j, state) for j, state in enumerate(own)) for change in moves + swaps}


def assert_counts(counts, pairs, alignments_of):
    expected = Counter()
    for pair in pairs:
        scored = {alignment: pair.probability(alignment) for alignment in alignments_of(pair)}
        total = sum(scored.values())
        for alignment, probability in scored.items():
            for name, index, _ in pair.events(alignment):
                expected[name, index] += probability / total
    for name, table in counts._asdict().items():
        wanted = np.zeros(table.shape)
        for (own, index), count in expected.items():
            if own == name:
                wanted[index] = count
        np.testing.assert_allclose(table / ONE, wanted, atol=2e-3, err_msg=name)


@pytest.mark.parametrize("column", [0, 1])
@pytest.mark.parametrize(
    ("name", "kind", "table"), [("ibm2", Ibm2Pair, "distances"), ("hmm", HmmPair, "jumps")]
)
def test_viterbi_and_counts_equal_enumeration(name, kind, table, column):
    chain = random_chain(column, name, 4)
    model = chain.models[column]
    randomise(getattr(model, table), 1)
    chain.index.map(model.align)
    pairs = [kind(chain, column, row) for row in range(8)]
    for pair in pairs:
        best = max(map(pair.probability, pair.all_alignments()))
        assert pair.probability(pair.found) == pytest.approx(best, rel=1e-5, abs=0)
    assert_counts(chain.index.count(model.count, model.new_counts), pairs, Pair.all_alignments)


@pytest.mark.parametrize("column", [0, 1])
@pytest.mark.parametrize("seed", range(2))
def test_ibm4_moves_and_swaps_equal_full_rescoring(seed, column):
    """Each neighbour is counted by its ratio, so a wrong ratio shows in the counts."""
    chain = random_chain(seed, "ibm4", 8)
    model = chain.models[column]
    randomise(model.tables.distortions, seed)
    randomise(model.tables.fertilities, seed)
    model.floor = 0.0
    counts = chain.index.count(model.count, model.new_counts)
    pairs = [Ibm4Pair(chain, column, row) for row in range(8)]
    for pair in pairs:
        best = max(map(pair.probability, pair.neighbourhood()))
        assert 0 < best <= pair.probability(pair.found.tolist()) * ibm4.MIN_STEP
    assert_counts(counts, pairs, Ibm4Pair.neighbourhood)
