import pytest
from hypothesis import given
from hypothesis import strategies as st

from alignment.engine.gold import join_gold
from alignment.engine.links import Gold, Links
from alignment.engine.scores import disagreements, matches, score_links
from alignment.engine.statistics import link_statistics
from workbench.core.corpus import Bitext

EXAMPLE = [(0, 0), (1, 4), (2, 1), (2, 3), (3, 2), (5, 4)]
CELLS = st.sets(st.tuples(st.integers(0, 3), st.integers(0, 3)))


def test_precision_counts_possible_links_and_recall_only_sure_ones():
    gold = Links.from_rows([[(0, 0), (1, 4), (2, 1), (4, 2), (2, 3, False)]])
    assert score_links(Links.from_rows([EXAMPLE]), gold) == pytest.approx((400 / 6, 75, 1200 / 17, 30))


def test_no_links_score_nothing():
    assert score_links(Links.from_rows([[]]), Links.from_rows([[(0, 0)]])) == (0, 0, 0, 100)


@given(st.lists(st.tuples(CELLS, CELLS, CELLS), max_size=4))
def test_errors_and_disagreements_are_set_differences(pairs):
    links = Links.from_rows(found for found, _, _ in pairs)
    gold = Links.from_rows([*sure, *((*cell, False) for cell in possible)] for _, sure, possible in pairs)
    assert matches(links, gold).errors.tolist() == [len(a - s - p) + len(s - a) for a, s, p in pairs]
    assert disagreements(links, gold).tolist() == [len(a ^ (s | p)) for a, s, p in pairs]


def test_statistics_are_pooled_and_never_reach_across_pairs():
    text = Bitext.from_lines(["a b c d e f", "a b c d e f"], ["v w x y z", "v w x y z"])
    found = link_statistics(Links.from_rows([EXAMPLE, EXAMPLE]), text)
    assert found[:-2] == pytest.approx((2, 12, 6, 7 / 6, 2, 2, 3, 1, 100 / 6, 0, 6 / 5, 6 / 5))
    assert found.source_fertilities == pytest.approx([100 / 6, 400 / 6, 100 / 6, 0, 0])
    assert found.target_fertilities == pytest.approx([0, 80, 20, 0, 0])


def test_statistics_of_nothing_are_zero():
    assert not any(link_statistics(Links.from_rows([]), Bitext.from_lines([], []))[:-2])


def test_gold_sentences_join_the_text_once():
    text = Bitext.from_lines(["a b", "c", "c"], ["x y", "z", "z"])
    gold = Bitext.from_lines(["b a", "c", "new", "b a", "c"], ["x y", "z", "z", "x y", "x"])
    joined = join_gold(text, Gold(gold, Links.from_rows([[]] * 5)))
    assert joined.rows.tolist() == [3, 1, 4, 3, 5]
    assert list(joined.text.source.lines()) == ["a b", "c", "c", "b a", "new", "c"]
    assert list(joined.text.target.select(joined.rows).lines()) == list(gold.target.lines())
