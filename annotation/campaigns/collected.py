"""The work in a campaign that results are made of."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property, lru_cache
from typing import Any, Generic, NamedTuple, TypeVar
from uuid import UUID

from django.db.models import (
    BooleanField,
    ExpressionWrapper,
    F,
    Q,
    QuerySet,
    Subquery,
    Sum,
    prefetch_related_objects,
)
from django.http import QueryDict

from annotation.campaigns.models import Campaign, Item, Participant, Purpose, Task
from annotation.campaigns.progress import OWN_TASKS, latest_touch
from annotation.engine.schemes import Scheme
from workbench.core.errors import InputError
from workbench.storage import stamp
from workbench.web.forms import switched_on

T = TypeVar("T")

KEPT = 32  # campaigns, for each kind of figure
AIDED = ExpressionWrapper(Q(suggestion__isnull=False), BooleanField())  # a task was shown suggestions


class Changes(NamedTuple):
    """Differs whenever a campaign's work does: tasks are only ever added, and each save raises a revision."""

    total: int = 0  # the tasks, plus their revisions
    touched: datetime | None = None


def _changes_of(campaigns: Sequence[Campaign]) -> dict[int, Changes]:
    """Summed by person first, as the tasks' index is ordered, which spares the database a sort."""
    found = {own.pk: Changes(own.record.answers if own.imported else 0) for own in campaigns}
    live = [own for own in campaigns if not own.imported]  # an import never changes
    totals = OWN_TASKS.values("participant").annotate(total=Sum(F("revision") + 1)).values("total")
    people = Participant.objects.filter(campaign__in=live).order_by()
    for pk, total, touched in people.values_list("campaign", Subquery(totals), latest_touch(OWN_TASKS)):
        if total:
            own = found[pk]
            found[pk] = Changes(own.total + total, max(touched, own.touched or touched))
    return found


@dataclass(frozen=True)
class Work:
    """A campaign, less the participants in `without`, whom a researcher may leave out after failed checks."""

    campaign: Campaign
    without: Sequence[int] = ()
    normalized: bool = False  # scores are wanted as each judge's z-scores. `kept` figures ignore it

    @classmethod
    def asked(cls, campaign: Campaign, query: QueryDict) -> "Work":
        """As a page's or API call's `?without=` and `?normalize=` ask."""
        campaign.require_ready()
        chosen = set(query.getlist("without"))
        known = {str(pk): pk for pk in campaign.participants.values_list("pk", flat=True)} if chosen else {}
        if not chosen <= known.keys():
            raise InputError("Somebody to leave out is not in this campaign. Give participants' ids.")
        return cls(campaign, sorted(known[pk] for pk in chosen), switched_on(query, "normalize"))

    @classmethod
    def of_each(cls, campaigns: Sequence[Campaign]) -> list["Work"]:
        """With all that a look at their kept figures needs, in a fixed number of queries."""
        prefetch_related_objects(campaigns, "participants", "entrants")
        works, changes = list(map(cls, campaigns)), _changes_of(campaigns)
        for work in works:
            vars(work)["changes"] = changes[work.campaign.pk]
        return works

    @property
    def history(self) -> tuple[UUID, int]:
        """Names a history in which `changes` only grow. Loading an archive begins another."""
        return self.campaign.key, stamp.current()

    @cached_property
    def changes(self) -> Changes:
        return _changes_of([self.campaign])[self.campaign.pk]

    @cached_property
    def _participants(self) -> list[Participant]:
        return list(self.campaign.participants.all())

    @property
    def stopped(self) -> set[int]:
        """The ids of the participants whom failed checks have stopped."""
        return {person.pk for person in self._participants if person.status == Participant.Status.STOPPED}

    @cached_property
    def people(self) -> dict[int, str]:
        """The participants' names, by id."""
        return _distinct({person.pk: person.name for person in self._participants})

    @cached_property
    def systems(self) -> dict[int, str]:
        """The entrants' names, by the numbers that items use."""
        return _distinct({entrant.number: entrant.name for entrant in self.campaign.entrants.all()})

    @cached_property
    def scheme(self) -> Scheme:
        return Scheme.from_record(self.campaign.scheme)

    @property
    def items(self) -> QuerySet[Item]:
        """All but the practice, check and excluded items."""
        return self.campaign.items.filter(purpose=Purpose.REGULAR)

    def finished(self, *also: Purpose) -> QuerySet[Task]:
        """Finished regular tasks, and those with these purposes, in the order they were given out."""
        tasks = Task.objects.filter(item__campaign=self.campaign, item__purpose=Purpose.REGULAR)
        done = tasks.filter(state=Task.State.DONE, purpose__in=[Purpose.REGULAR, *also])
        return done.exclude(participant__in=self.without, purpose__in=[Purpose.REGULAR, Purpose.REPEAT])


class _Latest(Generic[T]):
    """The last value that was computed. It is replaced together with its state, so threads need no lock."""

    def __init__(self) -> None:
        self.entry: tuple[object, T] | None = None

    def get(self, state: object, compute: Callable[[], T]) -> T:
        entry = self.entry
        if entry is None or entry[0] != state:
            entry = self.entry = state, compute()
        return entry[1]


def kept(compute: Callable[[Work], T]) -> Callable[[Work], T]:
    """Compute once for each state of the work. Callers share the result, so they must not change it.

    Django's cache would unpickle a copy of all of a large campaign's figures for every view.
    """

    @lru_cache(KEPT)
    def latest_of(_history: tuple[UUID, int], _without: tuple[int, ...]) -> _Latest[T]:
        return _Latest()

    def look_up(work: Work) -> T:
        decided = work.campaign.decisions, work.campaign.record.amendments
        state = work.changes.total, decided, work.people, work.stopped
        return latest_of(work.history, tuple(work.without)).get(state, lambda: compute(work))

    return look_up


def _distinct(names: Mapping[int, str]) -> dict[int, str]:
    """Results go by name, so two that share one are told apart by a number."""
    keys: dict[str, int] = {}
    for key, name in names.items():
        label, number = name, 1
        while not label or label in keys:
            number += 1
            label = f"{name} ({number})"
        keys[label] = key
    return {key: label for label, key in keys.items()}


def key_of(names: Mapping[int, str], name: str | None, what: str) -> int:
    """The number of a system or person that an address names."""
    for pk, other in names.items():
        if other == name:
            return pk
    raise InputError(f"This campaign has no {what} named “{name or ''}”. Follow a link from its results.")


@dataclass(frozen=True)
class Examples:
    """The sentences behind a figure. One page of them is fetched at a time, in a fixed number of queries."""

    title: str
    keys: Sequence[int]
    fetch: Callable[[Sequence[int]], list[dict[str, Any]]]

    def __len__(self) -> int:
        return len(self.keys)

    def __getitem__(self, rows: slice) -> list[dict[str, Any]]:
        return self.fetch(self.keys[rows])
