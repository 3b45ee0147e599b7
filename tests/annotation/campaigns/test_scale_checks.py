"""A scale is checked by damaged copies of a judge's own items."""

import pytest

from annotation.campaigns.collected import Work
from annotation.campaigns.models import Task
from annotation.campaigns.progress import people
from annotation.kinds.errors.readings import readings
from tests.annotation.campaigns.people import numbered_pairs, row_of

REFERENCES = numbered_pairs(60)[1]


def reading(task):
    """Scores as somebody would who knows the right translation."""
    right = REFERENCES[row_of(task)].split()
    return {
        "outputs": [{"score": 80 if own["tokens"][1:] == right else 30} for own in task["content"]["outputs"]]
    }


def unread(task):
    return {"outputs": [{"score": 70} for _ in task["content"]["outputs"]]}


@pytest.mark.parametrize("scheme", ["da", "esa"])
def test_a_reader_passes_and_a_constant_score_fails(open_campaign, worker, scheme):
    campaign = open_campaign("errors", scheme=scheme, size=20, checks=25, people_per_item=2)
    for answer in (reading, unread):
        person = worker(campaign)
        assert person.hand()["left"] == len(person.finish_all(answer)) == 25
    assert [(row["done"], row["checks"], row["checks_passed"]) for row in people(campaign)] == [
        (20, 5, 5),
        (20, 5, 0),
    ]
    assert {own.score for own in readings(Work(campaign))} == {70, 80}


def test_a_copy_looks_like_its_original_and_comes_on_either_side_of_it(open_documents, worker):
    campaign = open_documents("errors", scheme="da", size=60, checks=50)
    dealt = {task["id"]: task for task in worker(campaign).finish_all(reading)}
    first = set()
    for check in Task.objects.filter(purpose="check"):
        original = Task.objects.get(item=check.item.original)
        copy, intact = dealt[check.pk], dealt[original.pk]
        assert copy.keys() == intact.keys()
        assert copy["document"] != intact["document"]
        assert sum(task["document"] == copy["document"] for task in dealt.values()) == 3
        pairs = list(zip(check.item.outputs, original.item.outputs, strict=True))
        assert sum(one != other for one, other in pairs) == 1
        assert all(
            (len(one), one.words[0], one.words[-1]) == (len(other), other.words[0], other.words[-1])
            for one, other in pairs
        )
        first.add(check.pk < original.pk)
    assert first == {True, False}
    assert Task.objects.counted().count() == 60


def test_the_grade_follows_a_change_of_the_original(open_campaign, worker):
    person = worker(open_campaign("errors", 1, scheme="da", size=10, checks=10))
    person.finish_all(reading)
    check = Task.objects.get(purpose="check")
    for score, passed in ((20, False), (0, None), (31, True)):
        original = person.load({"id": check.item.original.tasks.get().pk})
        person.save(original, {"outputs": [{"score": score}]})
        assert Task.objects.get(pk=check.pk).passed is passed


def test_checks_come_on_top_of_a_quota_and_are_graded_within_it(open_campaign, worker):
    campaign = open_campaign("errors", scheme="da", size=60, checks=50, quota=6, stop_after=2)
    for _ in range(4):
        worker(campaign).finish_all(reading)
    assert {(row["done"], row["checks_passed"], row["status"]) for row in people(campaign)} == {
        (6, 3, "working")
    }
    worker(campaign).finish_all(unread)
    assert people(campaign)[-1]["status"] == "stopped"
