"""The form that makes a campaign."""

from typing import Any

from django import forms
from django.db import transaction

from annotation.campaigns.models import Campaign
from annotation.campaigns.settings import CampaignSettings
from annotation.kinds.forms import shown_for_choices
from annotation.kinds.table import KINDS, kind_of
from annotation.managing.changing import admit, guidelines_field, people_field
from workbench.core.errors import InputError
from workbench.jobs import queue
from workbench.projects.base import ProjectForm
from workbench.projects.models import Project
from workbench.web.forms import ABSENT, name_field

FIRST_FIELDS = ("kind", "corpus", "outputs", "scheme", "side_by_side", "size")
LABELS = {
    "size": "Sentences",
    "side_by_side": "Outputs side by side",
    "documents": "Whole documents",
    "short_first": "Short pairs first",
    "overlap": "Overlap (%)",
    "test_share": "Test part (%)",
    "min_words": "Fewest words",
    "max_words": "Most words",
    "practice": "Practice items",
    "checks": "Check items (%)",
    "repeats": "Repeats (%)",
    "stop_after": "Stop after failed checks",
    "hold_minutes": "Minutes before an item counts as abandoned",
}


class CampaignForm(ProjectForm):
    title = "New campaign"
    intro = "People draw its items from a shared pool. It opens as soon as the items are made."
    button = "Open campaign"
    settings_classes = (CampaignSettings,)
    essential: tuple[str, ...] = (*FIRST_FIELDS, "people_per_item", "name")
    field_order = [
        *FIRST_FIELDS,
        *("selection", "people_per_item", "overlap", "suggestions", "aligner", "encoder"),
        *("name", "people", "guidelines", "lines", "min_words", "max_words", "seed"),
        *("test_share", "alignment", "revises", "show_reference", "documents", "practice", "checks", "gold"),
    ]

    name = name_field("Only researchers see it")
    lines = forms.CharField(required=False, help_text="Choose only among these lines, such as 3, 17, 40-45")
    show_reference = forms.NullBooleanField(
        required=False,
        widget=forms.Select(choices=[("", "As the scheme says"), ("true", "Yes"), ("false", "No")]),
        help_text="By default it is hidden under MQM, ESA and direct assessment, and shown otherwise",
    )
    people = people_field()
    guidelines = guidelines_field()

    def __init__(self, *args: Any, project: Project = ABSENT, **kwargs: Any) -> None:
        kinds = [
            (kind.name, f"{kind.label} ({kind.protocols})" if kind.protocols else kind.label)
            for kind in KINDS.values()
        ]
        own_fields = {kind.name: kind.setup.fields(project) for kind in KINDS.values()}
        self.base_fields = {  # type: ignore[misc]
            "kind": forms.ChoiceField(choices=kinds, initial=kinds[0][0], widget=forms.RadioSelect),
            **{name: field for fields in own_fields.values() for name, field in fields.items()},
            **self.base_fields,
        }
        super().__init__(*args, project=project, **kwargs)
        used = {kind.name: [*own_fields[kind.name], *kind.setup.settings] for kind in KINDS.values()}
        self.shown_when = shown_for_choices("kind", used)
        for name, label in LABELS.items():
            self.fields[name].label = label

    def sections(self) -> tuple[list[forms.BoundField], list[forms.BoundField]]:
        """Opened from a set's Revise button, the form starts with that set in place of a text."""
        if self["revises"].value():
            self.essential = ("revises", "lines", "people_per_item", "name")
        elif self["alignment"].value():
            self.essential = ("alignment", "size", "lines", "name")
        return super().sections()

    def clean(self) -> None:
        if self.errors:
            return
        values, kind = self.cleaned_data, KINDS[self.cleaned_data["kind"]]
        unused = {name for name, (_, kinds) in self.shown_when.items() if kind.name not in kinds}
        settings = CampaignSettings.pick(values).record()
        self.campaign = Campaign(
            project=self.project,
            kind=kind.name,
            source_language=self.project.source_language,
            target_language=self.project.target_language,
            settings={name: value for name, value in settings.items() if name not in unused},
        )
        self.outputs = kind.setup.configure(self.campaign, values)
        refuse_idle_settings(self.campaign)

    @transaction.atomic
    def save(self) -> Campaign:
        values, campaign, kind = self.cleaned_data, self.campaign, kind_of(self.campaign)
        work = campaign.scheme["name"] if campaign.scheme else kind.label
        campaign.name = values["name"] or campaign.free_name(
            f"{work} on {campaign.corpus or campaign.revises}"
        )
        campaign.guidelines = values["guidelines"] or kind.setup.guidelines(campaign)
        needs = [campaign.corpus, campaign.alignment, *self.outputs]
        queue.start(campaign, "annotation.open_campaign", f"Open “{campaign}”", needs)
        for output in self.outputs:
            campaign.enter(output.name, output)
        admit(campaign, values["people"])
        return campaign


def refuse_idle_settings(campaign: Campaign) -> None:
    """Those that could have no effect."""
    options = campaign.options
    if options.stop_after and not options.checks:
        raise InputError("Nobody could fail a check, since this campaign has none.")
    all_shared = options.people_per_item > 1 and options.overlap == 100
    if options.suggestions and (all_shared or options.test_share == 100):
        raise InputError(
            "Shared items and test items get no suggestions, and there would be no others. "
            "Lower the overlap or the test part, or do without suggestions."
        )
