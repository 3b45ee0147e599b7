"""How much each person did, how they fared on hidden checks, and how far they agree with themselves."""

from collections import defaultdict
from dataclasses import dataclass, field
from statistics import fmean
from typing import NamedTuple

from annotation.campaigns.collected import Work
from annotation.campaigns.models import Purpose, Task
from annotation.campaigns.progress import task_figures
from annotation.engine.merging import dice
from annotation.kinds.table import kind_of


class PersonFigures(NamedTuple):
    id: int
    name: str
    left_out: bool
    stopped: bool  # after failed checks
    finished: int
    skipped: int
    checks: int
    checks_passed: int
    check_accuracy: float | None
    repeats: int
    consistency: float | None  # Dice overlap of their first and repeated answers, in percent
    score_difference: float | None  # the mean distance between their first and repeated scores


@dataclass
class _Repeats:
    """One person's repeated answers, compared with their first ones."""

    count: int = 0
    common: int = 0  # marks that both answers share
    total: int = 0  # marks in the two
    differences: list[float] = field(default_factory=list)  # between their two scores of an output


def people(work: Work) -> list[PersonFigures]:
    repeats, rows = _repeats(work), []
    for pk, own in task_figures(work.campaign, "done", "skipped", "checks", "checks_passed").items():
        if pk in work.people and (any(own.values()) or pk in work.without):
            again = repeats[pk]
            person = PersonFigures(
                id=pk,
                name=work.people[pk],
                left_out=pk in work.without,
                stopped=pk in work.stopped,
                finished=own["done"],
                skipped=own["skipped"],
                checks=own["checks"],
                checks_passed=own["checks_passed"],
                check_accuracy=100 * own["checks_passed"] / own["checks"] if own["checks"] else None,
                repeats=again.count,
                consistency=dice(again.common, again.total),
                score_difference=fmean(again.differences) if again.differences else None,
            )
            rows.append(person)
    return rows


def _repeats(work: Work) -> defaultdict[int, _Repeats]:
    """By participant."""
    ids = Task.objects.filter(participant__campaign=work.campaign, purpose=Purpose.REPEAT).values("pk")
    again = Task.objects.filter(pk__in=ids)  # an index alone gives the ids, so no other task is read
    purposes = Purpose.REGULAR, Purpose.REPEAT
    tasks = Task.objects.filter(item__in=again.values("item"), state=Task.State.DONE, purpose__in=purposes)
    tasks = tasks.filter(item__purpose=Purpose.REGULAR)
    report, repeats, firsts = kind_of(work.campaign).report, defaultdict[int, _Repeats](_Repeats), {}
    for person, item, purpose, answer in tasks.values_list("participant", "item", "purpose", "answer"):
        if purpose == Purpose.REGULAR:
            firsts[person, item] = answer
        elif (first := firsts.get((person, item))) is not None:
            own, before, after = repeats[person], set(report.marks(first)), set(report.marks(answer))
            own.count += 1
            own.common += len(before & after)
            own.total += len(before) + len(after)
            scores = zip(report.scores(first), report.scores(answer), strict=True)
            own.differences += [abs(one - other) for one, other in scores]
    return repeats
