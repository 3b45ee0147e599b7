"""The shared pool: what a person is given next, and on which side each system stands."""

import random
from collections import Counter
from datetime import timedelta
from typing import NamedTuple

from django.db import transaction
from django.db.models import Count, Exists, F, OuterRef, QuerySet
from django.utils import timezone
from django.utils.crypto import salted_hmac

from annotation.kinds import RULES, rules_of
from annotation.models import Campaign, Item, Participant, Purpose, Task
from annotation.work.access import own_tasks

HAND = 2  # the item on the screen, and the next one
HOLDING = (Task.State.OPEN, Task.State.DONE)  # in these states a task fills one of its item's places
REPEAT_DISTANCE = 10  # finished items between an item and its repeat, while the pool lasts
BLOCK = (False, False, True, True)  # sides are shuffled within blocks, so they balance without alternating


class Hand(NamedTuple):
    tasks: list[Task]
    done: int
    left: int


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
        return Hand(tasks, self.done(), self.left())

    def dealing(self) -> bool:
        return self.campaign.state == Campaign.State.OPEN

    def done(self) -> int:
        return self.tasks.filter(state=Task.State.DONE).count()

    def left(self) -> int:
        """Counts the checks and repeats to come, or the number would stand still at each and betray it."""
        given, free = self._given(), self._count_available()
        if not free + given[Purpose.REGULAR]:
            return 0
        total = given[Purpose.REGULAR] + free
        hidden = sum(
            max(0, self._owed(name, total) - given[name]) for name in (Purpose.CHECK, Purpose.REPEAT)
        )
        unfinished = self.tasks.filter(state=Task.State.OPEN).count()
        return free + hidden + unfinished + self._unseen(Purpose.PRACTICE).count()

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
            task.flipped = self._flipped(item, purpose)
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
        rivals = sum(RULES[self.campaign.kind].role in member.roles for member in others)
        return self.available()[: rivals + 1].count() <= rivals

    def _count_available(self) -> int:
        """`available().count()`, without a look at this person's tasks for each item of the pool."""
        mine = self.tasks.filter(item__vacancies__gt=0).exclude(state=Task.State.ABANDONED)
        return self.campaign.items.filter(vacancies__gt=0).count() - mine.values("item").distinct().count()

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
        return min(owed, self.campaign.record.get("check_items", 0)) if purpose == Purpose.CHECK else owed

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

    def _flipped(self, item: Item, purpose: Purpose) -> bool:
        """Balanced for each person and pair of systems."""
        if len(item.outputs) < 2:
            return False
        pair = {"item__first": item.first_id, "item__second": item.second_id}
        block, place = divmod(self.tasks.filter(purpose=purpose, **pair).count(), len(BLOCK))
        return self._secret(purpose, *pair.values(), block).sample(BLOCK, len(BLOCK))[place]

    def _secret(self, *context: object) -> random.Random:
        """Chance that is the same at each call, and that the campaign's seed does not give away."""
        return random.Random(salted_hmac("annotation.pool", repr((self.participant.pk, *context))).digest())


class AdjudicationDealer(Dealer):
    """Deals disputed items, once everybody has finished them or the campaign has stopped."""

    adjudicating = True

    def dealing(self) -> bool:
        return True

    def left(self) -> int:
        return self.available().count() + self.tasks.filter(state=Task.State.OPEN).count()

    def available(self) -> QuerySet[Item]:
        tasks = Task.objects.filter(item=OuterRef("pk"))
        taken = tasks.filter(purpose=Purpose.ADJUDICATION, state__in=HOLDING)
        items = self.campaign.items.filter(~Exists(taken), disputed=True)
        if self.campaign.state == Campaign.State.OPEN:
            unfinished = tasks.filter(purpose=Purpose.REGULAR, state=Task.State.OPEN)
            items = items.filter(~Exists(unfinished), vacancies__lte=0)
        return self._not_mine(items)

    def deal(self) -> Task | None:
        item = self.available().first()
        return self.give(item, Purpose.ADJUDICATION) if item else None
