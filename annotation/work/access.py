"""Who may work on a campaign, and who may read and change a task."""

from django.db.models import Q, QuerySet

from annotation.campaigns.models import Campaign, Item, Participant, Purpose, Task, TaskQuerySet
from annotation.kinds.table import kind_of
from workbench.projects.models import Membership
from workbench.storage.database import row_by_id


def has_role(campaign: Campaign, member: Membership) -> bool:
    """An account that a join link made has its role in that link's campaign alone."""
    if member.confined_to not in (None, campaign.key):
        return False
    return member.is_researcher or kind_of(campaign).role in member.roles


def may_work(campaign: Campaign, member: Membership) -> bool:
    return admits(campaign, member, campaign.participants.filter(user=member.person_id).first())


def admits(campaign: Campaign, member: Membership, participant: Participant | None) -> bool:
    """As `may_work`, for a caller that knows whether the member is a participant."""
    if campaign.imported or not has_role(campaign, member) or (participant and participant.gone):
        return False
    return campaign.everyone or bool(participant and participant.active)


def can_return_to(task: Task) -> bool:
    """Whether its person is still there to change it."""
    campaign, participant = task.item.campaign, task.participant
    member = campaign.project.memberships.filter(person=participant.user_id, revoked=False).first()
    if member is None:
        return False
    if task.purpose == Purpose.ADJUDICATION:
        return member.is_researcher
    return participant.status != Participant.Status.STOPPED and admits(campaign, member, participant)


def join(campaign: Campaign, member: Membership) -> Participant:
    defaults = {"name": member.person.name, "active": campaign.everyone}
    return campaign.participants.get_or_create(user=member.person, defaults=defaults)[0]


def own_tasks(participant: Participant, adjudicating: bool) -> TaskQuerySet:
    adjudications = Q(purpose=Purpose.ADJUDICATION)
    return participant.tasks.filter(adjudications if adjudicating else ~adjudications)


def readable_tasks(member: Membership) -> QuerySet[Task]:
    """Researchers read everybody's tasks, and others their own."""
    tasks = Task.objects.filter(participant__campaign__project=member.project)
    return tasks.select_related("item__campaign", "participant") if member.is_researcher else tasks_of(member)


def tasks_of(member: Membership) -> QuerySet[Task]:
    """The tasks that a member may change."""
    tasks = Task.objects.filter(
        participant__campaign__project=member.project, participant__user=member.person
    )
    allowed = tasks if member.is_researcher else tasks.exclude(purpose=Purpose.ADJUDICATION)
    return allowed.select_related("item__campaign", "participant")


def task_to_save(member: Membership, pk: int) -> Task | None:
    """One of `tasks_of`, with what a save reads. Four plain reads take a third of the time of that join."""
    task = row_by_id(Task, pk)
    if task is None or (task.purpose == Purpose.ADJUDICATION and not member.is_researcher):
        return None
    participant = row_by_id(Participant, task.participant_id)
    if participant is None or participant.user_id != member.person_id:
        return None
    campaign = row_by_id(Campaign, participant.campaign_id, deferred=("guidelines", "rows", "doubts"))
    item = row_by_id(Item, task.item_id, deferred=("context", "links"))
    if campaign is None or item is None or campaign.project_id != member.project_id:
        return None
    task.item, task.participant = item, participant
    item.campaign = participant.campaign = campaign
    return task
