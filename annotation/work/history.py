"""A task's versions in words, each on the text that it was made on."""

from collections.abc import Sequence
from copy import copy
from typing import Any, NamedTuple

from django.db.models import prefetch_related_objects

from annotation.campaigns.models import Correction, Item, Purpose, Task
from annotation.campaigns.trail import Revision
from annotation.kinds.base import AnswerDifference
from annotation.kinds.table import rules_of


class Version(NamedTuple):
    revision: Revision
    answer: list[str]
    difference: AnswerDifference  # from the version that counted before it
    correction: Correction | None  # that made it, if nobody sent it
    item_before: Item | None  # with the text that the correction replaced


def records(task: Task, revisions: Sequence[Revision]) -> list[dict[str, Any]]:
    """Some of a task's revisions, for the API."""
    prefetch_related_objects([task.item], "corrections")
    found = []
    for revision in revisions:
        record = {
            name: getattr(revision, name) for name in ("number", "created", "state", "flagged", "comment")
        }
        record["answer"] = rules_of(task).shown(task, revision.answer)
        if task.item.text_version:
            then = task.item.as_of(revision.text_version)
            record |= {"source": then.source.words, "target": then.target.words, "carried": revision.carried}
        found.append(record)
    return found


def versions(task: Task, revisions: Sequence[Revision]) -> list[Version]:
    """For a run of the task's revisions, newest first."""
    if not revisions:
        return []
    prefetch_related_objects([task.item], "corrections")
    rules, found = rules_of(task), []
    previous = task.revisions.filter(pk__lt=revisions[-1].pk, number__isnull=False).last()
    for revision in reversed(revisions):
        then = copy(task)
        then.item = task.item.as_of(revision.text_version)
        answer, correction, item_before = rules.describe(then, revision.answer), None, None
        if revision.carried:
            difference, item_before = AnswerDifference([], []), task.item.as_of(revision.text_version - 1)
            correction = task.item.corrections_since(item_before.text_version)[0]
        elif previous:
            difference = rules.difference(then, previous.answer, revision.answer)
        elif task.item.draft and not task.item.text_version and task.purpose != Purpose.ADJUDICATION:
            difference = rules.difference(then, task.item.draft, revision.answer)
        else:
            difference = AnswerDifference(added=answer, removed=[])
        found.append(Version(revision, answer, difference, correction, item_before))
        previous = revision if revision.number else previous
    return found[::-1]
