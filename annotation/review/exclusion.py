"""Taking items out of a campaign, and putting them back. All work on them is kept.

The campaign must be locked.
"""

from django.db.models import F

from annotation.campaigns.models import Item, Purpose, Task
from annotation.kinds.table import rules_of
from annotation.work import copies, pool
from workbench.core.errors import InputError


def purpose_of(item: Item) -> str:
    """What it is for, even while it is excluded."""
    return str(item.exclusion["purpose"] if item.exclusion else item.purpose)


def exclude(item: Item, reason: str) -> None:
    """Its line goes for every system. To drop only the outputs complained of would flatter their systems."""
    if item.exclusion:
        raise InputError("This item is excluded already.")
    if not reason:
        raise InputError("Say why the item is excluded. The reason stays with it.")
    for own in _whole_line(item):
        pool.release(own.tasks.all())
        own.tasks.update(passed=None)  # a faulty check counts neither for nor against anybody
        exclusion = {"reason": reason, "purpose": own.purpose, "wanted": own.wanted}
        Item.objects.filter(pk=own.pk).update(
            purpose=Purpose.EXCLUDED, exclusion=exclusion, wanted=0, vacancies=F("vacancies") - own.wanted
        )
    _count(item, item.purpose, -1)


def include(item: Item) -> None:
    if not item.exclusion:
        raise InputError("This item is not excluded.")
    for own in _whole_line(item):
        purpose, wanted = own.exclusion["purpose"], own.exclusion["wanted"]
        Item.objects.filter(pk=own.pk).update(
            purpose=purpose, exclusion=None, wanted=wanted, vacancies=F("vacancies") + wanted
        )
        for task in own.tasks.filter(state=Task.State.DONE):
            _grade_again(task)
    _count(item, item.exclusion["purpose"], +1)


def _grade_again(task: Task) -> None:
    if task.item.original_id:
        copies.grade(task)
    elif task.item.expected:
        task.passed = rules_of(task).grade(task, task.item.expected).passed
        task.save(update_fields=["passed"])


def _whole_line(item: Item) -> list[Item]:
    """A practice or check item stands alone."""
    if purpose_of(item) != Purpose.REGULAR:
        return [item]
    alike = item.campaign.items.filter(line=item.line, purpose=item.purpose)
    return [own for own in alike if purpose_of(own) == Purpose.REGULAR]


def _count(item: Item, purpose: str, change: int) -> None:
    """People are told how many items are left, which includes the practice and checks that they are owed."""
    campaign = item.campaign
    if purpose == Purpose.PRACTICE:
        campaign.record.practice_items += change
    if purpose == Purpose.CHECK and not item.original_id:  # copies are made as they are needed
        campaign.record.check_items += change
    campaign.save(update_fields=["record"])
