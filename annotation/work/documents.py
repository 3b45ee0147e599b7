"""A document as one person sees it: their tasks in order, and between them the lines that are not theirs."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from annotation.campaigns.fields import from_stored
from annotation.campaigns.models import Task
from annotation.kinds.item_text import context_line


class Document(NamedTuple):
    tasks: list[Task]  # oldest first
    segments: list[int | dict[str, Any]]  # in reading order: a task's id, or the text of a line of context


def document_of(task: Task, loaded: Sequence[Task] = ()) -> Document:
    """The document of a task that has one. Those of its tasks that are `loaded` are not read again."""
    campaign, passage = task.item.campaign, task.item.passage
    tasks = [own for own in loaded if (own.item.passage, own.purpose) == (passage, task.purpose)]
    siblings = task.participant.tasks.filter(item__passage=passage, purpose=task.purpose)
    tasks += siblings.exclude(pk__in=[own.pk for own in tasks]).with_items(campaign)
    others = list(campaign.items.filter(passage=passage).exclude(pk__in=[own.item_id for own in tasks]))

    texts = {item.line: [item.source, *item.outputs] for item in others}
    for item in [*others, *(own.item for own in tasks)]:
        texts |= {line: list(map(from_stored, stored)) for line, *stored in item.context or ()}
    segments: dict[int, int | dict[str, Any]] = {
        line: context_line(campaign, source, task.as_seen(outputs))
        for line, (source, *outputs) in texts.items()
    }
    segments |= {own.item.line: own.pk for own in tasks}
    return Document(sorted(tasks, key=lambda own: own.pk), [segments[line] for line in sorted(segments)])
