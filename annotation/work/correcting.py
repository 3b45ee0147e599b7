"""Correcting an item's tokens under everybody's work on it."""

from annotation.campaigns.models import Correction, Item, Purpose, Task
from annotation.campaigns.settings import MAX_WORDS
from annotation.campaigns.trail import Revision
from annotation.engine.retokenising import Edit, corrected
from annotation.kinds.base import Mending
from annotation.kinds.table import kind_of, rules_of
from annotation.work import access, adjudication
from annotation.work.saving import remarks_of
from workbench.core.errors import InputError

WRITER = "correction of the text"  # no client's name has a space


def correct(item: Item, edit: Edit, by: str) -> Correction:
    """Change the tokens, and carry all that counts them over. The campaign must be locked, and `item` fresh.

    Finished work stays finished. Its people are asked to look again, unless they have gone.
    """
    kind = kind_of(item.campaign)
    if kind.mending is None:
        raise InputError(
            "The text of this kind of campaign is what its people judge, so it cannot be corrected."
        )
    if item.expected:
        raise InputError("This item comes from a gold set. Exclude it here, and revise that set to mend it.")
    before = getattr(item, edit.side)
    edit = item.checked(edit)
    after = corrected(before, edit)
    if len(after) > MAX_WORDS:
        raise InputError(f"A sentence has at most {MAX_WORDS:,} words.")
    setattr(item, edit.side, after)
    item.text_version += 1
    correction = item.corrections.create(number=item.text_version, before=before, by=by, **edit._asdict())
    item.suggestion = kind.mending.carried_suggestion(item.suggestion, edit)
    item.draft = item.draft and kind.rules.carried(item.draft, edit)

    tasks = list(item.tasks.all())
    asked = _who_may_be_asked(item, tasks, edit)
    for task in (task for task in tasks if task.purpose != Purpose.ADJUDICATION or task.final):
        _carry_work(task, edit, kind.mending, may_ask=task in asked)
    if kind.adjudication:
        item.disputed = adjudication.is_disputed(item, kind.adjudication)
    for task in (task for task in tasks if task.purpose == Purpose.ADJUDICATION and not task.final):
        _carry_adjudication(task, edit)
    item.save(update_fields=[edit.side, "text_version", "suggestion", "draft", "disputed"])
    return correction


def _who_may_be_asked(item: Item, tasks: list[Task], edit: Edit) -> list[Task]:
    """Nobody waits for people who have gone, but the links of a split or joined word need somebody's look.

    If none of those who finished the item is left to give it, the item waits in the queue for a researcher.
    """
    present = [task for task in tasks if access.can_return_to(task)]
    will_look = any(task in present for task in item.tasks.counted())
    return present if edit.respells or will_look else tasks


def _carry_work(task: Task, edit: Edit, mending: Mending, may_ask: bool) -> None:
    """Whoever skipped the item gets it back only if they proposed to correct these words."""
    rules = rules_of(task)
    proposed = any(edit.carried_edit(own) is None for own in rules.proposals(task.answer).edits)
    begun = task.revisions.filter(carried=False).exists()
    task.look_again |= may_ask and (proposed or (begun and task.state != Task.State.SKIPPED))
    task.answer = rules.carried(task.answer, edit)
    task.suggestion = mending.carried_suggestion(task.suggestion, edit)
    task.queued = task.queued and bool(remarks_of(task))
    _save_as_revision(task)


def _carry_adjudication(task: Task, edit: Edit) -> None:
    """It stands if it still decides every dispute. Otherwise it is dealt again, with its decisions."""
    rules = rules_of(task)
    task.answer = rules.carried(task.answer, edit)
    if not task.item.disputed:
        task.state = Task.State.ABANDONED
    elif task.state == Task.State.DONE:
        try:
            task.answer = rules.read(task, task.answer, finished=True)
        except InputError:
            task.state = Task.State.ABANDONED
    _save_as_revision(task)


def _save_as_revision(task: Task) -> None:
    """The history gets one for every task, which also tells a client's earlier saves from its later ones."""
    task.revision += 1
    task.save(update_fields=["answer", "suggestion", "state", "revision", "look_again", "queued"])
    Revision.objects.create(
        task=task,
        number=task.revision,
        writer=WRITER,
        sequence=task.item.text_version,
        text_version=task.item.text_version,
        carried=True,
        **{name: getattr(task, name) for name in ("state", "answer", "flagged", "comment")},
    )
