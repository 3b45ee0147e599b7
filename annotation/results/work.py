"""The work in a campaign that results are made of."""

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any, TypeVar

from django.db.models import BooleanField, Count, ExpressionWrapper, Q, QuerySet, Sum
from django.http import QueryDict

from annotation.engine.schemes import Scheme
from annotation.models import Campaign, Item, Purpose, Task
from workbench.core.errors import InputError

T = TypeVar("T")

KEPT = 8  # states of campaigns, for each kind of figure
AIDED = ExpressionWrapper(Q(suggestion__isnull=False), BooleanField())  # a task was shown suggestions


@dataclass(frozen=True)
class Work:
    """A campaign, less the participants in `without`, whom a researcher may leave out after failed checks."""

    campaign: Campaign
    without: Sequence[int] = ()

    @classmethod
    def asked(cls, campaign: Campaign, query: QueryDict) -> "Work":
        """As a page's or API call's `?without=` asks."""
        campaign.require_ready()
        chosen = set(query.getlist("without"))
        known = {str(pk): pk for pk in campaign.participants.values_list("pk", flat=True)} if chosen else {}
        if not chosen <= known.keys():
            raise InputError("Somebody to leave out is not in this campaign. Give participants' ids.")
        return cls(campaign, sorted(known[pk] for pk in chosen))

    @cached_property
    def people(self) -> dict[int, str]:
        return _distinct(self.campaign.participants.values_list("pk", "name"))

    @cached_property
    def systems(self) -> dict[int, str]:
        return _distinct(self.campaign.entrants.values_list("pk", "name"))

    @cached_property
    def scheme(self) -> Scheme:
        return Scheme.from_record(self.campaign.scheme)

    @property
    def items(self) -> QuerySet[Item]:
        """All but the practice and check items."""
        return self.campaign.items.filter(purpose=Purpose.REGULAR)

    def finished(self, *also: Purpose) -> QuerySet[Task]:
        """Finished regular tasks, and those with these purposes, in the order they were given out."""
        tasks = Task.objects.filter(item__campaign=self.campaign, item__purpose=Purpose.REGULAR)
        done = tasks.filter(state=Task.State.DONE, purpose__in=[Purpose.REGULAR, *also])
        return done.exclude(participant__in=self.without, purpose__in=[Purpose.REGULAR, Purpose.REPEAT])

    def stamp(self) -> Hashable:
        """Changes whenever the work does: tasks are only ever added, and each save raises a revision."""
        tasks = Task.objects.filter(participant__in=self.people).aggregate(Count("pk"), Sum("revision"))
        return self.campaign.key, *self.people.items(), *tasks.values()


def kept(compute: Callable[[Work], T]) -> Callable[[Work], T]:
    """Compute once for each state of the work. Callers share the result, so they must not change it."""

    @lru_cache(KEPT)
    def of_state(campaign: Campaign, without: tuple[int, ...], _stamp: Hashable) -> T:
        return compute(Work(campaign, without))

    return lambda work: of_state(work.campaign, tuple(work.without), work.stamp())


def _distinct(named: Iterable[tuple[int, str]]) -> dict[int, str]:
    """Results go by name, so two that share one are told apart by a number."""
    keys: dict[str, int] = {}
    for pk, name in named:
        label, number = name, 1
        while not label or label in keys:
            number += 1
            label = f"{name} ({number})"
        keys[label] = pk
    return {pk: label for label, pk in keys.items()}


def key_of(names: Mapping[int, str], name: str | None, what: str) -> int:
    """The number of a system or person that an address names."""
    for pk, other in names.items():
        if other == name:
            return pk
    raise InputError(f"This campaign has no {what} named “{name or ''}”. Follow a link from its results.")


@dataclass(frozen=True)
class Sentences:
    """The sentences behind a figure. One page of them is fetched at a time, in a fixed number of queries."""

    title: str
    keys: Sequence[int]
    fetch: Callable[[Sequence[int]], list[dict[str, Any]]]

    def __len__(self) -> int:
        return len(self.keys)

    def __getitem__(self, rows: slice) -> list[dict[str, Any]]:
        return self.fetch(self.keys[rows])
