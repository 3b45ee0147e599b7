"""How a person's work ends: with a completion code, or with a stop after failed checks."""

from typing import NamedTuple

from annotation.campaigns.completion import completion_code
from annotation.campaigns.models import Campaign, Participant, Purpose, Task
from annotation.work.pool import DEALT, PersonStanding

STOPPED = (
    "Your work here has ended, because too many of your answers to items with a known answer were wrong. "
    "What you did is saved. If you think that this is a mistake, tell the people who run this campaign."
)
QUOTA_REACHED = "You have done your share. Your work is saved. Thank you!"


class Ending(NamedTuple):
    message: str = ""  # empty while the work goes on
    completion_code: str = ""


def so_far(participant: Participant) -> Ending:
    """The ending that has been recorded, if any."""
    if participant.status == Participant.Status.STOPPED:
        return Ending(STOPPED)
    if participant.completed:
        code = completion_code(participant)
        return Ending(f"You have finished. Thank you! Your completion code is {code}", code)
    return Ending()


def conclude(participant: Participant, standing: PersonStanding) -> Ending:
    """Record how the work has ended for a person to whom nothing more is dealt.

    A stop waits until their hand is empty, so that a slip which they undo at once stops nobody.
    """
    campaign, working = participant.campaign, Participant.Status.WORKING
    closed = campaign.state == Campaign.State.CLOSED
    idle = campaign.state == Campaign.State.OPEN and not standing.count_of(DEALT, [Task.State.OPEN])
    if not (closed or idle) or participant.status != working:
        return so_far(participant)
    done, skipped = (standing.tasks[Purpose.REGULAR, own] for own in (Task.State.DONE, Task.State.SKIPPED))
    quota_reached = 0 < campaign.options.quota <= done
    same = Participant.objects.filter(pk=participant.pk, status=working)
    if participant.has_failed():
        participant.status = Participant.Status.STOPPED
        same.update(status=participant.status)
    elif participant.hired and not participant.completed and (quota_reached or done > skipped):
        participant.completed = True
        same.update(completed=True)
    ending = so_far(participant)
    return Ending(QUOTA_REACHED) if quota_reached and idle and not ending.message else ending
