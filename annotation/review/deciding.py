"""What a researcher can do about one item."""

import uuid
from typing import Any

from django import forms
from django.db import transaction
from django.db.models import F

from annotation.campaigns.models import Campaign, Item, Purpose, Task
from annotation.campaigns.trail import Decision
from annotation.engine.retokenising import MAX_LETTERS, SIDES, Edit
from annotation.kinds.base import Mending
from annotation.kinds.table import kind_of
from annotation.review import exclusion, queue
from annotation.work import access, pool, saving
from annotation.work.correcting import correct
from workbench.core.errors import InputError
from workbench.projects.base import ProjectForm
from workbench.projects.models import Membership
from workbench.web.forms import ABSENT

Action = Decision.Action
MAX_NOTE = 2000


def mending_of(campaign: Campaign) -> Mending:
    if mending := kind_of(campaign).mending:
        return mending
    raise InputError(f"“{campaign}” makes no gold, so it has no sentence pairs to mend.")


def _lock(item: Item) -> None:
    """Take the campaign's turn, and read the item as it now is."""
    campaign = item.campaign
    pool.lock(campaign)
    item.refresh_from_db()
    item.campaign = campaign


class ItemForm(ProjectForm):
    """A decision on an item. It enters the item's log, and every kept figure follows it."""

    def __init__(self, *args: Any, item: Item = ABSENT, member: Membership = ABSENT, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.item = item
        self.member = member

    @transaction.atomic
    def save(self) -> Item:
        _lock(self.item)
        action, note = self.decide()
        self.item.decisions.create(action=action, note=note, by=self.member.person.name)
        Campaign.objects.filter(pk=self.item.campaign_id).update(decisions=F("decisions") + 1)
        return self.item

    def decide(self) -> tuple[str, str]:
        """Do it, and give the action and the note for the log."""
        raise NotImplementedError


class DecisionForm(ItemForm):
    intro = (
        "`dismiss` settles the item's remarks. `exclude` takes its line out, and `include` puts it back. "
        "`ask` sends it back to those who finished it, and `waive` counts it without that second look."
    )

    action = forms.ChoiceField(choices=[own for own in Action.choices if own[0] != Action.CORRECT])
    note = forms.CharField(
        max_length=MAX_NOTE,
        required=False,
        help_text="The reason, which `exclude` needs. `ask` shows it to them",
    )
    seen = forms.CharField(required=False, help_text="The item's. If given, newer remarks are not dismissed")

    def decide(self) -> tuple[str, str]:
        item, action, note = self.item, self.cleaned_data["action"], self.cleaned_data["note"]
        if action == Action.EXCLUDE:
            exclusion.exclude(item, note)
        elif action == Action.INCLUDE:
            exclusion.include(item)
        elif action == Action.DISMISS:
            if self.cleaned_data["seen"] not in ("", queue.digest(item.tasks.all())):
                raise InputError(
                    "This item's remarks have changed since you loaded them. Please read them again."
                )
            _require(item.tasks.filter(queued=True).update(queued=False), "No remark on this item waits.")
        elif action == Action.ASK:
            _require(item.purpose == Purpose.REGULAR, "Only an item that counts can be sent back.")
            _require(finished := item.counted_tasks(), "Nobody has finished this item yet.")
            present = [task.pk for task in finished if access.can_return_to(task)]
            _require(present, "Those who finished this item have left the campaign, so nobody can be asked.")
            item.tasks.filter(pk__in=present).update(look_again=True)
        else:
            asked = item.tasks.filter(look_again=True)
            _require(asked.update(look_again=False), "Nobody is asked to look at this item again.")
        return action, note


def _require(condition: object, problem: str) -> None:
    if not condition:
        raise InputError(problem)


class CorrectionForm(ItemForm):
    intro = "Split one word, join several into one, or respell one. Everybody's work carries over."

    side = forms.ChoiceField(choices=[(side, side) for side in SIDES])
    start = forms.IntegerField(min_value=0, help_text="The first token to replace, from 0")
    end = forms.IntegerField(min_value=1, help_text="The token after the last")
    words = forms.CharField(max_length=2 * MAX_LETTERS, help_text="The new tokens, with spaces between them")
    text_version = forms.IntegerField(
        min_value=0, help_text="The item's, whose tokens `start` and `end` count"
    )

    def decide(self) -> tuple[str, str]:
        item, values = self.item, self.cleaned_data
        if values["text_version"] != item.text_version:
            raise InputError(
                "This item's text was corrected since you loaded it. Please choose the words again."
            )
        edit = Edit(values["side"], values["start"], values["end"], values["words"].split())
        return Action.CORRECT, str(correct(item, edit, self.member.person.name))


@transaction.atomic
def take_over(item: Item, member: Membership) -> Task:
    """A task in which a researcher edits the whole answer. Once finished, it replaces everybody's.

    It starts from what the work amounts to. If an adjudication stood, the task stands in its place at once.
    """
    mending = mending_of(item.campaign)
    _lock(item)
    _require(item.purpose == Purpose.REGULAR, "Only a pair that counts can be edited.")
    participant = access.join(item.campaign, member)
    adjudications = item.tasks.filter(purpose=Purpose.ADJUDICATION)
    task = adjudications.filter(participant=participant, final=True).first()
    if task and task.state in pool.HOLDING:
        return task
    answer, stood = mending.merged_answer(item), adjudications.filter(state=Task.State.DONE).exists()
    if (
        task
        and task.state == Task.State.ABANDONED
        and not stood
        and not task.revisions.filter(state=Task.State.DONE)
    ):
        answer = task.answer  # their own unfinished work
    adjudications.filter(state__in=pool.HOLDING).update(
        state=Task.State.ABANDONED, revision=F("revision") + 1
    )
    if task is None:
        turn = item.tasks.filter(participant=participant).count()
        task = item.tasks.create(
            participant=participant,
            purpose=Purpose.ADJUDICATION,
            final=True,
            turn=turn,
            order=[],
            answer=answer,
        )
    state = Task.State.DONE if stood else Task.State.OPEN
    change = saving.Change(uuid.uuid4().hex, 1, task.revision, answer, state, task.flagged, task.comment)
    return saving.save(task.pk, change, member).task
