"""All that annotators and judges are told. Nothing here names a system, a line, a check or a repeat."""

from typing import Any

from annotation.kinds import RULES, rules_of
from annotation.models import Campaign, Participant, Purpose, Task
from annotation.work import access, pool
from workbench.projects.models import Membership

WAITING = {
    Campaign.State.PREPARING: "This campaign is being prepared. The first item will appear here by itself.",
    Campaign.State.PAUSED: "This campaign is paused. Your work is saved. This page goes on when it resumes.",
    Campaign.State.CLOSED: "This campaign is closed. Thank you for your work.",
    Campaign.State.OPEN: "Nothing is left for you at the moment. Your work is saved. Thank you!",
}
REMOVED = "You are no longer part of this campaign. What you finished is kept."
NO_DISPUTES = "No disputed item waits. One appears here once all its people have finished it."


def title(campaign: Campaign) -> str:
    return f"{RULES[campaign.kind].title} #{campaign.pk}"


def campaigns_of(member: Membership) -> list[Campaign]:
    campaigns = Campaign.objects.filter(project=member.project, imported=False)
    return [campaign for campaign in campaigns if access.may_work(campaign, member)]


def campaign_record(campaign: Campaign, member: Membership) -> dict[str, Any]:
    participant = campaign.participants.filter(user=member.person).first()
    if participant:
        dealer = pool.Dealer(participant)
        done, left = dealer.done(), dealer.left()
    else:
        done, left = 0, campaign.items.filter(vacancies__gt=0).count()
    facts = {name: getattr(campaign, name) for name in ("id", "kind", "state", "guidelines")}
    return {**facts, "title": title(campaign), "done": done, "left": left}


def feedback(task: Task) -> dict[str, Any] | None:
    if task.purpose != Purpose.PRACTICE or task.state != Task.State.DONE:
        return None
    return rules_of(task).grade(task, task.item.expected or {})._asdict()


def task_record(task: Task) -> dict[str, Any]:
    rules = rules_of(task)
    own = access.own_tasks(task.participant, task.purpose == Purpose.ADJUDICATION).values_list(
        "id", flat=True
    )
    facts = ("id", "state", "flagged", "comment", "seconds", "revision")
    return {
        **{name: getattr(task, name) for name in facts},
        "number": own.filter(id__lte=task.pk).count(),
        "previous": own.filter(id__lt=task.pk).last(),
        "next": own.filter(id__gt=task.pk).first(),
        "practice": task.purpose == Purpose.PRACTICE,
        "feedback": feedback(task),
        "content": rules.content(task),
        "answer": rules.shown(task, task.answer),
    }


def draw(participant: Participant, adjudicating: bool) -> dict[str, Any]:
    """Fill the person's hand. The message says why it is empty, if it is."""
    hand = (pool.AdjudicationDealer if adjudicating else pool.Dealer)(participant).draw()
    message = NO_DISPUTES if adjudicating else WAITING[Campaign.State(participant.campaign.state)]
    tasks = [task_record(task) for task in hand.tasks]
    return {"tasks": tasks, "done": hand.done, "left": hand.left, "message": "" if tasks else message}
