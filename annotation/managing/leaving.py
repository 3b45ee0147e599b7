"""People who leave a campaign or come back to it, and what becomes of their items."""

from typing import Any

from django import forms
from django.db import transaction
from django.db.models import F, OuterRef, Subquery
from django.utils import timezone

from annotation.campaigns.models import Campaign, Participant, Purpose, Task
from annotation.campaigns.trail import Revision
from annotation.managing.changing import CampaignChange
from annotation.work import adjudication, pool
from workbench.core.errors import InputError

Status = Participant.Status


class StatusForm(CampaignChange):
    title = "Change a person’s status"
    intro = "Nothing is deleted, and each of these can be taken back."

    participant = forms.ModelChoiceField(Participant.objects.none(), label="Person")
    status = forms.ChoiceField(
        choices=[
            (
                Status.WORKING.value,
                "Working: they get items, and their failed checks are forgiven",
            ),
            (Status.LEFT.value, "Left: their unfinished items go to others, and their answers count"),
            (
                Status.SET_ASIDE.value,
                "Set aside: all their items go to others, and their answers do not count",
            ),
        ],
        widget=forms.RadioSelect,
    )

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if self.campaign:
            self.fields["participant"].queryset = self.campaign.participants.all()  # type: ignore[attr-defined]

    @transaction.atomic
    def save(self) -> Campaign:
        if self.campaign.imported:
            raise InputError("Nobody works on an imported campaign. Leave people out on its results page.")
        pool.lock(self.campaign)
        participant, status = self.cleaned_data["participant"], self.cleaned_data["status"]
        participant.refresh_from_db()
        if participant.status == Status.SET_ASIDE and status != Status.SET_ASIDE:
            _count_again(participant)
        if status == Status.WORKING:
            participant.forgiven = participant.failed_checks()
        else:
            pool.release(participant.tasks.all())
            if participant.tasks.filter(look_again=True).update(look_again=False):  # nobody waits for them
                Campaign.objects.filter(pk=self.campaign.pk).update(decisions=F("decisions") + 1)
        if status == Status.SET_ASIDE:
            _set_aside(participant)
        participant.status = status
        participant.save(update_fields=["status", "forgiven"])
        return self.campaign


def _set_aside(participant: Participant) -> None:
    """Their finished tasks become abandoned ones. Each keeps its answer, and its history says it was done."""
    finished = participant.tasks.filter(state=Task.State.DONE, purpose__in=(Purpose.REGULAR, Purpose.REPEAT))
    for task in finished.with_items(participant.campaign):
        _move(task, Task.State.ABANDONED)


def _count_again(participant: Participant) -> None:
    applied = Revision.objects.filter(task=OuterRef("pk"), number__isnull=False, carried=False).order_by(
        "-number"
    )
    tasks = participant.tasks.alias(last_state=Subquery(applied.values("state")[:1]))
    set_aside = tasks.filter(
        state=Task.State.ABANDONED, last_state=Task.State.DONE, purpose__in=(Purpose.REGULAR, Purpose.REPEAT)
    )
    for task in set_aside.with_items(participant.campaign):
        _move(task, Task.State.DONE)


def _move(task: Task, state: str) -> None:
    """Into or out of the answers that count. The new revision number makes results and disputes follow."""
    counted_before = task.answer if task.state == Task.State.DONE else None
    pool.set_state(task, state)
    task.revision += 1
    task.touched = timezone.now()
    task.save(update_fields=["state", "revision", "touched"])
    if task.purpose == Purpose.REGULAR:
        adjudication.review(task, counted_before)
