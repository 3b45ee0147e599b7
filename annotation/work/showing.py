"""All that annotators and judges are told. Nothing here names a system, a line, a check or a repeat."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from django.db.models import Q

from annotation.campaigns.models import Campaign, Participant, Purpose, Task
from annotation.campaigns.trail import Decision
from annotation.kinds.table import kind_of, rules_of
from annotation.work import access, copies, ending, pool
from annotation.work.documents import document_of
from annotation.work.fingerprint import fingerprint
from workbench.core.errors import InputError
from workbench.projects.models import Membership

WAITING = {
    Campaign.State.PREPARING: "This campaign is being prepared. The first item will appear here by itself.",
    Campaign.State.PAUSED: "This campaign is paused. Your work is saved. This page goes on when it resumes.",
    Campaign.State.CLOSED: "This campaign is closed. Thank you for your work.",
    Campaign.State.OPEN: "Nothing is left for you at the moment. Your work is saved. Thank you!",
}
EXCLUDED = "A researcher has taken this item out of the campaign, so you need not finish it."
SHOWN_CORRECTIONS = 3
REMOVED = "You are no longer part of this campaign. What you finished is kept."
NO_DISPUTES = "No disputed item waits. One appears here once all its people have finished it."


def title(campaign: Campaign) -> str:
    return f"{kind_of(campaign).rules.title_of(campaign)} #{campaign.pk}"


def campaign_records(member: Membership, **only: int) -> list[dict[str, Any]]:
    """The campaigns that a member may work on."""
    joined = Participant.objects.filter(campaign__project=member.project, user=member.person)
    participants = {own.campaign_id: own for own in joined.select_related("campaign")}
    admitted = Q(everyone=True) | Q(pk__in=[pk for pk, own in participants.items() if own.active])
    found = Campaign.objects.filter(admitted, project=member.project, imported=False, **only)
    campaigns = [
        campaign for campaign in found if access.admits(campaign, member, participants.get(campaign.pk))
    ]
    standings = pool.standings(member.person_id, campaigns)
    return [_record(own, participants.get(own.pk), standings[own.pk]) for own in campaigns]


def _record(
    campaign: Campaign, participant: Participant | None, standing: pool.PersonStanding
) -> dict[str, Any]:
    done, left, end = 0, min(standing.free, campaign.options.quota or standing.free), ending.Ending()
    if participant:
        dealer = copies.dealer_for(participant)
        done, left = dealer.done(standing), dealer.left(standing)
        over = not left or campaign.state == Campaign.State.CLOSED
        end = ending.conclude(participant, standing) if over else ending.so_far(participant)
    facts = {name: getattr(campaign, name) for name in ("id", "kind", "state", "guidelines")}
    return {
        **facts,
        "title": title(campaign),
        "done": done,
        "left": left,
        "ending": end.message,
        "completion_code": end.completion_code,
    }


def feedback(task: Task) -> dict[str, Any] | None:
    if task.purpose != Purpose.PRACTICE or task.state != Task.State.DONE:
        return None
    return rules_of(task).grade(task, task.item.expected or {})._asdict()


def notices(task: Task) -> list[str]:
    """What researchers did that the task's person should know of."""
    item = task.item
    if item.exclusion:
        return [EXCLUDED]
    if not task.look_again:
        return []
    request = item.decisions.filter(action__in=[Decision.Action.ASK, Decision.Action.CORRECT]).last()
    if request and request.action == Decision.Action.ASK:
        return [f"A researcher asks you to look at this item again. {request.note}".strip()]
    corrections = ", ".join(map(str, item.corrections_since(item.text_version - SHOWN_CORRECTIONS)))
    return [
        f"The text was corrected: {corrections}. Your work has carried over. Please check it at these words."
    ]


def task_records(tasks: Sequence[Task]) -> list[dict[str, Any]]:
    """Each with its place among its person's tasks, or among their adjudications."""
    series: dict[tuple[int, bool], list[int]] = defaultdict(list)
    documents: dict[
        tuple[int, str, int | None], int
    ] = {}  # a document goes by the id of its person's first task in it
    others = Task.objects.filter(participant__in={task.participant_id for task in tasks})
    for pk, participant, purpose, passage in others.values_list(
        "pk", "participant", "purpose", "item__passage"
    ):
        series[participant, purpose == Purpose.ADJUDICATION].append(pk)
        if passage is not None:
            documents.setdefault((participant, purpose, passage), pk)
    return [
        _task_record(task, series[task.participant_id, task.purpose == Purpose.ADJUDICATION])
        | {"document": documents.get((task.participant_id, task.purpose, task.item.passage))}
        for task in tasks
    ]


def _task_record(task: Task, series: list[int]) -> dict[str, Any]:
    rules, place = rules_of(task), series.index(task.pk)
    facts = ("id", "flagged", "comment", "seconds", "revision")
    return {
        **{name: getattr(task, name) for name in facts},
        "state": Task.State.OPEN if task.look_again and not task.item.exclusion else task.state,
        "notices": notices(task),
        "number": place + 1,
        "previous": series[place - 1] if place else None,
        "next": series[place + 1] if place + 1 < len(series) else None,
        "practice": task.purpose == Purpose.PRACTICE,
        "feedback": feedback(task),
        "content": rules.content(task),
        "fingerprint": fingerprint(task),
        "answer": rules.shown(task, task.answer),
    }


def document_record(task: Task, sent: Sequence[Task] = ()) -> dict[str, Any]:
    """The document of a task that has one, with the records of its tasks apart from those `sent` already."""
    tasks, segments = document_of(task, sent)
    return {
        "id": tasks[0].pk,
        "segments": segments,
        "tasks": task_records([own for own in tasks if own not in sent]),
    }


def versions(task: Task, answer: dict[str, Any]) -> dict[str, Any]:
    """Both sides of a conflict in words, and whether the `answer` that was sent could finish the task."""
    rules = rules_of(task)
    try:
        sent, whole = rules.read(task, answer, finished=True), True
    except InputError:
        sent, whole = rules.read(task, answer, finished=False), False
    return {"stored": rules.describe(task, task.answer), "sent": rules.describe(task, sent), "whole": whole}


def draw(participant: Participant, adjudicating: bool) -> dict[str, Any]:
    """Fill the person's hand. The message says why it is empty, if it is."""
    hand = (pool.AdjudicationDealer if adjudicating else copies.dealer_for)(participant).draw()
    message = NO_DISPUTES if adjudicating else WAITING[Campaign.State(participant.campaign.state)]
    if not (hand.tasks or adjudicating):
        message = ending.conclude(participant, hand.standing).message or message
    tasks = task_records(hand.tasks)
    one_of_each = {(own.item.passage, own.purpose): own for own in hand.tasks if own.item.passage is not None}
    documents = [document_record(task, hand.tasks) for task in one_of_each.values()]
    progress = {"done": hand.done, "left": hand.left, "message": "" if tasks else message}
    return {"campaign_key": participant.campaign.key.hex, "tasks": tasks, "documents": documents, **progress}
