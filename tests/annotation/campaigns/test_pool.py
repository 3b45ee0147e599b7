from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import timedelta
from itertools import accumulate, chain

from django.db import connection
from django.utils import timezone

from annotation.campaigns.models import Task
from annotation.campaigns.progress import completions
from annotation.work.pool import release
from tests.annotation.campaigns.people import CLEAN, row_of, tag


def wait_an_hour():
    Task.objects.update(touched=timezone.now() - timedelta(hours=1))


def prefer(word):
    """A judge who likes the longer output, and of two equally long the one that starts with `word`."""

    def answer(task):
        left, right = (
            (len(side["tokens"]), side["tokens"][0] == word) for side in task["content"]["outputs"]
        )
        return {"verdict": "left" if left > right else "right"}

    return answer


def test_drawing_again_takes_nothing_more(open_campaign, worker):
    person = worker(open_campaign("links"))
    hand = person.hand()
    assert [row_of(task) for task in hand["tasks"]] == [0, 1]
    assert person.hand() == hand


def test_each_item_goes_to_as_many_different_people_as_it_wants(open_campaign, worker):
    campaign = open_campaign("links", size=6, people_per_item=2, overlap=50)
    people = [worker(campaign) for _ in range(3)]
    for person in people * 6:
        if task := person.draw():
            person.save(task)
    for item in campaign.items.all():
        assert (
            len({task.participant_id for task in item.tasks.counted()}) == item.tasks.count() == item.wanted
        )


def test_people_who_draw_at_once_never_share_an_item(transactional_db, open_campaign, worker):
    campaign = open_campaign("links", size=12)

    def work(person):
        with closing(connection):
            return [row_of(task) for task in person.finish_all()]

    with ThreadPoolExecutor(4) as threads:
        dealt = list(threads.map(work, [worker(campaign) for _ in range(4)]))
    assert sorted(chain(*dealt)) == list(range(12))


def test_the_last_item_is_not_held_in_reserve(open_campaign, worker):
    campaign = open_campaign("links", size=2)
    first, second = worker(campaign), worker(campaign)
    assert len(first.hand()["tasks"]) == 1
    assert row_of(second.draw()) == 1


def test_an_abandoned_item_returns_to_the_pool_and_its_work_survives(open_campaign, worker):
    campaign = open_campaign("links", size=1)
    first, second = worker(campaign), worker(campaign)
    task = first.draw()
    first.save(task, state="open")
    assert second.draw() is None
    wait_an_hour()
    assert len(second.finish_all()) == 1
    assert len(first.load(task)["answer"]["links"]) == 2
    assert first.save(task).status_code == 200


def test_whoever_returns_first_goes_on_with_what_they_abandoned(open_campaign, worker):
    campaign = open_campaign("links", size=9)
    first, second = worker(campaign), worker(campaign)
    second.draw()
    task = first.draw()
    first.save(task, state="open")
    wait_an_hour()
    second.draw()
    assert Task.objects.get(pk=task["id"]).state == "abandoned"
    assert (first.draw()["id"], len(first.draw()["answer"]["links"])) == (task["id"], 2)


def test_a_skipped_item_goes_to_others_only(open_campaign, worker):
    campaign = open_campaign("judgments", size=1)
    first, second = worker(campaign), worker(campaign)
    first.save(first.draw(), {}, state="skipped")
    assert first.draw() is None
    assert second.finish_all()
    assert Task.objects.counted().count() == 1


def test_sides_are_balanced_and_recorded_but_do_not_alternate(open_campaign, worker):
    dealt = worker(open_campaign("judgments", size=60)).finish_all(prefer("good"))
    swapped = [task["content"]["outputs"][0]["tokens"][0] == "bad" for task in dealt]
    assert [task.rearranged for task in Task.objects.all()] == swapped
    assert sum(swapped) == 30
    assert max(map(abs, accumulate(1 if side else -1 for side in swapped))) <= 2
    assert len(set(swapped[::2])) == 2
    assert {task.answer["verdict"] for task in Task.objects.all()} == {"first"}


def test_practice_comes_first_and_checks_and_repeats_hide_among_the_items(open_campaign, worker):
    person = worker(open_campaign("judgments", size=20, practice=2, checks=20, repeats=10))
    left = []
    while (hand := person.hand())["tasks"]:
        left.append(hand["left"])
        person.save(hand["tasks"][0], prefer("good")(hand["tasks"][0]))
    purposes = list(Task.objects.values_list("purpose", flat=True))
    assert purposes[:2] == ["practice"] * 2
    assert [purposes.count(name) for name in ("regular", "check", "repeat")] == [20, 4, 2]
    assert left == list(range(28, 0, -1))
    assert list(Task.objects.exclude(passed=None).values_list("passed", flat=True)) == [True] * 6
    assert Task.objects.counted().count() == 20


def test_practice_on_links_says_what_was_wrong_and_keeps_the_first_grade(open_campaign, worker, gold):
    person = worker(open_campaign("links", practice=1, gold=gold.pk))
    task = person.draw()
    assert task["practice"] and task["feedback"] is None
    feedback = person.save(task, {"links": [[0, 0, True], [1, 0, True]]}).json()["feedback"]
    assert [note.partition(":")[0] for note in feedback["notes"]] == [
        "Missed",
        "Missed",
        "Should have no link",
    ]
    assert person.save(task, {"links": [[n, n, True] for n in range(3)]}).json()["feedback"]["passed"]
    assert Task.objects.get(pk=task["id"]).passed is False


def test_a_check_on_error_tags_is_passed_only_by_finding_the_planted_word(open_campaign, worker):
    campaign = open_campaign("errors", size=2, people_per_item=4, practice=3, checks=50)

    def tagging(tags_for):
        return lambda task: {
            "outputs": [{"tags": tags_for(len(output["tokens"]))} for output in task["content"]["outputs"]]
        }

    def reading(task):
        stored = Task.objects.get(pk=task["id"])
        return {"outputs": stored.as_seen(stored.item.expected["outputs"])} if stored.item.expected else None

    ways = {
        "no errors": lambda task: {"outputs": [CLEAN] * 2},
        "whole outputs": tagging(lambda words: [tag(0, words), tag(0, 8, "Missing words", "reference")]),
        "word by word": tagging(lambda words: [tag(word, word + 1) for word in range(words)]),
        "reading": reading,
    }
    for way, answer in ways.items():
        tasks = Task.objects.filter(pk__in=[task["id"] for task in worker(campaign).finish_all(answer)])
        grades = set(tasks.exclude(passed=None).values_list("purpose", "passed"))
        assert grades == {("practice", way == "reading"), ("check", way == "reading")}, way


def test_nothing_is_left_when_too_few_items_were_finished_to_repeat(open_campaign, worker):
    person = worker(open_campaign("judgments", size=6, repeats=50))
    person.save(person.draw())
    while task := person.draw():
        person.save(task, {"verdict": None}, "skipped")
    assert person.hand()["left"] == 0


def test_progress_counts_no_held_item_and_no_surplus_answer(open_campaign, worker):
    campaign = open_campaign("judgments", size=4)
    late, other = worker(campaign), worker(campaign)
    task = late.draw()
    release(Task.objects.all())
    other.save(other.draw())
    late.save(task)
    assert other.draw() and Task.objects.counted().count() == 2
    assert completions([campaign]) == [{"wanted": 4, "done": 1}]
