"""The shared pool: what a person is given next, and in which order the outputs stand."""

import random
from collections import Counter
from collections.abc import Collection, Sequence
from datetime import timedelta
from typing import NamedTuple

from django.db import transaction
from django.db.models import Count, Exists, F, OuterRef, QuerySet
from django.utils import timezone
from django.utils.crypto import salted_hmac

from annotation.campaigns.models import Campaign, Item, Participant, Purpose, Task
from annotation.kinds.table import kind_of, rules_of
from annotation.work.access import own_tasks

HAND = 2  # the item on the screen, and the next one
HOLDING = (Task.State.OPEN, Task.State.DONE)  # in these states a task fills one of its item's places
GIVEN = (*HOLDING, Task.State.SKIPPED)
DEALT: tuple[Purpose, ...] = tuple(purpose for purpose in Purpose if purpose != Purpose.ADJUDICATION)
REPEAT_DISTANCE = 10  # finished items between an item and its repeat, while the pool lasts
ROUNDS = 2  # in a block of tasks, each output has each place this often: balanced, but not in rotation


class Hand(NamedTuple):
    tasks: list[Task]
    done: int
    left: int


class Standing(NamedTuple):
    """One person in one campaign."""

    tasks: Counter[tuple[str, str]]  # by purpose and state
    free: int  # items in the pool that they have not had

    def count_of(self, purposes: Collection[str], states: Collection[str]) -> int:
        return sum(self.tasks[purpose, state] for purpose in purposes for state in states)


def standings(person: int | None, campaigns: Sequence[Campaign]) -> dict[int, Standing]:
    """Where a person stands in each of these campaigns, by its id."""
    own = Task.objects.filter(participant__campaign__in=campaigns, participant__user=person).order_by()
    in_pool = Item.objects.filter(campaign__in=campaigns, vacancies__gt=0).order_by()
    had = own.filter(item__vacancies__gt=0, purpose__in=DEALT, state__in=GIVEN)
    free = Counter(dict(in_pool.values_list("campaign").annotate(Count("id"))))
    free.subtract(dict(had.values_list("participant__campaign").annotate(Count("item", distinct=True))))
    found = {campaign.pk: Standing(Counter(), free[campaign.pk]) for campaign in campaigns}
    for pk, purpose, state, count in own.values_list("participant__campaign", "purpose", "state").annotate(
        Count("id")
    ):
        found[pk].tasks[purpose, state] = count
    return found


def lock(campaign: Campaign) -> None:
    """Draws and saves of one campaign take turns, within a transaction. Renews the campaign's fields."""
    campaign.refresh_from_db(from_queryset=Campaign.objects.select_for_update())


def set_state(task: Task, state: str) -> None:
    """Change a task's state, without saving it, and take or free its place on the item."""
    freed = (task.state in HOLDING) - (state in HOLDING)
    if freed and task.purpose == Purpose.REGULAR:
        Item.objects.filter(pk=task.item_id).update(vacancies=F("vacancies") + freed)
    task.state = state


def release(tasks: QuerySet[Task]) -> None:
    """Return the unfinished among these to the pool. Their people keep what they did, and may finish it."""
    for task in tasks.filter(state=Task.State.OPEN):
        set_state(task, Task.State.ABANDONED)
        task.save(update_fields=["state"])


class Dealer:
    """Deals one person their tasks. `deal` and `give` are steps of `draw`, which holds the lock."""

    adjudicating = False

    def __init__(self, participant: Participant) -> None:
        self.participant = participant
        self.campaign = participant.campaign
        self.tasks = own_tasks(participant, self.adjudicating)

    def draw(self) -> Hand:
        """The person's open tasks, made up to a full hand. Repeating the call takes nothing more."""
        with transaction.atomic():
            lock(self.campaign)
            held = self.tasks.filter(state=Task.State.OPEN)
            if self.dealing():
                held.update(touched=timezone.now())
                stale = timezone.now() - timedelta(minutes=self.campaign.options.hold_minutes)
                release(
                    Task.objects.filter(participant__in=self.campaign.participants.all(), touched__lt=stale)
                )
                for place in range(held.count(), HAND):
                    if (place and self._scarce()) or not self.deal():
                        break
        tasks = list(held.select_related("item__campaign", "participant")[:HAND]) if self.dealing() else []
        standing = standings(self.participant.user_id, [self.campaign])[self.campaign.pk]
        return Hand(tasks, self.done(standing), self.left(standing))

    def dealing(self) -> bool:
        return self.campaign.state == Campaign.State.OPEN

    def done(self, standing: Standing) -> int:
        return standing.count_of([Purpose.ADJUDICATION] if self.adjudicating else DEALT, [Task.State.DONE])

    def left(self, standing: Standing) -> int:
        """Counts the checks and repeats to come, or the number would stand still at each and betray it."""
        given = {purpose: standing.count_of([purpose], GIVEN) for purpose in DEALT}
        if not (total := given[Purpose.REGULAR] + standing.free):
            return 0
        repeatable = total - standing.tasks[Purpose.REGULAR, Task.State.SKIPPED]
        owed = {
            Purpose.PRACTICE: self.campaign.record.practice_items,
            Purpose.CHECK: self._owed(Purpose.CHECK, total),
            Purpose.REPEAT: min(self._owed(Purpose.REPEAT, total), repeatable),
        }
        extra = sum(max(0, count - given[purpose]) for purpose, count in owed.items())
        return standing.free + extra + standing.count_of(DEALT, [Task.State.OPEN])

    def available(self) -> QuerySet[Item]:
        return self._not_mine(self.campaign.items.filter(vacancies__gt=0))

    def deal(self) -> Task | None:
        if practice := self._unseen(Purpose.PRACTICE).first():
            return self.give(practice, Purpose.PRACTICE)
        given, item = self._given(), self.available().first()
        due = {
            name
            for name in (Purpose.CHECK, Purpose.REPEAT)
            if given[name] < self._owed(name, given[Purpose.REGULAR])
        }
        if Purpose.CHECK in due and (check := self._unseen(Purpose.CHECK).first()):
            return self.give(check, Purpose.CHECK)
        if Purpose.REPEAT in due and (repeat := self._repeat(REPEAT_DISTANCE if item else 0)):
            return repeat
        return self.give(item, Purpose.REGULAR) if item else None

    def give(self, item: Item, purpose: Purpose) -> Task:
        """A new task, or the one that this person abandoned, with their work on it."""
        task = self.tasks.filter(item=item, purpose=purpose, state=Task.State.ABANDONED).first()
        if task is None:
            turn = self.participant.tasks.filter(item=item).count()
            task = Task(item=item, participant=self.participant, purpose=purpose, turn=turn, state="")
            task.order = self._order(item, purpose)
            task.suggestion = None if self.adjudicating else item.suggestion
            task.answer = rules_of(task).blank(task)
        set_state(task, Task.State.OPEN)
        task.touched = timezone.now()
        task.save()
        return task

    def _scarce(self) -> bool:
        """Near the end nobody holds an item in reserve that somebody else could be working on."""
        others = self.campaign.project.memberships.filter(revoked=False).exclude(
            person=self.participant.user_id
        )
        rivals = sum(kind_of(self.campaign).role in member.roles for member in others)
        return self.available()[: rivals + 1].count() <= rivals

    def _not_mine(self, items: QuerySet[Item]) -> QuerySet[Item]:
        mine = self.tasks.filter(item=OuterRef("pk")).exclude(state=Task.State.ABANDONED)
        return items.filter(~Exists(mine))

    def _unseen(self, purpose: Purpose) -> QuerySet[Item]:
        return self._not_mine(self.campaign.items.filter(purpose=purpose))

    def _given(self) -> Counter[str]:
        tasks = self.tasks.exclude(state=Task.State.ABANDONED).order_by()
        return Counter(dict(tasks.values_list("purpose").annotate(Count("id"))))

    def _owed(self, purpose: Purpose, regular: int) -> int:
        """How many checks or repeats go with this many items. Each falls at a secret place in its stretch."""
        options = self.campaign.options
        whole, part = divmod(regular * (options.checks if purpose == Purpose.CHECK else options.repeats), 100)
        owed = whole + (self._secret(purpose, whole).randrange(100) < part)
        return min(owed, self.campaign.record.check_items) if purpose == Purpose.CHECK else owed

    def _repeat(self, distance: int) -> Task | None:
        repeated = (
            self.tasks.filter(purpose=Purpose.REPEAT).exclude(state=Task.State.ABANDONED).values("item")
        )
        finished = self.tasks.filter(state=Task.State.DONE, purpose=Purpose.REGULAR).exclude(
            item__in=repeated
        )
        if (count := finished.count() - distance) <= 0:
            return None
        original = finished[self._secret("original", count).randrange(count)]
        task = self.give(original.item, Purpose.REPEAT)
        if not task.revision:
            task.suggestion = original.suggestion
            task.save(update_fields=["suggestion"])
        return task

    def _order(self, item: Item, purpose: Purpose) -> list[int]:
        """The outputs from left to right. Places are balanced for each person and set of systems."""
        count = len(item.outputs)
        if count < 2:
            return list(range(count))
        earlier = self.tasks.filter(purpose=purpose, item__systems=item.systems).count()
        block, turn = divmod(earlier, ROUNDS * count)
        chance = self._secret(purpose, *item.systems, block)
        ring = chance.sample(range(count), count)
        start = chance.sample(range(count), ROUNDS * count, counts=[ROUNDS] * count)[turn]
        return ring[start:] + ring[:start]

    def _secret(self, *context: object) -> random.Random:
        """Chance that is the same at each call, and that the campaign's seed does not give away."""
        return random.Random(salted_hmac("annotation.pool", repr((self.participant.pk, *context))).digest())


class AdjudicationDealer(Dealer):
    """Deals disputed items, once everybody has finished them or the campaign has stopped."""

    adjudicating = True

    def dealing(self) -> bool:
        return True

    def left(self, standing: Standing) -> int:
        return self._waiting().count() + standing.tasks[Purpose.ADJUDICATION, Task.State.OPEN]

    def available(self) -> QuerySet[Item]:
        return self._not_mine(self._waiting())

    def deal(self) -> Task | None:
        """Skipped disputes come round again once the hand is empty, from the next draw on."""
        if item := self.available().first():
            return self.give(item, Purpose.ADJUDICATION)
        if not self.tasks.filter(state=Task.State.OPEN).exists():
            self.tasks.filter(state=Task.State.SKIPPED).update(state=Task.State.ABANDONED)
        return None

    def _waiting(self) -> QuerySet[Item]:
        tasks = Task.objects.filter(item=OuterRef("pk"))
        taken = tasks.filter(purpose=Purpose.ADJUDICATION, state__in=HOLDING)
        items = self.campaign.items.filter(~Exists(taken), disputed=True)
        if self.campaign.state == Campaign.State.OPEN:
            unfinished = tasks.filter(purpose=Purpose.REGULAR, state=Task.State.OPEN)
            items = items.filter(~Exists(unfinished), vacancies__lte=0)
        return items
