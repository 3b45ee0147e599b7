"""Flags and comments in the researcher's queue, and the lists of inconsistent and doubted links."""

import json

import pytest

from annotation.campaigns.models import Task
from tests.annotation.campaigns.correcting import Reviewer
from tests.annotation.campaigns.people import KINDS, row_of


@pytest.fixture
def reviewer(member):
    return lambda campaign: Reviewer(campaign, member("researcher"))


@pytest.mark.parametrize("kind", KINDS)
def test_an_excluded_item_is_neither_dealt_nor_counted_until_it_is_put_back(
    open_campaign, worker, reviewer, kind
):
    campaign = open_campaign(kind, size=2, people_per_item=2)
    person, other, lead = worker(campaign), worker(campaign), reviewer(campaign)
    first = person.draw()
    person.save(first, flagged=True, comment="<b>Garbled</b>")
    person.finish_all()
    other.draw()
    site, figures = f"/projects/{campaign.project_id}", lead.results()
    assert "&lt;b&gt;Garbled" in lead.client.get(f"{site}/campaigns/{campaign.pk}/queue/").text
    lead.decide("exclude", status=400)
    lead.decide("exclude", note="Not a sentence")
    assert "Not a sentence" in lead.client.get(f"{site}/items/{lead.item().pk}/").text
    assert (lead.queue(), lead.queue("excluded")[0]["excluded"]) == ([], "Not a sentence")
    assert lead.results() | {"people": None} != figures | {"people": None}
    assert [row_of(task) for task in other.hand()["tasks"]] == [1]
    assert "taken this item out" in person.load(first)["notices"][0]
    lines = lead.client.get(f"{lead.api}/results/{campaign.pk}/files/all.jsonl/").text.splitlines()
    assert {(own["counted"], own["excluded"]) for own in map(json.loads, lines) if own["line"] == 1} == {
        (False, "Not a sentence")
    }
    lead.decide("include")
    assert (lead.results(), len(lead.queue())) == (figures, 1)
    assert sorted(map(row_of, other.finish_all())) == [0, 1]


def test_dismissing_settles_a_flag_for_freeze_but_no_remark_that_is_unread(open_campaign, worker, reviewer):
    campaign = open_campaign("links", size=1)
    person, lead = worker(campaign), reviewer(campaign)
    task = person.draw()
    person.save(task, flagged=True)
    seen = lead.queue()[0]["seen"]
    person.save(task, {"links": [[0, 0, True]], "unrelated": True}, flagged=True)
    lead.freeze(400)
    lead.decide("dismiss", status=400, seen=seen)
    lead.decide("dismiss", seen=lead.queue()[0]["seen"], note="A free translation")
    person.save(task, {"links": [[1, 1, True]], "unrelated": True}, flagged=True)
    assert (lead.queue(), lead.freeze()["gold_sets"][0]["pairs"]) == ([], 1)
    person.save(task, comment="But see word 3")
    assert len(lead.queue()) == 1
    person.save(task)
    assert not lead.queue()


def test_people_get_an_item_back_with_the_researchers_note(open_campaign, worker, reviewer):
    campaign = open_campaign("judgments", size=1)
    person, lead = worker(campaign), reviewer(campaign)
    lead.decide("ask", status=400)
    person.finish_all()
    lead.decide("ask", note="Mind the negation.")
    assert [task["notices"][0].endswith("Mind the negation.") for task in person.finish_all()] == [True]
    assert not lead.queue("again")


def test_a_faulty_check_can_be_excluded_and_then_counts_against_nobody(open_campaign, worker, reviewer, gold):
    campaign = open_campaign("links", size=4, checks=50, gold=gold.pk)
    person, lead = worker(campaign), reviewer(campaign)
    person.finish_all()
    check = Task.objects.filter(purpose="check").first().item
    edit = {"side": "source", "start": 0, "end": 1, "words": "un o", "text_version": 0}
    assert "gold set" in lead.post(f"items/{check.pk}/correct", 400, **edit)["detail"]
    for action, checks in (("exclude", 1), ("include", 2)):
        lead.post(f"items/{check.pk}/decide", action=action, note="Wrong gold")
        assert lead.results()["people"][0]["checks"] == checks


def test_both_consistency_lists_find_the_one_slip_until_it_is_mended(
    open_campaign, worker, reviewer, run_jobs
):
    campaign = open_campaign("links", size=30)
    person, lead = worker(campaign), reviewer(campaign)
    right = [[0, 0], [1, 2], [2, 1], *([word, word] for word in range(3, 8))]
    slip = [[0, 0], [1, 2], [2, 1], [3, 6], *([word, word] for word in range(4, 8))]
    tasks = person.finish_all(
        lambda task: {"links": [[*cell, True] for cell in (right, slip)[row_of(task) == 7]]}
    )
    review, site = f"reviews/{campaign.pk}", f"/projects/{campaign.project_id}"
    lead.post(f"{review}/doubts", 202)
    run_jobs()

    def listed(name):
        return lead.client.get(f"{lead.api}/{review}/{name}/").json()["results"]

    words = [tasks[7]["content"][side]["tokens"][3] for side in ("source", "target")]
    first = listed("consistency")[0]
    assert [first["source"], first["target"]] == words
    assert first["apart"]["pairs"] == [{"item": lead.item(8).pk, "line": 8}]
    assert (listed("doubts")[0]["line"], listed("doubts")[0]["cell"]) == (8, [3, 6])
    for page in ("consistency", "consistency/doubts"):
        assert (
            f"/items/{lead.item(8).pk}/?word="
            in lead.client.get(f"{site}/campaigns/{campaign.pk}/{page}/").text
        )
    person.save(person.load(tasks[7]), {"links": [[*cell, True] for cell in right]})
    assert all(own["cell"] != [3, 6] for own in listed("doubts"))
    assert words not in [[own["source"], own["target"]] for own in listed("consistency")]
