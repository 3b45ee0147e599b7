"""How much each person did, how they fared on hidden checks, and how far they agree with themselves."""

from collections import Counter
from collections.abc import Iterable
from typing import Any, NamedTuple

from annotation.campaigns.models import Kind, Purpose, Task
from annotation.campaigns.progress import task_figures
from annotation.engine.merging import dice
from annotation.engine.schemes import Tag
from annotation.engine.tagging import marked_words
from annotation.results.work import Work


class Person(NamedTuple):
    id: int
    name: str
    left_out: bool
    finished: int
    skipped: int
    checks: int
    checks_passed: int
    check_accuracy: float | None
    repeats: int
    consistency: float | None  # Dice overlap of their first and repeated answers, in percent


def people(work: Work) -> list[Person]:
    repeats, common, total = _repeats(work)
    rows = []
    for pk, own in task_figures(work.campaign, "done", "skipped", "checks", "checks_passed").items():
        accuracy = 100 * own["checks_passed"] / own["checks"] if own["checks"] else None
        again = repeats[pk], dice(common[pk], total[pk])
        if pk in work.people and (any(own.values()) or pk in work.without):
            counts = own["done"], own["skipped"], own["checks"], own["checks_passed"]
            rows.append(Person(pk, work.people[pk], pk in work.without, *counts, accuracy, *again))
    return rows


def _repeats(work: Work) -> tuple[Counter[int], Counter[int], Counter[int]]:
    """For each person: their repeats, the marks that both answers share, and the marks in the two."""
    ids = Task.objects.filter(participant__campaign=work.campaign, purpose=Purpose.REPEAT).values("pk")
    again = Task.objects.filter(pk__in=ids)  # an index alone gives the ids, so no other task is read
    purposes = Purpose.REGULAR, Purpose.REPEAT
    tasks = Task.objects.filter(item__in=again.values("item"), state=Task.State.DONE, purpose__in=purposes)
    repeats: Counter[int] = Counter()
    common, total = repeats.copy(), repeats.copy()
    firsts = {}
    for person, item, purpose, answer in tasks.values_list("participant", "item", "purpose", "answer"):
        marks = set(_marks(work.campaign.kind, answer))
        if purpose == Purpose.REGULAR:
            firsts[person, item] = marks
        elif (first := firsts.get((person, item))) is not None:
            repeats[person] += 1
            common[person] += len(first & marks)
            total[person] += len(first) + len(marks)
    return repeats, common, total


def _marks(kind: str, answer: dict[str, Any]) -> Iterable[object]:
    """The verdict, the linked cells, or the tagged words with their main category."""
    if kind == Kind.JUDGMENTS:
        return [answer["verdict"]]
    if kind == Kind.LINKS:
        return [(link[0], link[1]) for link in answer["links"]]
    return [
        (place, mark)
        for place, output in enumerate(answer["outputs"])
        for mark in marked_words(map(Tag.from_record, output["tags"]))[1] or ["no errors"]
    ]
