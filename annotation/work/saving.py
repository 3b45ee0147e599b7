"""Saving a change to a task. Whatever fits the task enters its history, even if it cannot be applied."""

import uuid
from typing import Any, NamedTuple

from django.db import connection, transaction
from django.http import Http404
from django.utils import timezone

from annotation.campaigns.models import Campaign, Participant, Purpose, Task
from annotation.campaigns.trail import Revision
from annotation.kinds.answers import Answer
from annotation.kinds.table import rules_of
from annotation.work import access, adjudication, copies, pool
from annotation.work.fingerprint import fingerprint, text_version_of
from workbench.core.errors import InputError
from workbench.projects.models import Membership

CHANGING_FIELDS = (
    "state",
    "answer",
    "flagged",
    "comment",
    "seconds",
    "revision",
    "touched",
    "passed",
    "queued",
    "look_again",
)
RENEWAL_SECONDS = 15  # a person's saves renew their hold on all their open tasks this often
KEPT = "Your change is kept in the item's history, but does not count."
REFUSALS = {
    "conflict": "This item was changed elsewhere since you loaded it.",
    "replaced": "The server now has other text under this item's number, so your change does not fit it.",
    "corrected": "This item's text was corrected since you loaded it. Your change is kept in the item's "
    "history, where you can restore it on the corrected words.",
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
    fingerprint: str = ""  # the task's, when it was loaded. Without one, `revision` tells which text it was


class Outcome(NamedTuple):
    task: Task  # as it now stands
    refusal: str = ""  # a key of `REFUSALS`, if the change was not applied
    revision: int | None = None  # the writer's latest that was
    carried: bool = False  # the change was made on text that has been corrected since


@transaction.atomic
def save(task_id: int, change: Change, member: Membership) -> Outcome:
    """Apply a change to one of the member's tasks. Many people call this every second, so queries count."""
    pool.lock_campaign_of(task_id)
    if (task := access.task_to_save(member, task_id)) is None:
        raise Http404("No Task matches the given query.")
    seen = _text_seen(task, change)
    if seen is None:
        return Outcome(task, "replaced")  # not even for the history, which could restore it onto other words
    carried = seen < task.item.text_version
    sequence, own_revision = _last_applied(task, change.writer)
    if sequence >= change.sequence:
        return Outcome(task, revision=own_revision, carried=carried)
    conflicts = not _follows_on(task, {change.revision, own_revision})
    if carried and (conflicts or not change.fingerprint):
        # Were it called a conflict, or applied, a client might go on with old indices and a new revision.
        refusal = "corrected"
    else:
        refusal = _refusal(task, member) or ("conflict" if conflicts else "")
    if carried:
        change = _carried(task, change, seen)
    answer = rules_of(task).read(task, change.answer, change.state == Task.State.DONE and not refusal)
    work: dict[str, Any] = {
        "answer": answer,
        "state": change.state,
        "flagged": change.flagged,
        "comment": change.comment,
        "text_version": task.item.text_version,
        "number": None if refusal else task.revision + 1,
    }
    key = {"task": task, "writer": change.writer, "sequence": change.sequence}
    revision = Revision(**key, **work)  # it replaces the same change, if that was refused before
    Revision.objects.bulk_create([revision], update_conflicts=True, unique_fields=key, update_fields=work)
    if refusal:
        return Outcome(task, refusal)
    _apply(task, change._replace(answer=answer), carried)
    return Outcome(task, revision=work["number"], carried=carried)


def restore(revision: Revision, member: Membership) -> str:
    """Make an earlier state of one's own task the present one, as a new revision on the present text."""
    task = revision.task
    change = Change(
        writer=uuid.uuid4().hex,
        sequence=1,
        revision=task.revision,
        answer=rules_of(task).shown(task, revision.answer),
        state=Task.State.OPEN if revision.state == Task.State.ABANDONED else revision.state,
        flagged=revision.flagged,
        comment=revision.comment,
        fingerprint=fingerprint(task, revision.text_version),
    )
    return save(task.pk, change, member).refusal


def _last_applied(task: Task, writer: str) -> tuple[int, int | None]:
    """The sequence and revision number of a writer's latest change that was applied, or (-1, None).

    Composing this query through the ORM would be a tenth of a save.
    """
    with connection.cursor() as cursor:
        cursor.execute(
            "SELECT sequence, number FROM annotation_revision "
            "WHERE task_id = %s AND writer = %s AND number IS NOT NULL ORDER BY sequence DESC LIMIT 1",
            [task.pk, writer],
        )
        return cursor.fetchone() or (-1, None)


def _text_seen(task: Task, change: Change) -> int | None:
    """The version of the item's text that a change was made on. None if the item never had that text."""
    if change.fingerprint:
        return text_version_of(task, change.fingerprint)
    if not task.item.text_version:
        return 0
    missed = task.revisions.filter(carried=True, number__gt=change.revision).first()
    return missed.text_version - 1 if missed else task.item.text_version


def _follows_on(task: Task, known: set[int | None]) -> bool:
    """Whether nothing but corrections of the text has changed the task since one of the `known` revisions."""
    number = task.revision
    if number not in known and task.item.text_version:
        carried = set(task.revisions.filter(carried=True).values_list("number", flat=True))
        while number in carried and number not in known:
            number -= 1
    return number in known


def _carried(task: Task, change: Change, text_version: int) -> Change:
    """The change on the present tokens. It is left unfinished if they raise new questions."""
    rules, answer = rules_of(task), change.answer
    for correction in task.item.corrections_since(text_version):
        answer = rules.carried(answer, correction.edit)
    try:
        rules.read(task, answer, change.state == Task.State.DONE)
    except InputError:
        return change._replace(answer=answer, state=Task.State.OPEN)
    return change._replace(answer=answer)


def remarks_of(task: Task) -> set[str]:
    """What a task has to tell the researchers, in a form that serves to notice something new."""
    edits, unrelated = rules_of(task).proposals(task.answer)
    marks = {"flag": task.flagged, "unrelated": unrelated, f"comment {task.comment}": task.comment.strip()}
    return {*map(str, edits), *(mark for mark, present in marks.items() if present)}


def _refusal(task: Task, member: Membership) -> str:
    campaign = task.item.campaign
    if task.purpose == Purpose.ADJUDICATION:
        rivals = task.item.tasks.filter(purpose=task.purpose, state__in=pool.HOLDING).exclude(pk=task.pk)
        if rivals.exists():
            return "taken"
        if not (task.item.disputed or task.final):
            return "undisputed"
    elif campaign.state == Campaign.State.CLOSED:
        return "closed"
    elif task.participant.status == Participant.Status.STOPPED or not access.admits(
        campaign, member, task.participant
    ):
        return "removed"
    return ""


def _apply(task: Task, change: Change, carried: bool) -> None:
    remarks_before = remarks_of(task)
    counted_before = task.answer if task.state == Task.State.DONE else None
    finished = change.state == Task.State.DONE
    pool.set_state(task, change.state)
    task.answer, task.flagged, task.comment = change.answer, change.flagged, change.comment
    remarks = remarks_of(task)
    task.queued = bool(remarks - remarks_before or (remarks and task.queued))
    if carried:  # its person has not seen the corrected words
        task.look_again = task.look_again or change.state != Task.State.SKIPPED
    elif change.state != Task.State.OPEN:
        task.look_again = False
    task.seconds = max(task.seconds, change.seconds)
    task.revision += 1
    touched_before, task.touched = task.touched, timezone.now()
    # Practice is graded by the first attempt, since later ones have seen the feedback.
    if (
        finished
        and task.item.expected
        and not (task.item.exclusion or task.item.original_id)
        and (task.passed is None or task.purpose == Purpose.CHECK)
    ):
        task.passed = rules_of(task).grade(task, task.item.expected).passed
    task.save(update_fields=CHANGING_FIELDS)
    if finished and task.purpose in (Purpose.REGULAR, Purpose.CHECK):
        copies.grade(task)
    if touched_before.timestamp() // RENEWAL_SECONDS != task.touched.timestamp() // RENEWAL_SECONDS:
        task.participant.tasks.filter(state=Task.State.OPEN).update(touched=task.touched)
    if task.purpose == Purpose.REGULAR and counted_before != (task.answer if finished else None):
        adjudication.review(task, counted_before)
