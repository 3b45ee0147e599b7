"""Checks that are damaged copies of a person's own items: when they are dealt, and how they are graded.

A copy comes before its original about as often as after it, so that "what I see again is worse" fails.
"""

import random
from collections import defaultdict
from collections.abc import Iterable

from django.db.models import Max, QuerySet

from annotation.campaigns.models import Campaign, Item, Participant, Purpose, Task
from annotation.kinds.base import CopyChecks
from annotation.kinds.table import kind_of
from annotation.work.pool import HOLDING, Dealer

FAR_END = 200  # a copy that comes first is of one of this many last items, which others will not take soon
MOST_BETWEEN = 5  # items between such a copy and its original
SHORT = 10  # lines. Longer documents are copied only if there is no other, since they cost so much work
LONGEST = 30  # lines. A copy is whole, or it would stand out, but a longer one is not worth its cost
TRIES = 5  # not every item is long enough to be damaged


def checks_of(campaign: Campaign) -> CopyChecks | None:
    copy_checks = kind_of(campaign).copy_checks
    return copy_checks(campaign) if copy_checks and campaign.options.checks else None


def dealer_for(participant: Participant) -> Dealer:
    checks = checks_of(participant.campaign)
    return CopyDealer(participant, checks) if checks else Dealer(participant)


class CopyDealer(Dealer):
    def __init__(self, participant: Participant, checks: CopyChecks) -> None:
        super().__init__(participant)
        self.checks = checks

    def most_checks(self, regular: int) -> int:
        return regular

    def next_check(self, number: int, more: bool) -> list[Item]:
        if abandoned := self._next(self._unseen(Purpose.CHECK).filter(tasks__participant=self.participant)):
            return abandoned
        chance = self._secret("copy", number)
        choices = [self._had(chance, more), self._ahead(chance) if more else []]
        chance.shuffle(choices)
        for ids in [*choices[0][:TRIES], *choices[1][:TRIES]]:
            if copies := self.checks.copies(list(self.campaign.items.filter(pk__in=ids[:LONGEST])), chance):
                return copies
        return []

    def give_check(self, items: list[Item]) -> list[Task]:
        if items[0].pk is None:
            if items[0].passage is not None:
                number = self.campaign.items.aggregate(last=Max("passage"))["last"] + 1
                for item in items:
                    item.passage = number
            Item.objects.bulk_create(items)
        return super().give_check(items)

    def next_regular(self) -> list[Item]:
        """The original of a copy comes a few items after it, even if others have filled its places since."""
        if not (original := self._awaited().first()):
            return super().next_regular()
        originals = self._document_of(original)
        others = self._next(self.available().exclude(pk__in=[item.pk for item in originals]))
        copy = self.tasks.filter(item__original=original).earliest("pk")
        between = self.tasks.filter(purpose=Purpose.REGULAR, pk__gt=copy.pk).count()
        due = between >= self._secret("between", copy.pk).randint(1, MOST_BETWEEN)
        return originals if due or not others or len(others) >= self.room() else others

    def _awaited(self) -> QuerySet[Item]:
        """The originals that this person has had only as a copy."""
        copied = self.tasks.filter(purpose=Purpose.CHECK).values("item__original")
        originals = self.campaign.items.filter(
            pk__in=copied, purpose=Purpose.REGULAR
        )  # unless excluded since
        return originals.exclude(tasks__participant=self.participant)

    def _document_of(self, original: Item) -> list[Item]:
        if original.passage is None:
            return [original]
        wanted = self.available() | self._awaited()
        return list(wanted.filter(passage=original.passage))

    def _had(self, chance: random.Random, more: bool) -> list[list[int]]:
        """What this person has had and no copy of. Not the latest, unless nothing else is to come."""
        copied = set(self.tasks.filter(purpose=Purpose.CHECK).values_list("item__original", flat=True))
        own = self.tasks.filter(purpose=Purpose.REGULAR, item__purpose=Purpose.REGULAR, state__in=HOLDING)
        documents = _documents(own.values_list("item", "item__passage"))
        earlier = documents[:-1] if more or len(documents) > 1 else documents
        return _short_first([ids for ids in earlier if copied.isdisjoint(ids)], chance)

    def _ahead(self, chance: random.Random) -> list[list[int]]:
        """What this person can still be given, with something else between the copy and it."""
        if self._awaited().exists():
            return []
        upcoming = self._next(self.available())
        last = self.available().filter(pk__gt=upcoming[-1].pk).reverse().values_list("pk", "passage")
        documents = _documents(reversed(list(last[:FAR_END])))[1:]  # the first may be a document's end only
        return _short_first(documents, chance) if len(upcoming) < self.room() else []


def _documents(items: Iterable[tuple[int, int | None]]) -> list[list[int]]:
    """The ids of items, given with their passages, as they are dealt together."""
    found = defaultdict(list)
    for pk, passage in items:
        found[pk if passage is None else None, passage].append(pk)
    return list(found.values())


def _short_first(documents: list[list[int]], chance: random.Random) -> list[list[int]]:
    """The short ones shuffled, and then the others by length."""
    return sorted(chance.sample(documents, len(documents)), key=lambda ids: max(len(ids), SHORT))


def grade(finished: Task) -> None:
    """Follow a task that was saved as done. If it is a copy or the original of one, compare the two."""
    if not (checks := checks_of(finished.item.campaign)):
        return
    done = finished.participant.tasks.filter(state=Task.State.DONE).select_related("item")
    item = finished.item.original_id or finished.item_id
    copy = done.filter(item__original=item, item__expected__isnull=False).first()
    if original := copy and done.filter(item=item, purpose=Purpose.REGULAR).first():
        Task.objects.filter(pk=copy.pk).update(passed=checks.passes(copy, original))
