import random
from collections import defaultdict
from itertools import product
from unittest.mock import Mock

import numpy as np
import pytest

from alignment.engine.generative.cells import ABSENT, CellIndex
from alignment.engine.generative.ibm1 import FORWARD, REVERSE, ibm1_lexicon, train_ibm1
from alignment.engine.generative.trellis import Trellis, forward_backward
from workbench.core.compute.kernels import kernel
from workbench.core.compute.threads import using_threads
from workbench.core.corpus import Bitext
from workbench.core.store import sharing_work


def random_text(pairs):
    rng = random.Random(pairs)
    source, target = (
        [" ".join(rng.choices(letters, k=rng.randint(0, 6))) for _ in range(pairs)]
        for letters in ("abcdefghijkl", "mnopqrstuvwxyz")
    )
    return Bitext.from_lines(source, target)


@pytest.mark.parametrize("piece_cells", [10**6, 40, 1])
def test_each_cell_holds_the_number_of_its_word_pair(piece_cells):
    text = random_text(30) + Bitext.from_lines(["long " * 1001], ["m"])
    index = CellIndex(text, piece_cells)
    chunks = index.map(
        lambda cells, start, stop: cells.pairs[cells.offsets[start] : cells.offsets[stop]].copy()
    )
    numbered = list(zip(index.table.sources(), index.table.targets, strict=True))
    rows = np.flatnonzero(text.alignable)
    expected = [pair for row in rows for pair in product(text.source.ids(row), text.target.ids(row))]
    assert [numbered[pair] for pair in np.concatenate(chunks)] == expected
    assert numbered == sorted(set(expected))


def test_words_that_never_met_or_are_unknown_have_no_pair():
    table = CellIndex(Bitext.from_lines(["a", "b"], ["x", "y"])).table
    assert table.find([0, 1, 0, 2, -1, 1], [0, 1, 1, 0, 0, 9]).tolist() == [0, 1, *[ABSENT] * 4]


def textbook_ibm1(text, iterations):
    table = defaultdict(lambda: 1.0)
    for _ in range(iterations):
        counts, totals = defaultdict(float), defaultdict(float)
        for row in np.flatnonzero(text.alignable):
            givers = [None, *text.source.ids(row)]
            for word, giver in product(text.target.ids(row), givers):
                share = table[giver, word] / sum(table[other, word] for other in givers)
                counts[giver, word] += share
                totals[giver] += share
        table = {pair: count / totals[pair[0]] for pair, count in counts.items()}
    return table


def test_ibm1_equals_the_textbook_in_both_directions():
    text = random_text(40)
    lexicon = ibm1_lexicon(text, 3)
    forward, reverse = textbook_ibm1(text, 3), textbook_ibm1(text.swapped(), 3)
    pairs = list(zip(lexicon.table.sources(), lexicon.table.targets, strict=True))
    assert lexicon.probabilities[:, FORWARD] == pytest.approx([forward[s, t] for s, t in pairs], rel=1e-4)
    assert lexicon.probabilities[:, REVERSE] == pytest.approx([reverse[t, s] for s, t in pairs], rel=1e-4)
    for nulls, table in ((lexicon.target_null, forward), (lexicon.source_null, reverse)):
        assert nulls == pytest.approx([table[None, word] for word in range(len(nulls))], rel=1e-4)


def test_ibm1_is_the_same_on_any_threads_in_pieces_and_when_shared(tmp_path):
    text = random_text(1800)
    with using_threads(1):
        plain = train_ibm1(CellIndex(text), 2)
    with using_threads(3), sharing_work(tmp_path):
        others = [train_ibm1(CellIndex(text, 9000), 2), ibm1_lexicon(text, 2), ibm1_lexicon(text, 2)]
    assert all(np.array_equal(other.probabilities, plain.probabilities) for other in others)
    assert len(list(tmp_path.iterdir())) == 1


@kernel
def run_forward_backward(trellis, states, words):
    forward_backward(trellis, states, words)


def enumerate_paths(trellis, states, words):
    posteriors, jumps, total = np.zeros((words, states)), np.zeros((states + 1, states)), 0
    for path in product([None, *range(states)], repeat=words):
        position, weight, moves = states, 1.0, []
        for j, state in enumerate(path):
            if state is None:
                weight *= trellis.nulls[j]
            else:
                weight *= trellis.transitions[position, state] * trellis.emissions[j, state]
                moves.append((j, position, state))
                position = state
        weight *= trellis.endings[position]
        total += weight
        for j, before, state in moves:
            posteriors[j, state] += weight
            jumps[before, state] += weight
    return posteriors / total, jumps / total


@pytest.mark.parametrize(("beam", "error"), [(0, 1e-5), (1e-3, 0.02)])
def test_forward_backward_equals_the_sum_over_all_paths(beam, error):
    rng = np.random.default_rng(0)
    trellis = Trellis.new(beam)
    for states, words in [(9, 3), (8, 2), (1, 1), (3, 5), (7, 1), (1, 6)]:
        for array in (trellis.emissions, trellis.transitions, trellis.nulls, trellis.endings):
            array[:] = rng.uniform(0.1, 1, array.shape) ** 2
        posteriors, jumps = enumerate_paths(trellis, states, words)
        run_forward_backward(trellis, states, words)
        assert trellis.posteriors[:words, :states] == pytest.approx(posteriors, abs=error)
        assert trellis.jumps[: states + 1, :states] == pytest.approx(jumps, abs=error)


@pytest.mark.parametrize("disk_is_full", [False, True])
def test_cells_that_lie_on_disk_or_are_numbered_again_give_the_same_model(monkeypatch, disk_is_full):
    monkeypatch.setattr("alignment.engine.generative.cells.CHUNK_CELLS", 50)
    if disk_is_full:
        monkeypatch.setattr("tempfile.TemporaryFile", Mock(side_effect=OSError("No space left on device")))
    text = random_text(60)
    index = CellIndex(text, kept_cells=100)
    assert len(set(index.map(lambda cells, *_: len(cells.pairs)))) > 2
    assert np.array_equal(train_ibm1(index, 3).probabilities, train_ibm1(CellIndex(text), 3).probabilities)
