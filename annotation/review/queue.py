"""The researcher's queue: the items on which somebody has raised a flag, a comment or a proposal."""

import hashlib
from collections.abc import Iterable, Sequence
from typing import Any

from django.db.models import QuerySet

from annotation.campaigns.collected import Examples
from annotation.campaigns.models import Campaign, Item, Purpose, Task
from annotation.campaigns.trail import Decision
from annotation.kinds.table import rules_of
from annotation.review.exclusion import purpose_of
from annotation.work.saving import remarks_of
from workbench.core.errors import InputError

NO_TRANSLATION = "The sentences do not translate each other"
LISTS = {  # the first is the default
    "open": "To decide",
    "again": "Awaiting a second look",
    "excluded": "Excluded",
    "decided": "Decided",
}


def listed(campaign: Campaign, name: str) -> QuerySet[Item]:
    """The items of one of the LISTS."""
    tasks = Task.objects.filter(participant__campaign=campaign)
    if name == "open":
        return Item.objects.filter(pk__in=tasks.filter(queued=True).values("item"), exclusion__isnull=True)
    if name == "again":
        asked = tasks.filter(look_again=True, state=Task.State.DONE)
        return Item.objects.filter(pk__in=asked.values("item"), exclusion__isnull=True)
    if name == "excluded":
        return campaign.items.filter(purpose=Purpose.EXCLUDED)
    if name == "decided":
        return Item.objects.filter(pk__in=Decision.objects.filter(item__campaign=campaign).values("item"))
    raise InputError(f"The list must be one of {', '.join(LISTS)}.")


def entries(campaign: Campaign, name: str) -> Examples:
    keys = list(listed(campaign, name).values_list("pk", flat=True))
    return Examples(LISTS[name], keys, lambda page: records(campaign, page))


def records(campaign: Campaign, keys: Sequence[int]) -> list[dict[str, Any]]:
    """Each item with its remarks and the decisions on it, in a fixed number of queries."""
    items = campaign.items.filter(pk__in=keys).prefetch_related("tasks__participant", "decisions")
    systems = dict(campaign.entrants.values_list("number", "name"))
    return [_record(item, systems) for item in items]


def digest(tasks: Iterable[Task]) -> str:
    """Of the remarks that wait. A decision names it, so that it settles none that is unread."""
    waiting = sorted((task.pk, sorted(remarks_of(task))) for task in tasks if task.queued)
    return hashlib.sha256(repr(waiting).encode()).hexdigest()[:16]


def _record(item: Item, systems: dict[int, str]) -> dict[str, Any]:
    tasks = list(item.tasks.all())
    names: list[str | None] = [systems[number] for number in item.systems]
    names = names or [None] * len(item.outputs)  # the outputs of a practice or check item belong to no system
    remarks = [_remark(task, names) for task in tasks if remarks_of(task)]
    return {
        "id": item.pk,
        "line": item.line_number,
        "purpose": purpose_of(item),
        "excluded": item.exclusion and item.exclusion["reason"],
        "text_version": item.text_version,
        "source": item.source.words,
        "target": item.target.words,
        "raw": item.raw_texts(),
        "systems": names,
        "remarks": remarks,
        "seen": digest(tasks),
        "waiting": any(task.queued for task in tasks),
        "likely_reason": NO_TRANSLATION
        if any(own["unrelated"] and own["waiting"] for own in remarks)
        else "",
        "finished": any(task.purpose == Purpose.REGULAR and task.state == Task.State.DONE for task in tasks),
        "asked_again": [
            task.participant.name for task in tasks if task.look_again and task.state == Task.State.DONE
        ],
        "decisions": [
            {
                "action": own.action,
                "summary": str(own),
                "note": own.note,
                "by": own.by,
                "created": own.created,
            }
            for own in item.decisions.all()
        ],
    }


def _remark(task: Task, systems: Sequence[str | None]) -> dict[str, Any]:
    edits, unrelated = rules_of(task).proposals(task.answer)
    return {
        "task": task.pk,
        "by": task.participant.name,
        "state": task.state,
        "waiting": task.queued,
        "flagged": task.flagged,
        "comment": task.comment,
        # A comment may speak of the left or the right output.
        "shown_order": task.as_seen(systems) if len(task.item.systems) > 1 else None,
        "unrelated": unrelated,
        "proposals": [
            {**edit._asdict(), "summary": edit.in_words(getattr(task.item, edit.side))} for edit in edits
        ],
    }
