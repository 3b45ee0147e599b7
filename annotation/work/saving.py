"""Saving a change to a task. Whatever fits the task enters its history, even if it cannot be applied."""

import uuid
from typing import Any, NamedTuple

from django.db import transaction
from django.shortcuts import get_object_or_404
from django.utils import timezone

from annotation.campaigns.models import Campaign, Purpose, Revision, Task
from annotation.kinds.answers import Answer
from annotation.kinds.table import rules_of
from annotation.work import access, adjudication, pool
from annotation.work.fingerprint import fingerprint
from workbench.projects.models import Membership

CHANGING_FIELDS = ("state", "answer", "flagged", "comment", "seconds", "revision", "touched", "passed")
RENEWAL_SECONDS = 15  # a person's saves renew their hold on all their open tasks this often
KEPT = "Your change is kept in the item's history, but does not count."
REFUSALS = {
    "conflict": "This item was changed elsewhere since you loaded it.",
    "replaced": "The server now has other text under this item's number, so your change does not fit it.",
    "closed": f"This campaign is closed. {KEPT}",
    "removed": f"You are no longer part of this campaign. {KEPT}",
    "taken": f"Somebody else has taken over this adjudication. {KEPT}",
    "undisputed": f"The finished answers to this item no longer differ. {KEPT}",
}


class Change(NamedTuple):
    """A task's whole state. `writer` and `sequence` name the change, so it can be sent again safely."""

    writer: str
    sequence: int
    revision: int  # the one that the writer loaded. Its own later changes do not outdate it
    answer: Answer
    state: str
    flagged: bool = False
    comment: str = ""
    seconds: float = 0
    fingerprint: str = ""  # the task's, when it was loaded. A change without one is taken on trust


class Outcome(NamedTuple):
    task: Task  # as it now stands
    refusal: str = ""  # a key of `REFUSALS`, if the change was not applied
    revision: int | None = None  # the writer's latest that was


@transaction.atomic
def save(task_id: int, change: Change, member: Membership) -> Outcome:
    """Apply a change to one of the member's tasks. Many people call this every second, so queries count."""
    pool.lock_campaign_of(task_id)
    task = get_object_or_404(access.tasks_of(member).defer("item__context", "item__links"), pk=task_id)
    if change.fingerprint not in ("", fingerprint(task)):
        return Outcome(task, "replaced")  # not even for the history, which could restore it onto other words
    applied = Revision.objects.filter(task=task_id, writer=change.writer, number__isnull=False)
    sequence, own_revision = applied.order_by("-sequence").values_list("sequence", "number").first() or (
        -1,
        None,
    )
    if sequence >= change.sequence:
        return Outcome(task, revision=own_revision)
    refusal = _refusal(task, member) or (
        "" if task.revision in (change.revision, own_revision) else "conflict"
    )
    finished = change.state == Task.State.DONE
    answer = rules_of(task).read(task, change.answer, finished and not refusal)
    work: dict[str, Any] = {
        "answer": answer,
        "state": change.state,
        "flagged": change.flagged,
        "comment": change.comment,
    }
    work["number"] = None if refusal else task.revision + 1
    key = {"task": task, "writer": change.writer, "sequence": change.sequence}
    revision = Revision(**key, **work)  # it replaces the same change, if that was refused before
    Revision.objects.bulk_create([revision], update_conflicts=True, unique_fields=key, update_fields=work)
    if refusal:
        return Outcome(task, refusal)
    _apply(task, change._replace(answer=answer))
    return Outcome(task, revision=work["number"])


def restore(revision: Revision, member: Membership) -> str:
    """Make an earlier state of one's own task the present one, as a new revision."""
    task = revision.task
    answer = rules_of(task).shown(task, revision.answer)
    work = (answer, revision.state, revision.flagged, revision.comment)
    return save(task.pk, Change(uuid.uuid4().hex, 1, task.revision, *work), member).refusal


def _refusal(task: Task, member: Membership) -> str:
    campaign = task.item.campaign
    if task.purpose == Purpose.ADJUDICATION:
        rivals = task.item.tasks.filter(purpose=task.purpose, state__in=pool.HOLDING).exclude(pk=task.pk)
        if rivals.exists():
            return "taken"
        if not task.item.disputed:
            return "undisputed"
    elif campaign.state == Campaign.State.CLOSED:
        return "closed"
    elif not access.may_work(campaign, member):
        return "removed"
    return ""


def _apply(task: Task, change: Change) -> None:
    counted_before = task.answer if task.state == Task.State.DONE else None
    finished = change.state == Task.State.DONE
    pool.set_state(task, change.state)
    task.answer, task.flagged, task.comment = change.answer, change.flagged, change.comment
    task.seconds = max(task.seconds, change.seconds)
    task.revision += 1
    touched_before, task.touched = task.touched, timezone.now()
    # Practice is graded by the first attempt, since later ones have seen the feedback.
    if finished and task.item.expected and (task.passed is None or task.purpose == Purpose.CHECK):
        task.passed = rules_of(task).grade(task, task.item.expected).passed
    task.save(update_fields=CHANGING_FIELDS)
    if touched_before.timestamp() // RENEWAL_SECONDS != task.touched.timestamp() // RENEWAL_SECONDS:
        task.participant.tasks.filter(state=Task.State.OPEN).update(touched=task.touched)
    if task.purpose == Purpose.REGULAR and counted_before != (task.answer if finished else None):
        adjudication.review(task, counted_before)
