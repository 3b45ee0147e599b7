import pytest

from annotation.campaigns.models import Task
from tests.annotation.campaigns.people import CLEAN, Worker, row_of, tag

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
