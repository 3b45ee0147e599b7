from itertools import product

import pytest

from annotation.engine.merging import disputed, link_agreement, merge
from workbench.core.errors import InputError

SCORES = {"S": 1, "P": 0, "-": -1}


def answers(marks):
    return [[] if mark == "-" else [(0, 0, mark == "S", "manual")] for mark in marks]


def mark_of(links):
    return "-" if not links else "S" if links[0].sure else "P"


@pytest.mark.parametrize("people", [1, 2, 3, 4])
def test_both_rules_and_disputes_follow_their_definitions_for_every_vote(people):
    for marks in product("SP-", repeat=people):
        total = sum(SCORES[mark] for mark in marks)
        majority = "S" if total > people / 2 else "-" if total < -people / 2 else "P"
        assert mark_of(merge(answers(marks), "majority")) == majority
        assert mark_of(merge(answers(marks), "strict")) == (marks[0] if len(set(marks)) == 1 else "P")
        assert disputed(answers(marks)) == [(0, 0)] * (len(set(marks)) > 1)


def test_an_unknown_rule_is_refused():
    with pytest.raises(InputError, match="strict or majority"):
        merge([], "union")


def test_agreement_is_summed_over_the_pairs_that_two_people_share():
    items = [
        {"b": [(0, 0, True), (1, 1, False)], "a": [(0, 0, True), (1, 1, True), (2, 2, True)]},
        {"a": [(0, 1, False)], "b": [], "c": []},
        {"a": [(5, 5, True)]},
    ]
    assert link_agreement(items) == [
        ("a", "b", 2, 50.0, pytest.approx(200 * 2 / 6)),
        ("a", "c", 1, None, 0.0),
        ("b", "c", 1, None, None),
    ]
