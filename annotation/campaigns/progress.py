"""How far a campaign and its people are, for researchers."""

from typing import Any

from django.db.models import Avg, Count, IntegerField, Max, OuterRef, Q, QuerySet, Subquery, Sum
from django.db.models.functions import Coalesce, Least

from annotation.models import Campaign, Purpose, Task

DONE = Q(state=Task.State.DONE)
COUNTED = DONE & Q(purpose=Purpose.REGULAR)
TASK_FILTERS = {
    "flagged": Q(flagged=True),
    "commented": ~Q(comment=""),
    "skipped": Q(state=Task.State.SKIPPED),
    "unfinished": Q(state__in=(Task.State.OPEN, Task.State.ABANDONED)),
    "failed": Q(passed=False),
}


def tasks_in(campaign: Campaign) -> QuerySet[Task]:
    return Task.objects.filter(participant__campaign=campaign).select_related("item__campaign", "participant")


def find_tasks(tasks: QuerySet[Task], query: Any) -> QuerySet[Task]:
    """Narrow tasks by the query's `show`, `person` and `line` (from 1). Other values are ignored."""
    tasks = tasks.filter(TASK_FILTERS.get(query.get("show"), Q()))
    person, line = (query.get(name, "")[:9] for name in ("person", "line"))
    tasks = tasks.filter(participant=int(person)) if person.isdecimal() else tasks
    return tasks.filter(item__line=int(line) - 1) if line.isdecimal() else tasks


def completion(campaign: Campaign) -> dict[str, int]:
    """The answers that are wanted, and how many of them are in. An item's surplus answers are not counted."""
    if campaign.imported:
        return dict.fromkeys(("wanted", "done"), tasks_in(campaign).filter(COUNTED).count())
    answers = (
        Task.objects.filter(COUNTED, item=OuterRef("pk")).order_by().values("item").annotate(n=Count("id"))
    )
    done = Least(Coalesce(Subquery(answers.values("n")), 0), "wanted", output_field=IntegerField())
    sums = campaign.items.aggregate(places=Sum("wanted", default=0), done=Sum(done, default=0))
    return {"wanted": sums["places"], "done": sums["done"]}


def people(campaign: Campaign) -> list[dict[str, Any]]:
    """A row for each person who was added or has begun."""
    checks = DONE & Q(purpose=Purpose.CHECK)
    figures = {
        "done": Count("id", filter=COUNTED),
        "mean_seconds": Avg("seconds", filter=COUNTED & Q(seconds__gt=0)),
        "skipped": Count("id", filter=TASK_FILTERS["skipped"]),
        "flags": Count("id", filter=TASK_FILTERS["flagged"]),
        "checks": Count("id", filter=checks),
        "checks_passed": Count("id", filter=checks & Q(passed=True)),
        "last_change": Max("touched", filter=Q(revision__gt=0)),
    }
    rows = {
        row["participant"]: row
        for row in tasks_in(campaign).order_by().values("participant").annotate(**figures)
    }
    unbegun = {name: 0 if isinstance(figure, Count) else None for name, figure in figures.items()}
    return [
        {"participant": person.pk, "name": person.name, **rows.get(person.pk, unbegun)}
        for person in campaign.participants.all()
        if person.active or person.pk in rows
    ]
