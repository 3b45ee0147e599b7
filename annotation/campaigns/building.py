"""The steps that every kind takes to make a campaign's items. Nothing here is saved."""

import math
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from django.db.models import Min, Q, QuerySet

from annotation.campaigns.choosing import share_of
from annotation.campaigns.models import Campaign, Item, Purpose
from workbench.core.errors import InputError

NOTHING_TO_ADD = "The campaign has every sentence that fits its lengths and lines. Name other lines."


class BuiltItems(NamedTuple):
    items: list[Item]
    repeated: int  # lines that were passed over because an earlier one has the same text
    replaced: Sequence[int] = ()  # when a campaign grows: the ids of items that nobody has had, and that go


def chosen_items(campaign: Campaign) -> QuerySet[Item]:
    """The regular items, with those that a researcher has excluded since."""
    return campaign.items.filter(Q(purpose=Purpose.REGULAR) | Q(exclusion__purpose=Purpose.REGULAR))


def first_lines(campaign: Campaign) -> dict[int | None, int]:
    """The first line of each passage. It is the same for one document's passages, whatever their systems."""
    passages = chosen_items(campaign).exclude(passage=None).order_by().values_list("passage")
    return dict(passages.annotate(Min("line")))


def people_wanted(campaign: Campaign, rows: Sequence[int]) -> dict[int, int]:
    """How many people should see each of these rows."""
    options = campaign.options
    shared = share_of(rows, options.overlap, options.seed, "shared")
    return {row: options.people_per_item if row in shared else 1 for row in rows}


def checks_needed(campaign: Campaign, regular_items: int) -> int:
    return math.ceil(regular_items * campaign.options.checks / 100)


def more_checks(campaign: Campaign, known: Iterator[Item], regular_items: int) -> list[Item]:
    """The checks that a campaign lacks once it has grown to this many items, as far as `known` lasts."""
    lacking = checks_needed(campaign, regular_items) - campaign.record.check_items
    checks = list(islice(known, max(0, lacking)))
    for item in checks:
        item.purpose, item.wanted, item.vacancies = Purpose.CHECK, 0, 0
    return checks


def practice_and_checks(campaign: Campaign, known: Iterator[Item], regular_items: int) -> list[Item]:
    """The first items with a known answer are for practice, and the next ones are checks."""
    practice, checks = campaign.options.practice, checks_needed(campaign, regular_items)
    purposes = [Purpose.PRACTICE] * practice + [Purpose.CHECK] * checks
    items = []
    for purpose, item in zip(purposes, known, strict=False):
        item.purpose, item.wanted, item.vacancies = purpose, 0, 0
        items.append(item)
    if len(items) < practice + bool(checks):
        raise InputError(f"Only {len(items)} sentences can serve as practice and check items. Ask for fewer.")
    return items
