"""The loop from a traced error to a campaign on its training pairs, and from there to a rebuilt system."""

from dataclasses import dataclass
from typing import Any

from django import forms
from django.db import transaction
from django.db.models import QuerySet
from django.urls import reverse

from alignment.engine.links import Link
from annotation.campaigns.collected import Work
from annotation.campaigns.models import Campaign
from annotation.campaigns.records import SentTrace
from annotation.engine.merging import RULES
from annotation.engine.pairs import FinishedPair
from annotation.kinds.table import KINDS, kind_of
from annotation.managing.forms import CampaignForm
from translation.outputs.models import Output
from translation.tracing.forms import TraceForm
from translation.tracing.rebuilding import amended, rebuild
from translation.tracing.trace import MAX_PAIRS, SENT_PAIRS, Trace
from workbench.core.errors import InputError
from workbench.projects.base import ProjectForm
from workbench.web.forms import ABSENT, name_field


class SendForm(TraceForm):
    intro = "Open a campaign of word links on a trace's training pairs, with their links as suggestions."

    size = forms.IntegerField(
        min_value=1, max_value=MAX_PAIRS, initial=SENT_PAIRS, help_text="At most this many pairs"
    )

    def save(self) -> Campaign:
        trace = self.trace()
        if not trace.origins:
            raise InputError("This trace has no training pairs, so there are no links to correct.")
        with transaction.atomic():
            Output.objects.select_for_update().get(pk=self.output.pk)
            return self._sent_before(trace) or self._send(trace)

    def _sent_before(self, trace: Trace) -> Campaign | None:
        """The campaign that has these pairs from this line already, as after a double click."""
        asked, rows = self.cleaned_data, {origin.row for origin in trace.origins}
        for campaign in traced_campaigns(self.output).exclude(state=Campaign.State.CLOSED):
            sent = campaign.record.trace
            if sent and (sent.line, sent.size, set(campaign.rows)) == (asked["line"], asked["size"], rows):
                return campaign
        return None

    def _send(self, trace: Trace) -> Campaign:
        name = f"Links of “{' '.join(trace.unit.source)[:40]}” for {self.output}"
        values = {
            "kind": next(kind.name for kind in KINDS.values() if kind.linked_pairs),
            "name": Campaign(project=self.project).free_name(name),
            "alignment": trace.system.alignment_id,
            "lines": " ".join(str(origin.row + 1) for origin in trace.origins),
            "size": self.cleaned_data["size"],
        }
        campaign: Campaign = CampaignForm.filled(values, project=self.project).submit()
        words = {origin.row: {"source": origin.source, "target": origin.target} for origin in trace.origins}
        campaign.record.trace = SentTrace(output=self.output.key.hex, words=words, **self.cleaned_data)
        campaign.save(update_fields=["record"])
        return campaign


def campaigns_for(output: Output) -> QuerySet[Campaign]:
    """The campaigns that correct the links which an output's system was built from."""
    if output.system is None:
        return Campaign.objects.none()
    return Campaign.of(output.project).filter(alignment=output.system.alignment_id)


def traced_campaigns(output: Output) -> QuerySet[Campaign]:
    """Those of them that were opened from the output's own traces."""
    return campaigns_for(output).filter(record__trace__output=output.key.hex)


def traced_output(campaign: Campaign) -> Output | None:
    trace = campaign.record.trace
    return Output.of(campaign.project).filter(key=trace.output).first() if trace else None


def _finished_pairs(campaign: Campaign) -> list[FinishedPair]:
    """As in gold, those with an unsettled flag or a lapsed adjudication stay out."""
    linked_pairs = kind_of(campaign).linked_pairs
    return [pair for pair in linked_pairs(Work(campaign)) if not pair.doubtful] if linked_pairs else []


@dataclass(frozen=True)
class RebuiltOutput:
    output: Output

    def get_absolute_url(self) -> str:
        return reverse("translation:effect", args=[self.output.project_id, self.output.pk])


class CampaignsField(forms.ModelMultipleChoiceField[Campaign]):
    widget = forms.CheckboxSelectMultiple

    def label_from_instance(self, campaign: Campaign) -> str:
        finished, items = len(_finished_pairs(campaign)), Work(campaign).items.count()
        return f"{campaign} ({finished:,} of {items:,} pairs finished)"


class RebuildForm(ProjectForm):
    title = "Rebuild with corrected links"
    intro = (
        "The finished pairs' links replace their old ones in a new alignment set. The system is built from "
        "it with its old weights, and is marked as informed by the test set."
    )
    button = "Rebuild"
    advanced = ("rule", "possible")

    campaigns = CampaignsField(
        Campaign.objects.all(),
        required=False,
        help_text="By default, those opened from this output's traces. Where two changed the links of one "
        "word, the newer decides",
    )
    name = name_field("By default, the old system's with “corrected”")
    rule = forms.ChoiceField(
        choices=[(rule, f"{rule.capitalize()}: {text}") for rule, text in RULES.items()],
        initial="majority",
        label="Where annotators differ",
    )
    possible = forms.BooleanField(required=False, initial=False, label="Train on Possible links too")

    def __init__(self, *args: Any, output: Output = ABSENT, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.output = output
        if output:
            output.require_ready()
            self.fields["campaigns"].queryset = campaigns_for(output)  # type: ignore[attr-defined]
            self.traced = list(traced_campaigns(output))
            self.fields["campaigns"].initial = [campaign.pk for campaign in self.traced]

    def save(self) -> RebuiltOutput:
        values, lines, used = self.cleaned_data, set(), []
        if self.traced and not values["campaigns"]:
            raise InputError("No campaign is ticked. Tick those whose corrected links the system should use.")
        corrections: dict[int, list[Link]] = {}
        for campaign in sorted(values["campaigns"], key=lambda campaign: campaign.pk):
            if not (pairs := _finished_pairs(campaign)):
                continue
            used.append(campaign)
            assert campaign.alignment
            for pair in pairs:
                row, merged = pair.line - 1, pair.merged(values["rule"])
                old = campaign.alignment.links.row(row)
                new = [link for link in merged if link.sure or values["possible"]]
                corrections[row] = amended(corrections.get(row, old), old, new)
            if campaign.record.trace and self._is_of_this_set(campaign):
                lines.add(campaign.record.trace.line)
        if not corrections:
            raise InputError(
                "No pair is finished yet. Send a trace's pairs to a campaign, and correct their links."
            )
        return RebuiltOutput(rebuild(self.output, corrections, lines, values["name"], used))

    def _is_of_this_set(self, campaign: Campaign) -> bool:
        """Whether a line of the output's test set was traced to it, even in an output that is gone."""
        if source := traced_output(campaign):
            return source.test_set_id == self.output.test_set_id
        return self.output.test_set.key.hex in campaign.informed_by
