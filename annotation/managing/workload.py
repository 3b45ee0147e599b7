"""Changing how many people see an item, and how much one person does."""

import random
from collections import defaultdict
from typing import Any, NamedTuple

from django.db import transaction
from django.db.models import F

from annotation.campaigns.building import first_lines
from annotation.campaigns.collected import AIDED
from annotation.campaigns.models import Campaign, Item, Purpose
from annotation.campaigns.settings import CampaignSettings
from annotation.managing.changing import CampaignChange
from annotation.managing.forms import LABELS, refuse_idle_settings
from annotation.managing.growing import require_settled
from annotation.work import pool
from workbench.web.forms import option_field

SETTINGS = ("people_per_item", "overlap", "quota", "stop_after")
BATCH = 500


class WorkloadForm(CampaignChange):
    title = "People per item, and quota"
    intro = "Every answer is kept. With fewer people, an item may have more answers than it wants."

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        for name in SETTINGS:
            field = self.fields[name] = option_field(name, CampaignSettings.options()[name])
            field.label = LABELS.get(name, field.label)
            if self.campaign:
                field.initial = getattr(self.campaign.options, name)

    @transaction.atomic
    def save(self) -> Campaign:
        campaign = self.campaign
        pool.lock(campaign)
        require_settled(campaign)
        before = campaign.options
        campaign.settings |= self.cleaned_data
        refuse_idle_settings(campaign)
        now = campaign.options
        if (before.people_per_item, before.overlap) != (now.people_per_item, now.overlap):
            _share_anew(campaign)
            campaign.record.amendments += 1
        campaign.save(update_fields=["settings", "record"])
        return campaign


class _Place(NamedTuple):
    pk: int
    line: int
    passage: int | None
    wanted: int
    suggested: bool


def _share_anew(campaign: Campaign) -> None:
    """A document is shared whole. What was shared is chosen first, and what has suggestions last."""
    options = campaign.options
    regular = campaign.items.filter(purpose=Purpose.REGULAR, identical=False)
    places = list(map(_Place._make, regular.values_list("pk", "line", "passage", "wanted", AIDED)))
    starts, by_start = first_lines(campaign), defaultdict(list)
    for place in places:
        by_start[starts.get(place.passage, place.line)].append(place)
    stretches = random.Random(options.seed).sample(list(by_start.values()), len(by_start))
    stretches.sort(key=lambda stretch: (stretch[0].wanted == 1, stretch[0].suggested))
    shared = -(-len(stretches) * options.overlap // 100)
    for wanted, chosen in ((options.people_per_item, stretches[:shared]), (1, stretches[shared:])):
        ids = [place.pk for stretch in chosen for place in stretch if place.wanted != wanted]
        fields = {"vacancies": F("vacancies") + wanted - F("wanted"), "wanted": wanted}
        for start in range(0, len(ids), BATCH):
            Item.objects.filter(pk__in=ids[start : start + BATCH]).update(**fields)
    if dropped := regular.filter(wanted__gt=1, suggestion__isnull=False).update(suggestion=None):
        _drop_suggestions_of_checks(campaign, dropped / sum(place.suggested for place in places))


def _drop_suggestions_of_checks(campaign: Campaign, share: float) -> None:
    """As large a share as the regular items have lost, or suggestions would mark the checks."""
    checks = campaign.items.filter(purpose=Purpose.CHECK, original=None, suggestion__isnull=False)
    ids = list(checks.values_list("pk", flat=True))
    chosen = random.Random(campaign.options.seed).sample(ids, round(share * len(ids)))
    for start in range(0, len(chosen), BATCH):
        Item.objects.filter(pk__in=chosen[start : start + BATCH]).update(suggestion=None)
