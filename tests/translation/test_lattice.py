import numpy as np
import pytest

from translation.engine.search.lattice import ARC, NONE, best_paths, recombine, write_arc
from translation.engine.search.nbest import COPIED, COPY_PENALTY, Options, SentenceList, decode_text
from workbench.core.corpus import Corpus

SPELLING = Corpus.from_lines(["a", "b", "a b", "b a", "", "a a b"])


def random_lattice(rng, states):
    """A lattice, its goal, and the best score of every string in it, found by trying all paths."""
    arcs = np.zeros(1 + 4 * states, ARC)
    write_arc(arcs, 0, 0.0, NONE, NONE, 0)
    winners, strings = [0], [{(): 0.0}]
    for state in range(states):
        reached = {}
        for arc in range(1 + 4 * state, 5 + 4 * state):
            left, option, gain = rng.integers(max(0, state - 2), state + 1), rng.integers(6), rng.normal()
            write_arc(arcs, arc, arcs[winners[left]]["score"] + gain, winners[left], option, 0)
            winners[state + 1 :] = [recombine(arcs, winners[-1], arc) if reached else arc]
            for words, score in strings[left].items():
                longer = (*words, *SPELLING.sentence(option))
                reached[longer] = max(reached.get(longer, -np.inf), score + gain)
        strings.append(reached)
    return arcs, winners[-1], strings[-1]


@pytest.mark.parametrize("n_best", [1, 7, 5000])
@pytest.mark.parametrize("states", [0, 1, 4, 10])
def test_paths_are_the_best_distinct_strings_with_their_best_scores(states, n_best):
    arcs, goal, strings = random_lattice(np.random.default_rng(states), states)
    paths = best_paths(arcs, goal, SPELLING.offsets, SPELLING.tokens, n_best)
    found = [arcs[path] for path in np.split(paths.arcs, paths.offsets[1:-1])]
    words = [tuple(word for option in path["option"] for word in SPELLING.sentence(option)) for path in found]
    assert words == sorted(strings, key=strings.get, reverse=True)[:n_best]
    scores = [(path["score"] - arcs["score"][path["previous"]]).sum() for path in found]
    assert scores == pytest.approx([strings[string] for string in words])


def test_a_path_longer_than_the_first_room_is_found():
    arcs = np.zeros(5000, ARC)
    arcs["previous"], arcs["rival"], arcs["option"][0] = np.arange(-1, 4999), NONE, NONE
    assert best_paths(arcs, 4999, SPELLING.offsets, SPELLING.tokens, 1).arcs.tolist() == list(range(1, 5000))


def test_lists_are_joined_and_copied_words_penalised():
    options = Options(Corpus.from_lines(["x y", "z"]), np.array([7, COPIED]), np.array([2, 1]))
    none = np.array([], np.int32)
    lists = [
        SentenceList(
            [0, 2, 4], np.array([0, 1, 1, 0]), np.array([[2.0], [1.0]]), np.array([0, 1, 2, 2, 0, 1])
        ),
        SentenceList([0, 0], none, np.zeros((1, 1)), none),
    ]
    found = decode_text(lists.__getitem__, 2, options, np.array([0.5]))
    assert list(found.words.lines()) == ["x y z", "z x y", ""]
    assert found.lists.tolist() == [0, 2, 3]
    assert found.scores.tolist() == [1 + COPY_PENALTY, 0.5 + COPY_PENALTY, 0]
    assert found.units[:2].tolist() == [[7, 2, 2], [COPIED, 1, 1]]
    assert found.order_offsets.tolist() == [0, 3, 6, 6]
    assert len(decode_text(lists.__getitem__, 0, options, np.array([0.5])).words) == 0
