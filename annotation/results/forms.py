from dataclasses import dataclass
from typing import Any

from django import forms
from django.urls import reverse

from alignment.gold.models import GoldSet
from annotation.campaigns.models import Campaign, Kind
from annotation.engine.merging import RULES
from annotation.kinds.links import report as links
from annotation.results.importing import read_contents, start_import
from annotation.results.schemes import project_schemes
from annotation.results.work import Work
from workbench.core.errors import InputError
from workbench.core.progress import Listener, listening
from workbench.corpora.forms import CorpusField, default_name
from workbench.corpora.models import Purpose
from workbench.projects.base import ProjectForm
from workbench.web.forms import encoding_field, name_field, upload_lines

PREVIEW_SYSTEMS = 20


@dataclass(frozen=True)
class Frozen:
    campaign: Campaign
    gold_sets: list[GoldSet]

    def get_absolute_url(self) -> str:
        return reverse("annotation:results", args=[self.campaign.project_id, self.campaign.pk]) + "#gold"


class FreezeForm(ProjectForm):
    title = "Freeze a gold set"
    intro = (
        "A gold set is a copy of the finished pairs that never changes. An adjudicated pair keeps the "
        "adjudicator's links, and a rule merges the others. Everyone's own links stay in the campaign."
    )
    button = "Freeze"

    name = name_field("By default, the campaign's")
    rule = forms.ChoiceField(
        choices=[(rule, f"{rule.capitalize()}: {text}") for rule, text in RULES.items()],
        initial="strict",
        widget=forms.RadioSelect,
        label="Where annotators differ",
    )
    split = forms.BooleanField(
        required=False,
        initial=True,
        label="Make development gold and test gold",
        help_text="By the split that was fixed when the campaign opened. Tune on dev, and report on test",
    )
    complete_only = forms.BooleanField(
        required=False, initial=False, label="Leave out pairs that still wait for another annotator"
    )

    def __init__(self, *args: Any, work: Any = None, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.work: Work = work
        if work and work.campaign.kind != Kind.LINKS:
            raise InputError("Only a campaign of word links makes a gold set.")
        if work and work.without:
            self.intro += f" Left out: {', '.join(work.people[pk] for pk in work.without)}."

    def save(self) -> Frozen:
        data, campaign = self.cleaned_data, self.work.campaign
        name = data["name"] or campaign.name
        return Frozen(
            campaign, links.freeze(self.work, name, data["rule"], data["split"], data["complete_only"])
        )


class Notes(Listener):
    def __init__(self) -> None:
        self.lines: list[str] = []

    def note(self, message: str) -> None:
        self.lines.append(message)


class ImportForm(ProjectForm):
    title = "Import judgments or error tags"
    intro = "A file from another tool becomes a closed campaign, with the same results as one made here."
    button = "Import"
    preview_template = "annotation/results/import_preview.html"
    advanced = ("languages", "groups", "encoding")
    shown_when = {
        "scheme": ("format", ("mqm",)),
        **dict.fromkeys(("test_set", "languages", "groups"), ("format", ("wmt",))),
    }

    format = forms.ChoiceField(
        choices=[("wmt", "WMT ranking CSV, pairwise or five-way"), ("mqm", "MQM TSV")],
        initial="wmt",
        widget=forms.RadioSelect,
    )
    file = forms.FileField(help_text="It may be gzipped")
    scheme = forms.ChoiceField(
        initial="mqm", help_text="Gives the weights. Categories that it lacks are added"
    )
    test_set = CorpusField(
        Purpose.EVALUATION,
        required=False,
        help_text="If the file judges its outputs, the verdicts appear beside them and test the metrics. "
        "Sentence numbers must be its line numbers, and systems must have the outputs' names",
    )
    name = name_field("By default, the file's")
    languages = forms.CharField(
        required=False, label="Language pair", help_text="If the file holds several, such as fre-eng"
    )
    groups = forms.BooleanField(
        required=False, initial=True, label="Read A+B as two systems with identical output, as WMT does"
    )
    encoding = encoding_field()

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.schemes = project_schemes(self.project)
        choices = [(key, scheme.name) for key, scheme in self.schemes.items()]
        self.fields["scheme"].choices = choices  # type: ignore[attr-defined]

    def clean(self) -> None:
        if self.errors:
            return
        data = self.cleaned_data
        ranking = data["format"] == "wmt"
        reading = {"languages": data["languages"], "groups": data["groups"]} if ranking else {}
        self.campaign = Campaign(
            project=self.project,
            kind=Kind.JUDGMENTS if ranking else Kind.ERRORS,
            state=Campaign.State.CLOSED,
            imported=True,
            corpus=data["test_set"] if ranking else None,
            everyone=False,
            source_language=self.project.source_language,
            target_language=self.project.target_language,
            scheme=None if ranking else self.schemes[data["scheme"]].record,
            record={"file": data["file"].name, **reading},
        )
        self.campaign.name = data["name"] or self.campaign.free_name(default_name(data["file"].name))
        self.lines, self.notes = upload_lines(data["file"], data["encoding"]), Notes()
        with listening(self.notes):
            self.contents = read_contents(self.campaign, self.lines)
        self.campaign.record["notes"] = self.notes.lines
        last = 1 + max((entry.fields["line"] for entry in self.contents.entries), default=0)
        if (test_set := self.campaign.corpus) and last > test_set.pairs:
            raise InputError(
                f"The file judges line {last:,}, but “{test_set}” has only {test_set.pairs:,}. "
                "Choose the test set that was judged, or none."
            )

    def preview(self) -> dict[str, Any]:
        systems = sorted(self.contents.systems, key=lambda name: name.count("+"))
        names = {"names": len(systems), "systems": systems[:PREVIEW_SYSTEMS]}
        return {**self.contents.counts(), **names, "notes": self.notes.lines}

    def save(self) -> Campaign:
        return start_import(self.campaign, self.lines, self.contents)
