import re

import pytest
from playwright.sync_api import expect

from alignment.engine.formats.writing import format_links
from alignment.gold.models import GoldSet
from annotation.campaigns.models import Task
from tests.annotation.campaigns.people import CLEAN, Worker, row_of, tag
from tests.annotation.campaigns.screens import press, saved

AGREED = [0, 0, True]


@pytest.fixture
def adjudicator(owner):
    return lambda campaign: Worker(campaign, owner.memberships.get(), adjudicating=True)


@pytest.fixture
def annotators(open_campaign, worker):
    """Two people who have finished two items, and differ on the second."""
    campaign = open_campaign("links", size=2, people_per_item=2)
    first, second = worker(campaign), worker(campaign)
    first.finish_all(lambda task: {"links": [AGREED, [1, 1, True]]})
    second.finish_all(
        lambda task: {"links": [AGREED, *([[1, 1, False], [2, 2, True]] if row_of(task) else [[1, 1, True]])]}
    )
    return first, second


def test_only_disputed_cells_are_decided_and_the_originals_stay(annotators, adjudicator):
    judge = adjudicator(annotators[0].campaign)
    originals = [task.answer for task in Task.objects.all()]
    [task] = judge.hand()["tasks"]
    assert task["content"]["disputes"] == [
        {"cell": [1, 1], "votes": ["sure", "possible"]},
        {"cell": [2, 2], "votes": ["none", "sure"]},
    ]
    assert judge.save(task, {"links": [[1, 1, False]]}).status_code == 400
    judge.save(task, {"links": [[1, 1, False], [5, 5, True]], "dismissed": [[2, 2], [0, 0]]})
    assert [link[:3] for link in judge.load(task)["answer"]["links"]] == [AGREED, [1, 1, False]]
    assert [task.answer for task in Task.objects.counted()] == originals
    assert judge.draw() is None


def test_an_adjudication_reopens_when_an_original_changes(annotators, adjudicator):
    first, judge = annotators[0], adjudicator(annotators[0].campaign)
    [task] = judge.finish_all(lambda task: {"dismissed": [[1, 1], [2, 2]]})
    original = first.client.get(f"{first.api}/tasks/").json()["results"][1]
    first.save(original, original["answer"], flagged=True)
    assert judge.draw() is None
    first.save(original, {"links": [AGREED, [3, 3, True]]})
    assert [dispute["cell"] for dispute in judge.draw()["content"]["disputes"]] == [[1, 1], [2, 2], [3, 3]]
    assert judge.save(task, {}).json()["code"] == "conflict"


def disputed_task(person):
    return person.client.get(f"{person.api}/tasks/").json()["results"][1]


def frozen(judge, **values):
    """The links of each pair that a freeze takes."""
    reply = judge.client.post(f"{judge.api}/results/{judge.campaign.pk}/freeze/", {"split": False, **values})
    return list(format_links(GoldSet.objects.get(pk=reply.json()["gold_sets"][0]["id"]).gold.links))


@pytest.mark.parametrize("state", ["done", "open"])
@pytest.mark.parametrize("dealt_meanwhile", [False, True])
def test_an_adjudication_stands_again_after_a_click_and_its_undo(
    annotators, adjudicator, state, dealt_meanwhile
):
    person, judge = annotators[1], adjudicator(annotators[0].campaign)
    judge.finish_all(lambda task: {"links": [[1, 1, True]], "dismissed": [[2, 2]]})
    task = disputed_task(person)
    person.save(task, {"links": [*task["answer"]["links"], [3, 3, True]]}, state=state)
    assert frozen(judge) == ["0-0 1-1"]  # the pair whose adjudication lapsed is left out
    assert len(frozen(judge, doubtful=True)) == 2
    if dealt_meanwhile and (again := judge.draw()):
        judge.save(again, {"links": [[2, 2, True]]}, state="open")
    person.save(task, task["answer"])
    assert judge.draw() is None
    assert frozen(judge) == ["0-0 1-1", "0-0 1-1"]


def test_a_mark_of_no_translation_leaves_an_adjudication_standing(annotators, adjudicator):
    person, judge = annotators[1], adjudicator(annotators[0].campaign)
    judge.finish_all(lambda task: {"dismissed": [[1, 1], [2, 2]]})
    task = disputed_task(person)
    person.save(task, task["answer"] | {"null_source": [5]})
    assert judge.draw() is None


def test_a_later_dispute_is_dealt_undecided_beside_the_earlier_decisions(annotators, adjudicator):
    person, judge = annotators[0], adjudicator(annotators[0].campaign)
    judge.finish_all(lambda task: {"links": [[1, 1, False]], "dismissed": [[2, 2]]})
    task = disputed_task(person)
    person.save(task, {"links": []}, state="open")
    person.save(task, {"links": [[1, 1, True]]})  # without the link that all had agreed on
    again = judge.draw()
    assert (again["answer"]["links"], again["answer"]["dismissed"]) == ([[1, 1, False, "manual"]], [[2, 2]])
    assert judge.save(again, again["answer"]).status_code == 400


def test_a_tag_that_comes_into_dispute_is_no_longer_accepted(open_campaign, worker, adjudicator):
    campaign = open_campaign("errors", systems=1, size=1, people_per_item=2)
    first, second, judge = worker(campaign), worker(campaign), adjudicator(campaign)
    first.finish_all(lambda task: {"outputs": [{"tags": [tag(0, 1), tag(2, 3), tag(4, 5)]}]})
    [task] = second.finish_all(lambda task: {"outputs": [{"tags": [tag(0, 1)]}]})
    judge.finish_all(lambda task: {"outputs": [{"tags": [tag(0, 1), tag(2, 3)]}]})
    second.save(task, {"outputs": [{"tags": [tag(4, 5)]}]})
    assert sorted(own["start"] for own in judge.draw()["answer"]["outputs"][0]["tags"]) == [2, 4]


def test_a_skipped_dispute_returns_and_a_settled_one_is_no_longer_counted(annotators, adjudicator):
    judge = adjudicator(annotators[0].campaign)
    page = judge.campaign.get_absolute_url()
    judge.save(judge.draw(), {}, state="skipped")
    hand = judge.hand()
    assert (hand["tasks"], hand["left"]) == ([], 1)
    assert "Disputed items" in judge.client.get(page).text
    assert judge.finish_all(lambda task: {"dismissed": [[1, 1], [2, 2]]})
    assert "Disputed items" not in judge.client.get(page).text


def test_a_pair_that_two_flag_and_one_finishes_is_frozen_only_on_request(open_campaign, worker, adjudicator):
    campaign = open_campaign("links", size=2, people_per_item=3)
    for person in (worker(campaign), worker(campaign)):
        person.save(person.draw(), {}, state="skipped", flagged=True)
    worker(campaign).finish_all(lambda task: {"links": [[row_of(task), 0, True]]})
    judge = adjudicator(campaign)
    assert (frozen(judge), frozen(judge, doubtful=True)) == (["1-0"], ["0-0", "1-0"])
    form = judge.client.get(f"{campaign.get_absolute_url()}results/freeze/").text
    assert "1 flagged, 0 with a lapsed adjudication, 0 disputed and 2 short of answers" in form


def test_an_adjudication_settles_only_the_flags_that_it_was_shown(annotators, adjudicator):
    person, judge = annotators[0], adjudicator(annotators[0].campaign)
    task = disputed_task(person)
    person.save(task, task["answer"], flagged=True, comment="Odd")
    [ruled] = judge.finish_all(lambda task: {"dismissed": [[1, 1], [2, 2]]})
    assert [flag["comment"] for flag in ruled["content"]["flags"]] == ["Odd"]
    assert len(frozen(judge)) == 2
    person.save(task, task["answer"])
    person.save(task, task["answer"], flagged=True)
    assert len(frozen(judge)) == 1


def test_disputes_that_are_skipped_or_arise_later_reach_the_screen(annotators, visit, owner):
    campaign = annotators[0].campaign
    task = disputed_task(annotators[0])
    annotators[0].save(task, task["answer"], flagged=True, comment="A free translation")
    page = visit(owner, campaign.get_absolute_url())
    page.get_by_role("link", name="Adjudicate").click()
    expect(page.locator(".disputes")).to_contain_text("flagged this pair: A free translation")
    page.get_by_role("button", name="Skip").click()
    expect(page.locator(".disputes")).to_have_count(0)
    saved(page)
    page.reload()
    expect(page.locator(".disputes tbody tr")).to_have_count(2)
    press(page, "p x Enter")
    expect(page.locator("#stage")).to_contain_text("No disputed item")
    saved(page)
    page.goto(campaign.get_absolute_url())
    expect(page.get_by_text("Disputed items")).to_have_count(0)

    annotators[0].save(task, {"links": [[1, 1, True]]})
    page.reload()
    page.get_by_role("link", name="Adjudicate").click()
    rows = page.locator(".disputes tbody tr")
    expect(rows).to_have_count(3)
    expect(rows.locator("[aria-pressed=true]")).to_have_text([re.compile("Possible"), re.compile("No link")])
    expect(rows.first.locator("[aria-pressed=true]")).to_have_count(0)


def test_an_adjudication_lapses_when_the_dispute_ends(annotators, adjudicator):
    judge = adjudicator(annotators[0].campaign)
    [task] = judge.finish_all(lambda task: {"dismissed": [[1, 1], [2, 2]]})
    for person in annotators:
        person.save(person.client.get(f"{person.api}/tasks/").json()["results"][1], state="skipped")
    assert judge.draw() is None
    assert judge.save(judge.load(task), {}).json()["code"] == "undisputed"


def test_an_item_has_one_adjudication(annotators, adjudicator, member):
    campaign = annotators[0].campaign
    first, second = adjudicator(campaign), Worker(campaign, member("researcher"), adjudicating=True)
    task = first.draw()
    assert second.draw() is None
    first.save(task, {}, state="skipped")
    assert second.draw()
    assert first.save(task, {}, state="open").json()["code"] == "taken"


def test_adjudicating_tags_starts_from_the_common_ones(open_campaign, worker, adjudicator):
    campaign = open_campaign("errors", systems=1, size=1, people_per_item=2)
    first, second = worker(campaign), worker(campaign)
    first.finish_all(lambda task: {"outputs": [{"tags": [tag(0, 1), tag(2, 3)]}]})
    assert adjudicator(campaign).draw() is None
    second.finish_all(lambda task: {"outputs": [{"tags": [tag(0, 1)]}]})
    task = adjudicator(campaign).draw()
    assert task["answer"]["outputs"][0]["tags"] == [tag(0, 1) | {"origin": "manual"}]
    assert task["content"]["suggestions"][0][1] == tag(2, 3) | {"by": first.membership.person.name}
    assert adjudicator(campaign).save(task, {"outputs": [CLEAN]}).status_code == 200
