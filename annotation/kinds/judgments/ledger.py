"""A campaign's judgment tasks as one array, of which a change fetches only what is new."""

import numpy as np
from django.core.cache import caches
from django.db.models import Case, IntegerField, QuerySet, When
from django.db.models.fields.json import KeyTextTransform
from django.db.models.functions import Cast, Coalesce

from annotation.campaigns.collected import Changes, Work
from annotation.campaigns.models import Purpose, Task
from annotation.engine.judgments import FIRST, SECOND, VERDICTS
from workbench.core.compute.arrays import Array


def _system(place: int) -> Coalesce:
    """The number of one of the item's systems. Practice and check items have none, and give 0."""
    return Coalesce(Cast(KeyTextTransform(str(place), "item__systems"), IntegerField()), 0)


UNUSED, REGULAR, REPEAT = range(3)
FINISHED = {"state": Task.State.DONE, "item__purpose": Purpose.REGULAR}
COLUMNS = {
    **{name: name for name in ("pk", "revision", "participant", "item")},
    "line": "item__line",
    "first": _system(0),
    "second": _system(1),
    "verdict": Case(
        *(When(answer__verdict=word, then=verdict) for word, verdict in VERDICTS.items()), default=0
    ),
    "left": Case(When(order__0=0, then=FIRST), When(order__0=1, then=SECOND), default=0),
    "use": Case(
        When(**FINISHED, purpose=Purpose.REGULAR, then=REGULAR),
        When(**FINISHED, purpose=Purpose.REPEAT, then=REPEAT),
        default=UNUSED,
    ),
}
ROW = np.dtype([(name, np.int64) for name in COLUMNS])


def task_rows(work: Work) -> Array:
    """A ROW for each of everybody's tasks, in no order.

    Times only say where to look for changes. The counts say whether all were found, whatever the clock did.
    """
    key, now = "ledger:{}:{}:{}".format(*work.history, work.campaign.decisions), work.changes
    tasks = Task.objects.filter(participant__campaign=work.campaign)
    # `touched` is the time of the latest change before the rows were read.
    rows, touched = caches["figures"].get(key, (np.empty(0, ROW), None))
    if not _lack(rows, now):
        return rows
    if touched:
        changed = _fetch(tasks.filter(touched__gte=touched))
        rows = np.concatenate([rows.compress(~np.isin(rows["pk"], changed["pk"])), changed])
    if _lack(rows, now):
        rows = _fetch(tasks)
    caches["figures"].set(key, (rows, now.touched))
    return rows


def _lack(rows: Array, changes: Changes) -> bool:
    """Rows that were read after the changes were counted may hold more of them."""
    return len(rows) + int(rows["revision"].sum()) < changes.total


def _fetch(tasks: QuerySet[Task]) -> Array:
    return np.fromiter(tasks.order_by().values_list(*COLUMNS.values()), ROW)
