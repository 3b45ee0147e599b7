"""The loop from a traced error to a campaign on its training pairs, and from there to a rebuilt system."""

from dataclasses import dataclass
from typing import Any

from django import forms
from django.db import transaction
from django.db.models import QuerySet
from django.urls import reverse

from alignment.engine.links import Link
from annotation.campaigns.forms import CampaignForm
from annotation.engine.merging import RULES
from annotation.models import Campaign, Kind
from annotation.results.links import finished_pairs
from annotation.results.work import Work
from translation.models import Output
from translation.tracing.forms import TraceForm
from translation.tracing.rebuilding import rebuild
from translation.tracing.trace import MAX_PAIRS
from workbench.core.errors import InputError
from workbench.projects.base import ProjectForm
from workbench.web.forms import name_field


class SendForm(TraceForm):
    intro = "Open a campaign of word links on a trace's training pairs, with their links as suggestions."

    size = forms.IntegerField(
        min_value=1, max_value=MAX_PAIRS, initial=20, help_text="At most this many pairs"
    )

    @transaction.atomic
    def save(self) -> Campaign:
        trace = self.trace()
        if not trace.origins:
            raise InputError("This trace has no training pairs, so there are no links to correct.")
        name = f"Links of “{' '.join(trace.unit.source)[:40]}” for {self.output}"
        values = {
            "kind": Kind.LINKS,
            "name": Campaign(project=self.project).free_name(name),
            "alignment": trace.system.alignment_id,
            "lines": " ".join(str(origin.row + 1) for origin in trace.origins),
            "size": self.cleaned_data["size"],
        }
        campaign: Campaign = CampaignForm.filled(values, project=self.project).submit()
        campaign.record["trace"] = {"output": self.output.key.hex, **self.cleaned_data}
        campaign.record.setdefault("informed_by", {})[self.output.test_set.key.hex] = (
            self.output.test_set.name
        )
        campaign.save(update_fields=["record"])
        return campaign


def campaigns_for(output: Output) -> QuerySet[Campaign]:
    """The campaigns that correct the links which an output's system was built from."""
    if output.system is None:
        return Campaign.objects.none()
    return Campaign.of(output.project).filter(kind=Kind.LINKS, alignment=output.system.alignment_id)


def traced_output(campaign: Campaign) -> Output | None:
    key = campaign.record.get("trace", {}).get("output")
    return Output.of(campaign.project).filter(key=key).first() if key else None


@dataclass(frozen=True)
class Rebuilt:
    output: Output

    def get_absolute_url(self) -> str:
        return reverse("translation:effect", args=[self.output.project_id, self.output.pk])


class RebuildForm(ProjectForm):
    title = "Rebuild with corrected links"
    intro = (
        "The finished pairs' links replace their old ones in a new alignment set. The system is built from "
        "it with its old weights, and is marked as informed by the test set."
    )
    button = "Rebuild"
    advanced = ("rule", "possible")

    campaigns = forms.ModelMultipleChoiceField(
        Campaign.objects.all(),
        required=False,
        widget=forms.CheckboxSelectMultiple,
        help_text="By default, those opened from this output's traces. The newest decides a shared pair",
    )
    name = name_field("By default, the old system's with “corrected”")
    rule = forms.ChoiceField(
        choices=[(rule, f"{rule.capitalize()}: {text}") for rule, text in RULES.items()],
        initial="majority",
        label="Where annotators differ",
    )
    possible = forms.BooleanField(required=False, initial=False, label="Train on Possible links too")

    def __init__(self, *args: Any, output: Any = None, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.output: Output = output
        if output:
            output.require_ready()
            offered = campaigns_for(output)
            self.fields["campaigns"].queryset = offered  # type: ignore[attr-defined]
            self.traced = list(offered.filter(record__trace__output=output.key.hex))
            self.fields["campaigns"].initial = [campaign.pk for campaign in self.traced]

    def save(self) -> Rebuilt:
        values, corrections, lines, used = self.cleaned_data, {}, set(), []
        for campaign in sorted(values["campaigns"] or self.traced, key=lambda campaign: campaign.pk):
            if not (pairs := finished_pairs(Work(campaign))):
                continue
            used.append(campaign)
            for pair in pairs:
                merged = pair.merged(values["rule"])
                corrections[pair.line - 1] = [
                    Link(i, j) for i, j, sure in merged if sure or values["possible"]
                ]
            source = traced_output(campaign)
            if source and source.test_set_id == self.output.test_set_id:
                lines.add(campaign.record["trace"]["line"])
        if not corrections:
            raise InputError(
                "No pair is finished yet. Send a trace's pairs to a campaign, and correct their links."
            )
        return Rebuilt(rebuild(self.output, corrections, lines, values["name"], used))
