"""The steps that every kind takes to make a campaign's items. Nothing here is saved."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from annotation.campaigns.choosing import share_of
from annotation.campaigns.models import Campaign, Item, Purpose
from workbench.core.errors import InputError


class Built(NamedTuple):
    items: list[Item]
    repeated: int  # lines that were passed over because an earlier one has the same text


def people_wanted(campaign: Campaign, rows: Sequence[int]) -> dict[int, int]:
    """How many people should see each of these rows."""
    options = campaign.options
    shared = share_of(rows, options.overlap, options.seed, "shared")
    return {row: options.people_per_item if row in shared else 1 for row in rows}


def checks_needed(campaign: Campaign, regular_items: int) -> int:
    return math.ceil(regular_items * campaign.options.checks / 100)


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
