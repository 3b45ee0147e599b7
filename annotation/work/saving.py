"""Saving a change to a task. Whatever fits the task enters its history, even if it cannot be applied."""

import uuid
from typing import Any, NamedTuple

from django.db import transaction
from django.utils import timezone

from annotation.campaigns.models import Campaign, Purpose, Revision, Task
from annotation.kinds.answers import Answer
from annotation.kinds.table import rules_of
from annotation.work import access, adjudication, pool
from annotation.work.fingerprint import fingerprint
from workbench.projects.models import Membership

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


@transaction.atomic
def save(task: Task, change: Change, member: Membership) -> str:
    """Renew `task` and apply the change. Gives the key in `REFUSALS` if it was not applied, or else ""."""
    pool.lock(task.item.campaign)
    task.refresh_from_db(from_queryset=Task.objects.select_related("item__campaign", "participant"))
    if change.fingerprint not in ("", fingerprint(task.item.campaign, rules_of(task).content(task))):
        return "replaced"  # not even for the history, from which it could be restored onto the wrong words
    applied = task.revisions.filter(writer=change.writer, number__isnull=False)
    sequence, own_revision = applied.order_by("sequence").values_list("sequence", "number").last() or (
        -1,
        None,
    )
    if sequence >= change.sequence:
        return ""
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
    if not refusal:
        _apply(task, change._replace(answer=answer))
    return refusal


def restore(revision: Revision, member: Membership) -> str:
    """Make an earlier state of one's own task the present one, as a new revision."""
    task = revision.task
    answer = rules_of(task).shown(task, revision.answer)
    work = (answer, revision.state, revision.flagged, revision.comment)
    return save(task, Change(uuid.uuid4().hex, 1, task.revision, *work), member)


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
    task.touched = timezone.now()
    # Practice is graded by the first attempt, since later ones have seen the feedback.
    if finished and task.item.expected and (task.passed is None or task.purpose == Purpose.CHECK):
        task.passed = rules_of(task).grade(task, task.item.expected).passed
    task.save()
    task.participant.tasks.filter(state=Task.State.OPEN).update(touched=task.touched)
    if task.purpose == Purpose.REGULAR and counted_before != (task.answer if finished else None):
        adjudication.review(task, counted_before)
