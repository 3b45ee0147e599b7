"""A campaign's judgment tasks as one array, of which a change fetches only what is new."""

from datetime import datetime
from functools import lru_cache
from typing import NamedTuple
from uuid import UUID

import numpy as np
from django.db.models import Case, QuerySet, When
from django.db.models.functions import Coalesce

from annotation.campaigns.models import Purpose, Task
from annotation.engine.judgments import FIRST, SECOND, VERDICTS
from annotation.results.work import KEPT, Changes, Work
from workbench.core.compute.arrays import Array

UNUSED, REGULAR, REPEAT = range(3)
FINISHED = {"state": Task.State.DONE, "item__purpose": Purpose.REGULAR}
COLUMNS = {
    **{name: name for name in ("pk", "revision", "participant", "item")},
    "line": "item__line",
    **{side: Coalesce(f"item__{side}", 0) for side in ("first", "second")},
    "verdict": Case(
        *(When(answer__verdict=word, then=verdict) for word, verdict in VERDICTS.items()), default=0
    ),
    "left": Case(When(flipped=False, then=FIRST), When(flipped=True, then=SECOND), default=0),
    "use": Case(
        When(**FINISHED, purpose=Purpose.REGULAR, then=REGULAR),
        When(**FINISHED, purpose=Purpose.REPEAT, then=REPEAT),
        default=UNUSED,
    ),
}
ROW = np.dtype([(name, np.int64) for name in COLUMNS])


class _Ledger(NamedTuple):
    rows: Array
    touched: datetime | None  # the latest change before the rows were read


def task_rows(work: Work) -> Array:
    """A ROW for each of everybody's tasks, in no order. Callers must not change it.

    Times only say where to look for changes. The counts say whether all were found, whatever the clock did.
    """
    holder, now = _holder(work.history), work.changes
    tasks = Task.objects.filter(participant__campaign=work.campaign)
    rows, touched = holder[0]
    if touched and _lack(rows, now):
        changed = _fetch(tasks.filter(touched__gte=touched))
        rows = np.concatenate([rows.compress(~np.isin(rows["pk"], changed["pk"])), changed])
    if _lack(rows, now):
        rows = _fetch(tasks)
    holder[0] = _Ledger(rows, now.touched)
    return rows


@lru_cache(KEPT)
def _holder(_history: tuple[UUID, int]) -> list[_Ledger]:
    return [_Ledger(np.empty(0, ROW), None)]


def _lack(rows: Array, changes: Changes) -> bool:
    """Rows that were read after the changes were counted may hold more of them."""
    return len(rows) + int(rows["revision"].sum()) < changes.tasks + changes.revisions


def _fetch(tasks: QuerySet[Task]) -> Array:
    return np.fromiter(tasks.order_by().values_list(*COLUMNS.values()), ROW)
