import numpy as np
import pytest
from scipy import stats

from translation.engine.metrics.ranks import places, rank_by_segments
from translation.engine.metrics.significance import signed_rank_p


@pytest.mark.parametrize("segments", [2, 7, 14, 50, 51, 400])
@pytest.mark.parametrize("values", [5, 10**9])
def test_the_signed_rank_test_equals_scipys(segments, values):
    differences = np.random.default_rng(segments).integers(-values, 2 * values, segments)
    assert signed_rank_p(differences) == pytest.approx(stats.wilcoxon(differences).pvalue)


def test_five_segments_can_show_no_difference_and_equal_ones_show_none():
    assert signed_rank_p(np.ones(5)) == 0.0625
    assert signed_rank_p(np.array([0.1 + 0.2 - 0.3] * 30)) == signed_rank_p(np.zeros(0)) == 1


def test_a_cluster_ends_only_where_all_above_differ_from_all_below():
    differ = np.ones((4, 4), bool)
    differ[1, 3] = differ[3, 1] = False  # the best and the third
    assert places(np.array([2.0, 1, 9, 3]), differ, higher_is_better=False) == [
        (1, (1, 2), 1),
        (0, (2, 2), 1),
        (3, (2, 3), 1),
        (2, (4, 4), 2),
    ]


def test_systems_are_scored_on_their_own_segments_and_tested_on_shared_ones():
    scores = np.array([[1, 2, 6, np.nan], [np.nan] * 4, [np.nan, 5, 8, 11]])
    (best, worst), (duel,) = rank_by_segments("abc", scores, domains=["x", "x", "y", "y"])
    assert (best.system, best.score, best.domains, best.mean_of_domains) == ("c", 8, {"x": 5, "y": 9.5}, 7.25)
    assert (worst.low, worst.high) == pytest.approx(stats.ttest_1samp([1, 2, 6], 0).confidence_interval())
    assert duel == ("c", "a", 2, 2.5, 0.5, False)
