"""How far a campaign and its people are, for researchers."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

from django.db.models import Avg, Count, OuterRef, Q, QuerySet, Subquery, Sum
from django.db.models.functions import Greatest
from django.http import QueryDict

from annotation.campaigns.completion import completion_code
from annotation.campaigns.models import Campaign, Item, Purpose, Task

OWN_TASKS = Task.objects.filter(participant=OuterRef("pk")).order_by()  # within a query of participants


def latest_touch(tasks: QuerySet[Task]) -> Subquery:
    """When any of these OWN_TASKS last changed. The index finds that without reading the others."""
    return Subquery(tasks.order_by("-touched").values("touched")[:1])


COUNTED = Q(tasks__state=Task.State.DONE, tasks__purpose=Purpose.REGULAR)
CHECKS = Q(tasks__state=Task.State.DONE, tasks__purpose=Purpose.CHECK, tasks__passed__isnull=False)
FIGURES = {  # of a participant. The index `task_figures` holds all that they read
    "done": Count("tasks", filter=COUNTED),
    "mean_seconds": Avg("tasks__seconds", filter=COUNTED & Q(tasks__seconds__gt=0)),
    "skipped": Count("tasks", filter=Q(tasks__state=Task.State.SKIPPED)),
    "flags": Count("tasks", filter=Q(tasks__flagged=True)),
    "checks": Count("tasks", filter=CHECKS),
    "checks_passed": Count("tasks", filter=CHECKS & Q(tasks__passed=True)),
}
TASK_FILTERS = {
    "flagged": Q(flagged=True),
    "commented": ~Q(comment=""),
    "skipped": Q(state=Task.State.SKIPPED),
    "unfinished": Q(state__in=(Task.State.OPEN, Task.State.ABANDONED)),
    "failed": Q(passed=False),
}


def tasks_in(campaign: Campaign) -> QuerySet[Task]:
    return Task.objects.filter(participant__campaign=campaign).select_related("item__campaign", "participant")


def find_tasks(campaign: Campaign, query: QueryDict) -> QuerySet[Task, int]:
    """The ids of the tasks that fit a query's `show`, `participant` and `line` (from 1)."""
    tasks = (
        tasks_in(campaign).filter(TASK_FILTERS.get(query.get("show", ""), Q())).values_list("pk", flat=True)
    )
    participant, line = (query.get(name, "")[:9] for name in ("participant", "line"))
    tasks = tasks.filter(participant=int(participant)) if participant.isdecimal() else tasks
    return tasks.filter(item__line=int(line) - 1) if line.isdecimal() else tasks


def tasks_with(ids: Iterable[int]) -> QuerySet[Task]:
    """One page of `find_tasks`."""
    return Task.objects.filter(pk__in=list(ids)).select_related("item__campaign", "participant")


def completions(campaigns: Sequence[Campaign]) -> list[dict[str, int]]:
    """The answers that each wants, and how many of them are in. An item's surplus answers are not counted."""
    live = [campaign for campaign in campaigns if not campaign.imported]
    items = Item.objects.filter(campaign__in=live).order_by().values_list("campaign")
    wanted, lacking = Counter[int](), Counter[int]()
    for pk, places, vacant in items.annotate(places=Sum("wanted"), vacant=Sum(Greatest("vacancies", 0))):
        wanted[pk], lacking[pk] = places, vacant
    held = Task.objects.filter(participant__campaign__in=live, state=Task.State.OPEN, purpose=Purpose.REGULAR)
    by_item = held.order_by().values_list("participant__campaign", "item", "item__vacancies")
    for pk, _, vacancies, holders in by_item.annotate(Count("id")):
        lacking[pk] += max(0, holders + min(0, vacancies))
    wanted.update({own.pk: own.record.answers for own in campaigns if own.imported})
    return [{"wanted": wanted[own.pk], "done": wanted[own.pk] - lacking[own.pk]} for own in campaigns]


def task_figures(campaign: Campaign, *names: str) -> dict[int, dict[str, Any]]:
    """These FIGURES for each participant, by id."""
    rows = (
        campaign.participants.order_by("pk")
        .values_list("pk")
        .annotate(**{name: FIGURES[name] for name in names})
    )
    return {pk: dict(zip(names, values, strict=True)) for pk, *values in rows}


def people(campaign: Campaign) -> list[dict[str, Any]]:
    """A row for each person who was added or has begun."""
    last_change = latest_touch(OWN_TASKS.filter(revision__gt=0))
    participants = list(campaign.participants.select_related("user").annotate(last_change=last_change))
    figures = task_figures(campaign, *FIGURES)
    return [
        {
            "participant": person.pk,
            "name": person.name,
            "status": person.status,
            "status_label": person.get_status_display(),
            "hired": person.hired,
            "completion_code": completion_code(person) if person.completed else None,
            **figures[person.pk],
            "last_change": person.last_change,
        }
        for person in participants
        if person.active or person.last_change
    ]
