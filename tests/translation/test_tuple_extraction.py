import random
from collections import Counter
from itertools import pairwise

import numpy as np
import pytest

from alignment.engine.links import Links
from translation.engine.model import Factored
from translation.engine.tuples.extraction import LinkedPositions, regular_tuples, unfolded_order
from translation.engine.tuples.graph import input_graph
from translation.engine.tuples.rules import ReorderingRules, reordered_blocks
from workbench.core.corpus import Corpus

EXAMPLE = (6, 5, [(0, 0), (1, 4), (2, 1), (2, 3), (3, 2), (5, 4)])


def linked(pairs):
    """Pairs given as (source length, target length, links). Each word is its position."""
    source, target = (
        Factored(Corpus.from_sentences([str(n) for n in range(pair[side])] for pair in pairs))
        for side in (0, 1)
    )
    return LinkedPositions.of(source, target, Links.from_rows(pair[2] for pair in pairs))


def sentences_of(tuples):
    def unit(row):
        return [int(word) for word in tuples.source.sentence(row)], [
            int(word) for word in tuples.target.sentence(row)
        ]

    return [[unit(row) for row in range(*span)] for span in pairwise(tuples.sentences)]


def random_pairs(seed):
    draw = random.Random(seed)
    sizes = [(draw.randint(0, 7), draw.randint(0, 7)) for _ in range(300)]
    return [(m, n, [(s, t) for s in range(m) for t in range(n) if draw.random() < 0.15]) for m, n in sizes]


def slow_bonds(pairs):
    """Of each target word to the one before it, which is always the same here."""
    counts = Counter(t for _, n, links in pairs if links for t in range(n))
    return [0, *((counts[t] - 0.9) / counts[t] for t in range(1, len(counts))), 0]


def slow_regular(m, n, links, bonds):
    if not links:
        return []
    cuts = [
        cut for cut in range(m + 1) if all(t < u for s, t in links if s < cut for r, u in links if r >= cut)
    ]
    ends = []
    for cut in cuts:
        before, after = [t for s, t in links if s < cut], [t for s, t in links if s >= cut]
        gap = range(max(before) + 1, min(after) + 1) if before and after else [n * bool(before)]
        ends.append(min(gap, key=lambda end: bonds[end]))
    return [(list(range(*s)), list(range(*t))) for s, t in zip(pairwise(cuts), pairwise(ends), strict=True)]


def slow_unfolded_order(m, n, links):
    reach = {s: [t for r, t in links if r == s] for s, _ in links}
    cuts = [cut for cut in range(n) if not any(min(own) < cut <= max(own) for own in reach.values())]
    block = {s: sum(cut <= own[0] for cut in cuts) for s, own in reach.items()}

    def key(s):
        left = block.get(max((r for r in block if r <= s), default=None), -1)
        right = block.get(min((r for r in block if r >= s), default=None), n + 1)
        return right, left == right

    return sorted(range(m), key=key) if links else []


def test_regular_tuples_keep_crossing_links_together():
    assert sentences_of(regular_tuples(linked([EXAMPLE]))) == [[([0], [0]), ([1, 2, 3, 4, 5], [1, 2, 3, 4])]]


def test_unfolded_tuples_follow_the_target():
    text = linked([EXAMPLE])
    found = sentences_of(regular_tuples(text.reordered(unfolded_order(text))))
    assert found == [[([0], [0]), ([2, 3], [1, 2, 3]), ([4], []), ([1, 5], [4])]]


@pytest.mark.parametrize("seed", range(3))
def test_regular_tuples_equal_trying_every_cut(seed):
    pairs = random_pairs(seed)
    bonds = slow_bonds(pairs)
    assert sentences_of(regular_tuples(linked(pairs))) == [slow_regular(*pair, bonds) for pair in pairs]


def test_an_unlinked_target_word_joins_the_neighbour_that_it_holds_to():
    source = Factored(Corpus.from_lines(["a b", "a c", "d e", "f e"]))
    target = Factored(Corpus.from_lines(["look at B", "look at C", "D to go", "F to go"]))
    tuples = regular_tuples(LinkedPositions.of(source, target, Links.from_rows([[(0, 0), (1, 2)]] * 4)))
    assert list(tuples.target.lines()) == ["look at", "B", "look at", "C", "D", "to go", "F", "to go"]


@pytest.mark.parametrize("seed", range(3))
def test_the_unfolded_order_equals_sorting_each_sentence_by_target_block(seed):
    pairs = random_pairs(seed)
    text = linked(pairs)
    source = text.reordered(unfolded_order(text)).source.words
    found = [[int(word) for word in source.sentence(row)] for row in range(len(source))]
    assert found == [slow_unfolded_order(*pair) for pair in pairs]


def slow_blocks(order, longest):
    for length in range(longest, 1, -1):
        for start in range(len(order) - length + 1):
            places = sorted(order.index(position) for position in range(start, start + length))
            own = tuple(order[place] - start for place in places)
            together = places[-1] - places[0] == length - 1
            if together and all(max(own[:cut]) >= cut for cut in range(1, length)):
                yield start, own


def listed(blocks):
    return [(start, tuple(blocks.orders.ids(row).tolist())) for row, start in enumerate(blocks.starts)]


def random_reordering(seed, sentences=60):
    draw = random.Random(seed)
    text = Corpus.from_sentences(draw.choices("AB", k=draw.randint(0, 6)) for _ in range(sentences))
    order = [
        p for span in pairwise(text.offsets) for p in sorted(range(*span), key=lambda p: draw.gauss(p, 1.5))
    ]
    return text, order


@pytest.mark.parametrize("seed", range(3))
def test_rules_match_with_the_frequencies_of_their_blocks(seed):
    text, order = random_reordering(seed)
    blocks = reordered_blocks(np.array(order), 4)
    assert listed(blocks) == list(slow_blocks(order, 4))

    tags = "".join(text.words[token] for token in text.tokens)
    counts = Counter((tags[start : start + len(own)], own) for start, own in listed(blocks))
    expected = {}
    for (sequence, own), count in counts.items():
        starts = [
            p for a, b in pairwise(text.offsets) for p in range(a, b) if tags.startswith(sequence, p, b)
        ]
        if count >= 2 and count / (len(starts) + 1) >= 0.1:
            expected |= {(start, own): count / (len(starts) + 1) for start in starts}
    matches, probabilities = ReorderingRules.learn(text, blocks, 2, 0.1).apply(text.renumber(["C", "B", "A"]))
    assert expected
    assert dict(zip(listed(matches), probabilities, strict=True)) == pytest.approx(expected)


@pytest.mark.parametrize("seed", range(3))
def test_the_graph_has_the_edges_of_the_chain_and_of_each_match(seed):
    text, order = random_reordering(seed, 12)
    blocks = reordered_blocks(np.array(order), 6)
    graph = input_graph(len(order), [(blocks, np.full(len(blocks.starts), 0.3))])
    expected = {(frozenset(range(position)), position) for position in range(len(order))}
    for start, own in listed(blocks):
        path = [*range(start), *(start + position for position in own)]
        expected |= {(frozenset(path[:n]), path[n]) for n in range(len(path))}

    covered, found = {0: frozenset()}, []
    for node, span in enumerate(pairwise(graph.edges[:-1])):
        assert np.exp(graph.features[slice(*span), 0]).sum() == pytest.approx(1)
        for goal, position in zip(graph.goals[slice(*span)], graph.positions[slice(*span)], strict=True):
            assert covered.setdefault(goal, covered[node] | {position}) == covered[node] | {position}
            found.append((covered[node], position))
    assert Counter(found) == Counter(expected)
    assert graph.sizes.tolist() == [len(covered[node]) for node in sorted(covered)]
    assert graph.sizes[-1] == len(text.tokens)
