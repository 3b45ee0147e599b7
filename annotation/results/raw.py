"""Everything that was done in a campaign, whether or not it counts, as records and as rows."""

from collections.abc import Iterator, Sequence
from typing import Any

from django.db.models import F

from annotation.campaigns.models import Kind, Purpose, Revision, Task
from annotation.results.work import Work

ITEM_FIELDS = ("line", "split", "source", "target", "outputs", "first", "second", "identical", "extra")
TASK_FIELDS = ("purpose", "state", "answer", "flipped", "passed", "flagged", "comment", "seconds", "touched")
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
KIND_COLUMNS: dict[str, tuple[str, ...]] = {
    Kind.LINKS: ("split", "source", "target", "links"),
    Kind.JUDGMENTS: (
        *("source", "reference", "first system", "first output", "second system", "second output"),
        *("verdict", "system on the left"),
    ),
    Kind.ERRORS: (
        *("source", "reference", "system", "output"),
        *("category", "severity", "side", "start", "end", "words", "origin"),
    ),
}


def records(work: Work) -> Iterator[dict[str, Any]]:
    """A record for each task, and for each tie between identical outputs, which has no person."""
    tasks = Task.objects.filter(item__campaign=work.campaign).order_by("item", "pk")
    of_item = {field: F(f"item__{field}") for field in ITEM_FIELDS}
    for row in tasks.values("id", "item", "participant", *TASK_FIELDS, "suggestion", **of_item).iterator():
        person = row.pop("participant")
        regular = row["purpose"] == Purpose.REGULAR and person not in work.without
        counted = row["state"] == Task.State.DONE and (regular or row["purpose"] == Purpose.ADJUDICATION)
        task = {"task": row.pop("id"), "person": work.people[person], "counted": counted}
        yield _named(work, task | row | {"touched": row["touched"].isoformat()})
    for row in work.items.filter(identical=True).values(*ITEM_FIELDS, item=F("pk")).iterator():
        tie = {"purpose": Purpose.REGULAR.value, "counted": True, "answer": {"verdict": "equal"}}
        yield _named(work, dict.fromkeys(("task", "person", *TASK_FIELDS, "suggestion")) | row | tie)


def _named(work: Work, row: dict[str, Any]) -> dict[str, Any]:
    """The outputs of a practice or check item belong to no system."""
    named: list[str | None] = [work.systems[pk] for pk in (row.pop("first"), row.pop("second")) if pk]
    systems = named or [None] * len(row["outputs"])
    return row | {"line": row["line"] + 1, "systems": systems}


def history(work: Work) -> Iterator[dict[str, Any]]:
    """Every change that anybody sent, oldest first. One without a number lost a conflict."""
    changes = Revision.objects.filter(task__item__campaign=work.campaign)
    for row in changes.values(
        "task", "number", "state", "answer", "flagged", "comment", "created"
    ).iterator():
        yield {**row, "created": row["created"].isoformat()}


def rows(work: Work) -> Iterator[Sequence[object]]:
    """A row for each task, or in a campaign of error tags for each tag and each output without any."""
    kind = work.campaign.kind
    details = {Kind.LINKS: _links, Kind.JUDGMENTS: _verdict, Kind.ERRORS: _tags}[Kind(kind)]
    yield (*COMMON_COLUMNS, *KIND_COLUMNS[kind])
    for record in records(work):
        for cells in details(record, " ".join(record["source"]), " ".join(record["target"])):
            yield (*(record[column] for column in COMMON_COLUMNS), *cells)


def _links(record: dict[str, Any], source: str, target: str) -> Iterator[Sequence[object]]:
    links = sorted(record["answer"].get("links", []))
    yield (
        record["split"],
        source,
        target,
        " ".join(f"{i}{'-' if sure else '?'}{j}" for i, j, sure, _ in links),
    )


def _verdict(record: dict[str, Any], source: str, reference: str) -> Iterator[Sequence[object]]:
    first, second = record["systems"]
    one, other = map(" ".join, record["outputs"] or ("", ""))
    verdict = "identical" if record["identical"] else record["answer"].get("verdict")
    left = None if record["flipped"] is None else record["systems"][record["flipped"]]
    yield source, reference, first, one, second, other, verdict, left


def _tags(record: dict[str, Any], source: str, reference: str) -> Iterator[Sequence[object]]:
    parts = record["answer"].get("outputs") or [{}, {}]
    for system, output, part in zip(record["systems"], record["outputs"], parts, strict=False):
        texts = source, reference, system, " ".join(output)
        sides = {"source": record["source"], "reference": record["target"], "output": output}
        for tag in part.get("tags", []):
            words = " ".join(sides[tag["side"]][tag["start"] : tag["end"]])
            yield (
                *texts,
                *(tag[key] for key in ("category", "severity", "side", "start", "end")),
                words,
                tag["origin"],
            )
        if not part.get("tags"):
            yield (*texts, "No errors" if part.get("clean") else None, *[None] * 6)
