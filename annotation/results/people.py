"""How much each person did, how they fared on hidden checks, and how far they agree with themselves."""

from collections import Counter
from typing import NamedTuple

from annotation.campaigns.collected import Work
from annotation.campaigns.models import Purpose, Task
from annotation.campaigns.progress import task_figures
from annotation.engine.merging import dice
from annotation.kinds.table import kind_of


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
    tasks = tasks.filter(item__purpose=Purpose.REGULAR)
    repeats: Counter[int] = Counter()
    common, total = repeats.copy(), repeats.copy()
    firsts = {}
    for person, item, purpose, answer in tasks.values_list("participant", "item", "purpose", "answer"):
        marks = set(kind_of(work.campaign).report.marks(answer))
        if purpose == Purpose.REGULAR:
            firsts[person, item] = marks
        elif (first := firsts.get((person, item))) is not None:
            repeats[person] += 1
            common[person] += len(first & marks)
            total[person] += len(first) + len(marks)
    return repeats, common, total
