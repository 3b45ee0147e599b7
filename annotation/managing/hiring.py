"""The forms of a researcher who hires people: join links, and the check of completion codes."""

import re
from datetime import timedelta
from typing import Any

from django import forms
from django.db.models import QuerySet
from django.utils import timezone

from annotation.campaigns import progress
from annotation.campaigns.completion import as_typed, holders_of_codes
from annotation.campaigns.models import Campaign
from annotation.kinds.table import kind_of
from annotation.managing.changing import CampaignChange
from workbench.core.errors import InputError
from workbench.projects.models import JoinLink, Person
from workbench.web.forms import ABSENT

MAX_PLACES = 5000


def links_of(campaign: Campaign) -> QuerySet[JoinLink]:
    return JoinLink.objects.filter(project=campaign.project_id, scope=campaign.key)


class JoinLinkForm(CampaignChange):
    intro = "A link that makes an account for each visitor. Such an account sees this campaign only."

    places = forms.IntegerField(
        initial=20, min_value=1, max_value=MAX_PLACES, help_text="At most this many people can join by it"
    )
    days = forms.IntegerField(
        initial=7, min_value=1, max_value=365, help_text="After that, nobody new can join by it"
    )

    def __init__(self, *args: Any, issuer: Person = ABSENT, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.issuer = issuer

    def clean(self) -> None:
        if self.campaign.imported:
            raise InputError("Nobody can work on an imported campaign.")

    def save(self) -> JoinLink:
        return JoinLink.issue(
            self.issuer,
            project=self.project,
            scope=self.campaign.key,
            role=kind_of(self.campaign).role,
            places=self.cleaned_data["places"],
            expires=timezone.now() + timedelta(days=self.cleaned_data["days"]),
        )


class CodesForm(CampaignChange):
    intro = "Say whose completion codes these are, and what each of those people did."

    codes = forms.CharField(
        widget=forms.Textarea({"rows": 3}),
        max_length=20 * MAX_PLACES,
        help_text="One or many, parted by spaces, commas or lines",
    )

    def save(self) -> list[dict[str, Any]]:
        """A row for each code. Its `person` is None if it is nobody's. `repeated` marks a second claim."""
        holders = holders_of_codes(self.campaign)
        people = {row["participant"]: row for row in progress.people(self.campaign)}
        rows, claimed = [], set()
        for code in re.findall(r"[^\s,;\"']+", self.cleaned_data["codes"]):
            holder = holders.get(as_typed(code))
            rows.append({"code": code, "person": holder and people[holder.pk], "repeated": holder in claimed})
            claimed.update([holder] if holder else [])
        return rows
