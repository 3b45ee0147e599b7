"""Which items are disputed, and which adjudications stand.

An adjudication stands while the answers say what they said when it was made. When they change, its last
revision keeps the old answers as its `basis`. So it can stand again if they change back, as after an Undo.
"""

from collections import Counter
from collections.abc import Hashable, Sequence

from django.db.models import Exists, OuterRef, QuerySet

from annotation.campaigns.models import Campaign, Item, Purpose, Task
from annotation.campaigns.trail import Revision
from annotation.kinds.answers import Answer
from annotation.kinds.base import Adjudication
from annotation.kinds.table import kind_of
from annotation.work.pool import HOLDING


def unsettled(campaign: Campaign) -> QuerySet[Item]:
    """The disputed items for which no adjudication stands."""
    standing = Task.objects.filter(item=OuterRef("pk"), purpose=Purpose.ADJUDICATION, state=Task.State.DONE)
    return campaign.items.filter(~Exists(standing), disputed=True, purpose=Purpose.REGULAR)


def review(changed: Task, earlier: Answer | None) -> None:
    """Follow a saved change to the answers that count. `earlier` is the task's that counted before, if any.

    The campaign must be locked.
    """
    item, kind = changed.item, kind_of(changed.item.campaign)
    if rules := kind.adjudication:
        counted = item.counted_tasks()
        now = [task.answer for task in counted]
        before = [task.answer for task in counted if task != changed] + ([earlier] if earlier else [])
        if _grounds(rules, now) != _grounds(rules, before):
            if item.disputed != _differ(rules, now):
                item.disputed = not item.disputed
                item.save(update_fields=["disputed"])
            _lapse_or_reinstate(item, rules, before, now)
    kind.setup.answers_changed(item.campaign)


def is_disputed(item: Item, rules: Adjudication) -> bool:
    return _differ(rules, [task.answer for task in item.counted_tasks()])


def _differ(rules: Adjudication, answers: Sequence[Answer]) -> bool:
    return len(set(map(rules.claims, answers))) > 1


def _grounds(rules: Adjudication, answers: Sequence[Answer]) -> Counter[Hashable]:
    """What the answers say, whoever gave which."""
    return Counter(map(rules.grounds, answers))


def _lapse_or_reinstate(item: Item, rules: Adjudication, before: list[Answer], now: list[Answer]) -> None:
    """A researcher's final answer is left alone, and while they hold it no other adjudication stands."""
    adjudications = list(item.tasks.filter(purpose=Purpose.ADJUDICATION))
    if not (tasks := [task for task in adjudications if not task.final]):
        return
    overruled = any(task.final and task.state in HOLDING for task in adjudications)
    # Earlier revisions count other tokens. A correction gave each task a revision on the present ones.
    present = Revision.objects.filter(text_version=item.text_version, number__isnull=False)
    revisions = list(present.filter(task__in=tasks))
    last_of = {revision.task_id: revision for revision in revisions}
    for revision in last_of.values():
        if revision.basis is None:
            revision.basis = before
            revision.save(update_fields=["basis"])
    grounds = _grounds(rules, now)
    fitting = {own.task_id: own for own in revisions if own.basis and _grounds(rules, own.basis) == grounds}
    finished = [own for own in fitting.values() if own.state == Task.State.DONE and not overruled]
    standing = max(finished, key=lambda revision: revision.pk, default=None)
    for task in tasks:
        last = last_of.get(task.pk)
        if task.pk in fitting:
            task.answer = fitting[task.pk].answer
        else:
            task.answer = rules.resumed(task, last.answer, last.basis or []) if last else rules.blank(task)
        task.state = Task.State.DONE if standing and standing.task_id == task.pk else Task.State.ABANDONED
        task.revision += 1  # an open editor's next save meets a conflict, and shows the new disputes
        task.save(update_fields=["answer", "state", "revision"])
