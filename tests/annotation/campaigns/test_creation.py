from collections import Counter

import pytest

from annotation.campaigns.guidelines import guidelines_html
from annotation.campaigns.models import Campaign
from annotation.managing.forms import CampaignForm
from tests.annotation.campaigns.people import KINDS, numbered_pairs
from workbench.core.errors import InputError


def lines_of(campaign, **conditions):
    return list(campaign.items.filter(**conditions).values_list("line", flat=True))


def test_the_first_lines_in_range_are_taken_without_empty_or_repeated_ones(open_campaign, make_corpus):
    source = ["a b", "a", "c d", "a b", "e f", "g h i j", "k l", "m n"]
    corpus = make_corpus(source, ["x", "x", "", "x", "x", "x", "x", "x"])
    campaign = open_campaign("links", corpus=corpus.pk, size=3, min_words=2, max_words=3)
    assert lines_of(campaign) == [0, 4, 6]
    assert campaign.record.repeated_lines == 1


def test_a_sample_and_its_split_follow_the_seed(open_campaign, make_corpus):
    values = {
        "corpus": make_corpus(*numbered_pairs(60)).pk,
        "selection": "sample",
        "size": 20,
        "test_share": 25,
    }
    first, same, other = (open_campaign("links", seed=seed, **values) for seed in (3, 3, 4))
    assert lines_of(first) == lines_of(same) != lines_of(other)
    assert lines_of(first, split="test") == lines_of(same, split="test")
    assert len(lines_of(first, split="test")) == 5


def test_named_lines_are_taken_in_their_order(open_campaign):
    assert lines_of(open_campaign("links", lines="9, 2-4 9")) == [8, 1, 2, 3]


def test_only_the_overlapping_share_wants_several_people(open_campaign):
    campaign = open_campaign("links", size=20, people_per_item=3, overlap=25)
    assert Counter(campaign.items.values_list("wanted", flat=True)) == {1: 15, 3: 5}


def test_repeated_test_lines_are_shown_once_and_identical_outputs_never(open_campaign, make_outputs, worker):
    outputs = make_outputs(
        ["a", "b", "a", "c"], ["r"] * 4, one=["x", "same", "x", "y"], two=["z", "same", "z", ""]
    )
    campaign = open_campaign("judgments", outputs=outputs)
    assert lines_of(campaign, identical=True) == [1]
    assert [task["content"]["source"]["tokens"] for task in worker(campaign).finish_all()] == [["a"], ["c"]]


def test_three_systems_are_judged_in_every_pair_and_tagged_once_each(open_campaign):
    pairs = open_campaign("judgments", systems=3).items.values_list("systems", flat=True)
    assert list(Counter(map(tuple, pairs)).values()) == [5, 5, 5]
    tagged = open_campaign("errors", systems=3).items.values_list("systems", flat=True)
    assert list(Counter(system for pair in tagged for system in pair).values()) == [5, 5, 5]


def test_a_campaign_waits_for_its_job_and_says_so(project, corpus, worker, run_jobs):
    campaign = CampaignForm.filled({"kind": "links"}, project=project).submit()
    person = worker(campaign)
    assert "being prepared" in person.hand()["message"]
    run_jobs()
    assert person.draw()["content"]["source"]["tokens"] == corpus.pair(0)["source"]


@pytest.mark.parametrize(
    ("kind", "values", "cause"),
    [
        ("links", {"lines": "61"}, "from 1 to 60"),
        ("links", {"lines": "5-2"}, "no line or range"),
        ("links", {"min_words": 50}, "Widen the range"),
        ("links", {"min_words": 9, "max_words": 3}, "fewest words"),
        ("links", {"practice": 2}, "Choose a gold set"),
        ("links", {"suggestions": True, "people_per_item": 2}, "Lower the overlap"),
        ("links", {"size": 10**9}, "Sentences"),
        ("judgments", {"systems": 1}, "from 2 to"),
        ("errors", {"scheme": "none"}, "Scheme"),
    ],
)
def test_a_mistake_is_named_and_leaves_no_campaign(open_campaign, kind, values, cause):
    with pytest.raises(InputError, match=cause):
        open_campaign(kind, **values)
    assert not Campaign.objects.exists()


def test_outputs_of_different_test_sets_are_refused(open_campaign, make_outputs):
    outputs = make_outputs(["a"], ["b"], one=["c"]) + make_outputs(["d"], ["e"], two=["f"])
    with pytest.raises(InputError, match="different test sets"):
        open_campaign("judgments", outputs=outputs)


def test_a_person_without_the_role_cannot_be_added(open_campaign, member):
    with pytest.raises(InputError, match="role of annotator"):
        open_campaign("links", people=[member("judge").pk])
    assert not Campaign.objects.exists()


@pytest.mark.parametrize("kind", KINDS)
def test_each_kind_comes_with_guidelines(open_campaign, kind):
    assert "<li>" in guidelines_html(open_campaign(kind).guidelines)


def test_guidelines_stay_text():
    html = guidelines_html("# <b>\r\none\r\ntwo\r\n\r\n- <script>\r\n")
    assert html.replace(' dir="auto"', "").split() == [
        *("<h3>&lt;b&gt;</h3>", "<p>one", "two</p>"),
        *("<ul>", "<li>&lt;script&gt;</li>", "</ul>"),
    ]


def test_guidelines_are_markdown_that_loads_nothing_and_runs_nothing():
    html = guidelines_html(
        "**Read** [this](https://example.org) ![x](https://example.org/x) [y](javascript:y)"
    )
    assert "<strong>Read</strong>" in html and 'target="_blank"' in html
    assert "<img" not in html and 'href="javascript' not in html
