"""The forms that change a campaign once it exists."""

from collections.abc import Iterable
from typing import Any

from django import forms
from django.db import transaction

from annotation.campaigns.models import Campaign
from annotation.campaigns.progress import tasks_in
from annotation.campaigns.trail import Revision
from annotation.kinds.table import kind_of
from annotation.work import access, pool
from workbench.core.errors import InputError
from workbench.projects import joining
from workbench.projects.base import ProjectForm
from workbench.projects.models import Membership
from workbench.web.forms import ABSENT, name_field

MAX_GUIDELINES = 20_000


def guidelines_field() -> forms.CharField:
    return forms.CharField(
        widget=forms.Textarea({"rows": 8, "dir": "auto"}),
        required=False,
        max_length=MAX_GUIDELINES,
        help_text="Shown beside the work, so name no system. Write Markdown, such as “# ” for a heading "
        "and “- ” for a list. Leave it empty for the default guidelines",
    )


def people_field() -> forms.Field:
    return forms.ModelMultipleChoiceField(
        Membership.objects.filter(revoked=False, confined_to=None).select_related("person"),
        required=False,
        widget=forms.CheckboxSelectMultiple,
        help_text="Choose nobody to admit every member who has the role for this work, now or later",
    )


def admit(campaign: Campaign, members: Iterable[Membership]) -> None:
    """Make these the campaign's people, or with none, everyone. Hired people stay, and all work is kept."""
    members = list(members)
    for member in members:
        if not access.has_role(campaign, member):
            role = kind_of(campaign).role
            raise InputError(
                f"{member} does not have the role of {role}. Give it to them on the People page."
            )
    campaign.everyone = not members
    campaign.save(update_fields=["everyone"])
    chosen = [access.join(campaign, member).pk for member in members]
    campaign.participants.filter(hired=False).update(active=campaign.everyone)
    campaign.participants.filter(pk__in=chosen).update(active=True)
    pool.release(tasks_in(campaign).filter(participant__active=False))


class CampaignChange(ProjectForm):
    def __init__(self, *args: Any, campaign: Campaign = ABSENT, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.campaign = campaign


class EditForm(CampaignChange):
    title = "People and guidelines"
    intro = "People who joined by a link stay, whoever is chosen here."

    name = name_field("Only researchers see it", required=True)
    people = people_field()
    guidelines = guidelines_field()

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if campaign := self.campaign:
            users = [] if campaign.everyone else campaign.participants.filter(active=True).values("user")
            members = self.project.memberships.filter(person__in=users, confined_to=None)
            people: Any = self.fields["people"]
            people.queryset |= members  # revoked ones too, since an empty choice would admit everyone
            people.initial = list(members.values_list("pk", flat=True))
            self.fields["name"].initial = campaign.name
            self.fields["guidelines"].initial = campaign.guidelines

    @transaction.atomic
    def save(self) -> Campaign:
        campaign, values = self.campaign, self.cleaned_data
        pool.lock(campaign)
        campaign.name = values["name"]
        campaign.guidelines = values["guidelines"] or kind_of(campaign).setup.guidelines(campaign)
        campaign.save(update_fields=["name", "guidelines"])
        admit(campaign, values["people"])
        return campaign


class StateForm(CampaignChange):
    intro = (
        "A paused campaign deals no items. A closed one takes no changes either. Both can be opened again."
    )

    state = forms.ChoiceField(
        choices=[choice for choice in Campaign.State.choices if choice[0] != "preparing"]
    )

    def save(self) -> Campaign:
        self.campaign.require_ready()
        if self.campaign.imported:
            raise InputError("An imported campaign stays closed.")
        self.campaign.state = self.cleaned_data["state"]
        self.campaign.save(update_fields=["state"])
        return self.campaign


@transaction.atomic
def delete_campaign(campaign: Campaign) -> None:
    """Only a campaign that nobody has worked on."""
    pool.lock(campaign)
    if (
        campaign.imported
        or Revision.objects.filter(task__participant__campaign=campaign, carried=False).exists()
    ):
        raise InputError(f"“{campaign}” holds people's work, so it cannot be deleted. Close it instead.")
    tasks_in(campaign).delete()
    joining.close_scope(campaign.project, campaign.key)
    campaign.delete()
