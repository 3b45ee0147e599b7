import random
from collections import Counter
from itertools import combinations, product

import pytest
from scipy.stats import binomtest

from annotation.engine.judgments import EQUAL, FIRST, NO_JUDGE, SECOND, Judgment, Judgments
from annotation.engine.ranking import summarize
from annotation.engine.statistics import Split
from workbench.core.errors import InputError


def results(rows, grouped=False):
    return summarize(Judgments.from_rows(rows), grouped)


def random_judgments(seed):
    draw = random.Random(seed)
    return [
        Judgment(draw.randrange(8), draw.choice("xyz"), *draw.sample("ABCD", 2), draw.choice((1, 1, 0, -1)))
        for _ in range(300)
    ]


def turned(row):
    return row._replace(first=row.second, second=row.first, verdict=-row.verdict)


def item(row):
    return row.sentence, row.first, row.second


@pytest.mark.parametrize("seed", range(3))
def test_kappas_equal_a_count_over_every_two_judgments(seed):
    found = results(random_judgments(seed))
    rows = [row if row.first < row.second else turned(row) for row in random_judgments(seed)]
    ties = sum(row.verdict == EQUAL for row in rows) / len(rows)
    chance = ties**2 + (1 - ties) ** 2 / 2
    shared = [(one, other) for one, other in combinations(rows, 2) if item(one) == item(other)]
    own = [(one, other) for one, other in shared if one.judge == other.judge]
    first_judge = [pair for pair in own if pair[0].judge == "x"]
    for agreement, pairs in (
        (found.between, shared),
        (found.within, own),
        (found.judges[0].consistency, first_judge),
    ):
        raw = sum(one.verdict == other.verdict for one, other in pairs) / len(pairs)
        assert agreement == pytest.approx(
            ((raw - chance) / (1 - chance), 100 * raw, 100 * chance, len(pairs))
        )


@pytest.mark.parametrize("seed", range(3))
def test_wins_and_expected_wins_equal_a_plain_count(seed):
    rows = random_judgments(seed)
    found, both_ways = results(rows), rows + [turned(row) for row in rows]
    for wins in found.wins:
        verdicts = Counter()
        for sentence in range(8):
            if votes := [
                row.verdict for row in both_ways if item(row) == (sentence, wins.first, wins.second)
            ]:
                verdicts[next((v for v in votes if votes.count(v) > len(votes) / 2), EQUAL)] += 1
        assert wins[2:5] == (verdicts[FIRST], verdicts[SECOND], verdicts[EQUAL])
    won = Counter((row.first, row.second) for row in both_ways if row.verdict == FIRST)
    for rank in found.ranking:
        me = rank.system
        shares = [won[me, other] / (won[me, other] + won[other, me]) for other in "ABCD" if other != me]
        assert rank.expected_wins == pytest.approx(100 * sum(shares) / 3)


def test_the_papers_table_3():
    verdicts = [FIRST] * 58 + [SECOND] * 193 + [EQUAL] * 539
    rows = [Judgment(n, "x", "PB", "NB", verdict) for n, verdict in enumerate(verdicts)]
    rows += [Judgment(1000 + n, NO_JUDGE, "PB", "NB", EQUAL) for n in range(10)]
    found = summarize(Judgments.from_rows(rows, ["PB", "NB"]))
    assert found.wins[0][:7] == ("PB", "NB", 58, 193, 539, 10, 549)
    assert found.wins[0].split.p == pytest.approx(3.96e-18, rel=1e-3, abs=0)
    assert (found.judgments, [judge.name for judge in found.judges]) == (790, ["x"])
    assert found.between == (None, None, None, 0)


def test_a_repeat_counts_for_the_judges_consistency_alone():
    first = Judgment(0, "x", "A", "B", FIRST, flipped=False)
    found = results([first, first._replace(verdict=SECOND, repeat=True)])
    assert (found.judgments, found.between.n, found.wins[0].first_better, found.sides.right) == (1, 0, 1, 0)
    assert (found.within.n, found.within.raw) == (1, 0)


def test_kappa_is_undefined_when_every_verdict_is_a_tie():
    assert results([Judgment(0, judge, "A", "B", EQUAL) for judge in "xy"]).between == (None, 100, 100, 1)


def test_side_bias_follows_the_screen_and_not_the_systems():
    rows = [
        Judgment(0, "x", "A", "B", FIRST, False),
        Judgment(1, "x", "A", "B", SECOND, True),
        Judgment(2, "x", "B", "A", FIRST, False),
        Judgment(3, "x", "B", "A", FIRST, True),
        Judgment(4, "x", "A", "B", FIRST, None),
    ]
    assert results(rows).sides[:3] == (3, 0, 1)


def test_rank_ranges_part_a_clear_loser_and_join_two_equals():
    rows = [Judgment(n, "x", "A", "B", FIRST if n % 2 else SECOND) for n in range(1500)]
    rows += [Judgment(n, "x", name, "C", FIRST) for n, name in product(range(40), "AB")]
    assert [rank[2:] for rank in results(rows).ranking] == [(1, 1, 2), (1, 1, 2), (3, 3, 3)]


@pytest.mark.parametrize(
    ("sentences", "ranges"), [(1, [(1, 2)] * 2), (19, [(1, 2)] * 2), (20, [(1, 1), (2, 2)])]
)
def test_rank_ranges_need_twenty_sentences(sentences, ranges):
    rows = [Judgment(n, judge, "A", "B", FIRST) for n, judge in product(range(sentences), "xyz")]
    assert [rank[3:] for rank in results(rows).ranking] == ranges


def test_a_group_stands_for_each_of_its_systems():
    rows = [Judgment(0, "x", "C", "B+A", SECOND), Judgment(1, "x", "A", "B", EQUAL)]
    assert [wins[:6] for wins in results(rows, grouped=True).wins] == [
        ("A", "B", 0, 0, 1, 1),
        ("A", "C", 1, 0, 0, 0),
        ("B", "C", 1, 0, 0, 0),
    ]


@pytest.mark.parametrize("names", [("PB+MSD", "NB+graph"), ("PB+MSD", "PB"), ("A+B", "B+A"), ("C++", "B")])
def test_a_plus_in_one_systems_name_makes_no_group(names):
    assert results([Judgment(0, "x", *names, FIRST)], grouped=True).groups == 0


def test_no_judgments_give_empty_results():
    found = results([], grouped=True)
    assert (found.judgments, found.wins, found.ranking, found.judges) == (0, [], [], [])


def test_too_many_systems_are_refused():
    with pytest.raises(InputError, match="at most 100"):
        results([Judgment(0, "x", "A", f"B{n}", FIRST) for n in range(100)])


@pytest.mark.parametrize(("wins", "losses"), [(0, 1), (5, 5), (9, 0), (12, 30), (50_300, 49_700)])
def test_the_sign_test_and_its_interval_equal_scipys(wins, losses):
    exact = binomtest(wins, wins + losses)
    split = Split.of(wins, losses)
    assert split.p == pytest.approx(exact.pvalue)
    assert [split.low, split.high] == pytest.approx([100 * x for x in exact.proportion_ci(method="wilson")])
