"""Everything that was done in a campaign, whether or not it counts, as records and as rows."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from operator import attrgetter, itemgetter
from typing import Any, NamedTuple

from annotation.campaigns.collected import Work
from annotation.campaigns.models import Item, Purpose, Task
from annotation.campaigns.trail import Revision
from annotation.kinds.table import kind_of

TASK_FIELDS = ("purpose", "state", "answer", "order", "passed", "flagged", "comment", "seconds", "suggestion")
COMMON_COLUMNS = (
    "item",
    "line",
    "person",
    "purpose",
    "state",
    "counted",
    "passed",
    "flagged",
    "comment",
    "seconds",
)
BATCH = 1000

_task_values = attrgetter(*TASK_FIELDS)
_common_cells = itemgetter(*COMMON_COLUMNS)


class _Entry(NamedTuple):
    item: Item
    task: Task  # unsaved for a tie between identical outputs, which has no person
    counted: bool


def _entries(work: Work) -> Iterator[_Entry]:
    """`counted` is whether results use it, so it is false for the answers that an adjudication replaces."""
    tasks = Task.objects.filter(item__campaign=work.campaign)
    adjudicated = set(
        tasks.filter(purpose=Purpose.ADJUDICATION, state=Task.State.DONE).values_list("item", flat=True)
    )
    items = work.campaign.items.order_by("pk").iterator(BATCH)  # read once each, however many tasks they have
    for key, own in groupby(tasks.order_by("item", "pk").iterator(BATCH), attrgetter("item_id")):
        item = next(item for item in items if item.pk == key)
        for task in own:
            left_out = task.participant_id in work.without or key in adjudicated
            counts = task.purpose == Purpose.ADJUDICATION or (
                task.purpose == Purpose.REGULAR and not left_out
            )
            yield _Entry(item, task, counts and task.state == Task.State.DONE and not item.exclusion)
    tie = kind_of(work.campaign).report.tie
    for item in work.items.filter(identical=True).iterator(BATCH):
        yield _Entry(item, Task(answer=tie), counted=True)


def _facts(work: Work, entry: _Entry) -> dict[str, Any]:
    """The outputs of a practice or check item belong to no system."""
    item, task, counted = entry
    names: list[str | None] = [work.systems[number] for number in item.systems]
    systems = names or [None] * len(item.outputs)
    facts = {
        "task": task.pk,
        "item": item.pk,
        "line": item.line_number,
        "counted": counted,
        "systems": systems,
    }
    done = dict(zip(TASK_FIELDS, _task_values(task), strict=True))
    done |= {
        "person": work.people.get(task.participant_id),
        "flipped": task.rearranged,
        "touched": task.touched.isoformat(),
    }
    if task.pk is None:
        done = dict.fromkeys(done) | {"purpose": Purpose.REGULAR.value, "answer": task.answer}
    return facts | done


def records(work: Work) -> Iterator[dict[str, Any]]:
    """A record for each task, and for each tie between identical outputs."""
    superseded = kind_of(work.campaign).report.superseded(work)
    for item, entries in groupby(_entries(work), attrgetter("item")):
        of_item = _item_fields(item)
        for entry in entries:
            facts = _facts(work, entry)
            if entry.counted and (
                names := [own for own in facts["systems"] if (entry.task.pk, own) in superseded]
            ):
                facts["superseded"] = names
            yield facts | of_item


def _item_fields(item: Item) -> dict[str, Any]:
    return {
        "source": item.source.words,
        "target": item.target.words,
        "outputs": [output.words for output in item.outputs],
        "raw": item.raw_texts(),
        **{name: getattr(item, name) for name in ("document", "domain", "split", "identical", "extra")},
        **({"excluded": item.exclusion["reason"]} if item.exclusion else {}),
    }


def history(work: Work) -> Iterator[dict[str, Any]]:
    """Every change that anybody sent, oldest first. One without a number lost a conflict.

    If its item was ever corrected, it comes with the `source` and `target` tokens that it counts.
    """
    changes = Revision.objects.filter(task__item__campaign=work.campaign)
    corrected = work.campaign.items.filter(text_version__gt=0).prefetch_related("corrections").in_bulk()
    shown = ("task", "number", "state", "answer", "flagged", "comment", "created")
    for row in changes.values(*shown, "task__item", "text_version", "carried").iterator():
        record = {name: row[name] for name in shown} | {"created": row["created"].isoformat()}
        if item := corrected.get(row["task__item"]):
            then = item.as_of(row["text_version"])
            record |= {"source": then.source.words, "target": then.target.words, "carried": row["carried"]}
        yield record


def rows(work: Work) -> Iterator[Sequence[object]]:
    """The same as `records`, in the columns and rows that the campaign's kind gives each."""
    report = kind_of(work.campaign).report
    superseded = report.superseded(work)
    yield (*COMMON_COLUMNS, *report.columns)
    for entry in _entries(work):
        facts = _facts(work, entry)
        for cells in report.rows(entry.item, entry.task, facts["systems"]):
            if superseded:
                system = cells[report.columns.index("system")]
                facts["counted"] = entry.counted and (entry.task.pk, system) not in superseded
            yield (*_common_cells(facts), *cells)
