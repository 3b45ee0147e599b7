"""The shared pool: what a person is given next, and in which order the outputs stand."""

import math
import random
from collections import Counter
from collections.abc import Collection, Sequence
from datetime import timedelta
from typing import NamedTuple

from django.db import connection, transaction
from django.db.models import Count, Exists, F, OuterRef, Q, QuerySet
from django.utils import timezone
from django.utils.crypto import salted_hmac

from annotation.campaigns.models import Campaign, Item, Participant, Purpose, Task, TaskQuerySet
from annotation.kinds.table import kind_of, rules_of
from annotation.work.access import has_role, own_tasks
from workbench.projects.models import Membership

HAND = 2  # the item on the screen, and the next one. A document is dealt whole, and so may exceed this
HOLDING = (Task.State.OPEN, Task.State.DONE)  # in these states a task fills one of its item's places
GIVEN = (*HOLDING, Task.State.SKIPPED)
DEALT = (Purpose.REGULAR, Purpose.PRACTICE, Purpose.CHECK, Purpose.REPEAT)
# Tasks that come back for a second look. They count as before, until their people change them.
ASKED_AGAIN = Q(
    look_again=True, state__in=(Task.State.DONE, Task.State.SKIPPED), item__purpose=Purpose.REGULAR
)
REPEAT_DISTANCE = 10  # finished items between an item and its repeat, while the pool lasts
ROUNDS = 2  # in a block of tasks, each output has each place this often: balanced, but not in rotation


class Hand(NamedTuple):
    tasks: list[Task]
    done: int
    left: int
    standing: "PersonStanding"


class PersonStanding(NamedTuple):
    """One person in one campaign."""

    tasks: Counter[tuple[str, str]]  # by purpose and state
    free: int  # items in the pool that they have not had
    again: Counter[tuple[str, str]]  # those of `tasks` that have come back for a second look

    def count_of(self, purposes: Collection[str], states: Collection[str]) -> int:
        return sum(self.tasks[purpose, state] for purpose in purposes for state in states)

    def asked_again(self, purposes: Collection[str], states: Collection[str] = GIVEN) -> int:
        return sum(self.again[purpose, state] for purpose in purposes for state in states)


def standings(person: int | None, campaigns: Sequence[Campaign]) -> dict[int, PersonStanding]:
    """Where a person stands in each of these campaigns, by its id."""
    own = Task.objects.filter(participant__campaign__in=campaigns, participant__user=person).order_by()
    in_pool = Item.objects.filter(campaign__in=campaigns, vacancies__gt=0).order_by()
    had = own.filter(item__vacancies__gt=0, purpose__in=DEALT, state__in=GIVEN)
    free = Counter(dict(in_pool.values_list("campaign").annotate(Count("id"))))
    free.subtract(dict(had.values_list("participant__campaign").annotate(Count("item", distinct=True))))
    found = {campaign.pk: PersonStanding(Counter(), free[campaign.pk], Counter()) for campaign in campaigns}
    counts = own.values_list("participant__campaign", "purpose", "state").annotate(Count("id"))
    for pk, purpose, state, count in counts:
        found[pk].tasks[purpose, state] = count
    for pk, purpose, state, count in counts.filter(ASKED_AGAIN):
        found[pk].again[purpose, state] = count
    return found


def lock(campaign: Campaign) -> None:
    """Draws and saves of one campaign take turns, within a transaction. Renews the campaign's fields."""
    campaign.refresh_from_db(from_queryset=Campaign.objects.select_for_update())


def lock_campaign_of(task_id: int) -> None:
    """As `lock`, before the task is read. On SQLite the transaction has locked the whole database already."""
    if connection.features.has_select_for_update:
        list(Campaign.objects.filter(items__tasks=task_id).select_for_update(of=["self"]).values_list("pk"))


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


def _forsaken(campaign: Campaign) -> QuerySet[Task]:
    """The tasks that have been left alone for too long, or whose people have lost their access."""
    stale = timezone.now() - timedelta(minutes=campaign.options.hold_minutes)
    revoked = Membership.objects.filter(project=campaign.project_id, revoked=True).values("person")
    tasks = Task.objects.filter(participant__in=campaign.participants.all())
    return tasks.filter(Q(touched__lt=stale) | Q(participant__user__in=revoked))


def has_work(campaign: Campaign) -> bool:
    """Whether a newcomer would get an item."""
    forsaken = _forsaken(campaign).filter(state=Task.State.OPEN, purpose=Purpose.REGULAR)
    return campaign.items.filter(vacancies__gt=0).exists() or forsaken.exists()


def _first_with_their_documents(tasks: TaskQuerySet) -> TaskQuerySet:
    first = list(tasks.values_list("pk", "item__passage")[:HAND])
    passages = [passage for _, passage in first if passage is not None]
    return tasks.filter(Q(pk__in=[pk for pk, _ in first]) | Q(item__passage__in=passages))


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
                release(_forsaken(self.campaign))
                while (count := held.count()) < HAND:
                    if (count and self._scarce()) or not self.deal():
                        break
        hand = self.tasks.filter(Q(state=Task.State.OPEN) | ASKED_AGAIN)
        tasks = _first_with_their_documents(hand).with_items(self.campaign) if self.dealing() else []
        standing = standings(self.participant.user_id, [self.campaign])[self.campaign.pk]
        return Hand(tasks, self.done(standing), self.left(standing), standing)

    def dealing(self) -> bool:
        return self.campaign.state == Campaign.State.OPEN

    def done(self, standing: PersonStanding) -> int:
        finished = [Purpose.ADJUDICATION] if self.adjudicating else DEALT, [Task.State.DONE]
        return standing.count_of(*finished) - standing.asked_again(*finished)

    def left(self, standing: PersonStanding) -> int:
        """Counts the checks and repeats to come, or the number would stand still at each and betray it."""
        given = {purpose: standing.count_of([purpose], GIVEN) for purpose in DEALT}
        in_hand = standing.count_of(DEALT, [Task.State.OPEN]) + standing.asked_again(DEALT)
        if self.participant.status == Participant.Status.STOPPED:
            return in_hand
        free = standing.free
        if quota := self.campaign.options.quota:
            free = min(free, max(0, quota - standing.count_of([Purpose.REGULAR], HOLDING)))
        if not (total := given[Purpose.REGULAR] + free):
            return 0
        repeatable = total - standing.tasks[Purpose.REGULAR, Task.State.SKIPPED]
        owed = {
            Purpose.PRACTICE: self.campaign.record.practice_items,
            Purpose.CHECK: self._owed(Purpose.CHECK, total),
            Purpose.REPEAT: min(self._owed(Purpose.REPEAT, total), repeatable),
        }
        extra = sum(max(0, count - given[purpose]) for purpose, count in owed.items())
        return free + extra + in_hand

    def room(self) -> float:
        """How many more regular items the quota allows. Skipped ones do not count."""
        if not (quota := self.campaign.options.quota):
            return math.inf
        return quota - self.tasks.filter(purpose=Purpose.REGULAR, state__in=HOLDING).count()

    def available(self) -> QuerySet[Item]:
        return self._not_mine(self.campaign.items.filter(vacancies__gt=0))

    def deal(self) -> list[Task]:
        """One more item, or one more document. Gives nothing if nothing is left."""
        if self.participant.has_failed():
            return []
        if practice := self._next(self._unseen(Purpose.PRACTICE)):
            return self.give(practice, Purpose.PRACTICE)
        given, has_room = self._given(), self.room() > 0
        more = has_room and self.available().exists()
        checks_due, repeats_due = (
            self._owed(purpose, given[Purpose.REGULAR]) - given[purpose]
            for purpose in (Purpose.CHECK, Purpose.REPEAT)
        )
        if checks_due > 0 and (checks := self.next_check(given[Purpose.CHECK], more)):
            # A check of several lines waits for some of them to fall due, or it would always come second.
            awaited = self._secret("lines", given[Purpose.CHECK]).randint(1, len(checks))
            if checks_due >= awaited or not more:
                return self.give_check(checks)
        if repeats_due > 0 and (repeats := self._repeat(repeats_due, REPEAT_DISTANCE if more else 0)):
            return repeats
        return self.give(self.next_regular(), Purpose.REGULAR) if has_room else []

    def next_regular(self) -> list[Item]:
        return self._next(self.available())

    def next_check(self, number: int, more: bool) -> list[Item]:
        """For a person who has had `number` checks. `more` says whether regular items are still to come."""
        return self._next(self._unseen(Purpose.CHECK))

    def give_check(self, items: list[Item]) -> list[Task]:
        return self.give(items, Purpose.CHECK)

    def most_checks(self, regular: int) -> int:
        """How many checks there are for a person with this many regular items."""
        return self.campaign.record.check_items

    def give(self, items: Sequence[Item], purpose: Purpose) -> list[Task]:
        """Tasks for one item or one document's. Those that this person abandoned return with their work."""
        if not items:
            return []
        earlier = list(self.participant.tasks.filter(item__in=items))
        turns = Counter(task.item_id for task in earlier)
        resumed = {
            task.item_id: task
            for task in earlier
            if (task.purpose, task.state) == (purpose, Task.State.ABANDONED) and not task.final
        }
        order, new = self._order(items[0], purpose), []
        for item in items:
            if item.pk not in resumed:
                task = Task(
                    item=item, participant=self.participant, purpose=purpose, turn=turns[item.pk], order=order
                )
                task.suggestion = rules_of(task).offered(item)
                task.answer = rules_of(task).blank(task)
                new.append(task)
        again = self.tasks.filter(pk__in=[task.pk for task in resumed.values()])
        again.update(state=Task.State.OPEN, touched=timezone.now())
        if purpose == Purpose.REGULAR:
            Item.objects.filter(pk__in=[item.pk for item in items]).update(vacancies=F("vacancies") - 1)
        return [*resumed.values(), *Task.objects.bulk_create(new)]

    def _next(self, items: QuerySet[Item]) -> list[Item]:
        """The first of these, with those that are in its document."""
        items = items.defer("source", "target", "context", "links")
        first = items.first()
        if first is None:
            return []
        return [first] if first.passage is None else list(items.filter(passage=first.passage))

    def _scarce(self) -> bool:
        """Near the end nobody holds an item in reserve that somebody else could be working on."""
        others = self.campaign.project.memberships.filter(revoked=False).exclude(
            person=self.participant.user_id
        )
        role = kind_of(self.campaign).role
        rivals = sum(role in member.roles and has_role(self.campaign, member) for member in others)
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
        return min(owed, self.most_checks(regular)) if purpose == Purpose.CHECK else owed

    def _repeat(self, most: int, distance: int) -> list[Task]:
        """A finished item again, and up to `most` in all from its document."""
        repeated = (
            self.tasks.filter(purpose=Purpose.REPEAT).exclude(state=Task.State.ABANDONED).values("item")
        )
        finished = self.tasks.counted().filter(item__purpose=Purpose.REGULAR).exclude(item__in=repeated)
        if (count := finished.count() - distance) <= 0:
            return []
        originals = [finished[self._secret("original", count).randrange(count)]]
        if (passage := originals[0].item.passage) is not None:
            originals = list(finished.filter(item__passage=passage, pk__gte=originals[0].pk)[:most])
        for original in originals:
            original.item.suggestion = original.suggestion  # not saved: only the new task takes it
        return self.give([original.item for original in originals], Purpose.REPEAT)

    def _order(self, item: Item, purpose: Purpose) -> list[int]:
        """The outputs from left to right. Places are balanced for each person and set of systems.

        They are the same throughout a document, which counts once.
        """
        count = len(item.outputs)
        if count < 2:
            return list(range(count))
        alike = self.tasks.filter(purpose=purpose, item__systems=item.systems).order_by()
        if item.passage is not None and (begun := alike.filter(item__passage=item.passage).first()):
            return list(begun.order)
        earlier = alike.aggregate(
            alone=Count("pk", filter=Q(item__passage=None)), documents=Count("item__passage", distinct=True)
        )
        block, turn = divmod(sum(earlier.values()), ROUNDS * count)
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

    def left(self, standing: PersonStanding) -> int:
        held = standing.tasks[Purpose.ADJUDICATION, Task.State.OPEN]
        return self._waiting().count() + held + standing.asked_again([Purpose.ADJUDICATION])

    def available(self) -> QuerySet[Item]:
        return self._not_mine(self._waiting())

    def deal(self) -> list[Task]:
        """Skipped disputes come round again once the hand is empty, from the next draw on."""
        if items := self._next(self.available()):
            return self.give(items, Purpose.ADJUDICATION)
        if not self.tasks.filter(state=Task.State.OPEN).exists():
            self.tasks.filter(state=Task.State.SKIPPED).update(state=Task.State.ABANDONED)
        return []

    def _waiting(self) -> QuerySet[Item]:
        tasks = Task.objects.filter(item=OuterRef("pk"))
        taken = tasks.filter(purpose=Purpose.ADJUDICATION, state__in=HOLDING)
        items = self.campaign.items.filter(~Exists(taken), disputed=True, purpose=Purpose.REGULAR)
        if self.campaign.state == Campaign.State.OPEN:
            unfinished = tasks.filter(purpose=Purpose.REGULAR, state=Task.State.OPEN)
            items = items.filter(~Exists(unfinished), vacancies__lte=0)
        return items
