"""The form that makes a campaign."""

from typing import Any

from django import forms
from django.db import transaction

from alignment.gold.models import GoldSet
from alignment.sets.models import AlignmentSet, informed_by
from annotation.campaigns.choosing import fitting_rows, parse_lines
from annotation.campaigns.guidelines import default_guidelines
from annotation.campaigns.managing import admit, guidelines_field, people_field
from annotation.campaigns.models import Campaign, Kind
from annotation.campaigns.planting import claimed_faults
from annotation.campaigns.settings import CampaignSettings
from annotation.results.schemes import project_schemes
from translation.outputs.models import Output
from workbench.core.errors import InputError
from workbench.corpora.forms import CorpusField
from workbench.corpora.models import ParallelCorpus, Purpose
from workbench.jobs import queue
from workbench.projects.base import ProjectForm
from workbench.web.forms import name_field

MAX_OUTPUTS = 20
MAX_ITEMS = 100_000
ONLY_FOR = {
    **dict.fromkeys(("corpus", "test_share", "gold", "alignment"), (Kind.LINKS,)),
    "outputs": (Kind.JUDGMENTS, Kind.ERRORS),
    "show_reference": (Kind.JUDGMENTS,),
    "scheme": (Kind.ERRORS,),
    "suggestions": (Kind.LINKS, Kind.ERRORS),
}
LABELS = {
    "size": "Sentences",
    "overlap": "Overlap (%)",
    "test_share": "Test part (%)",
    "min_words": "Fewest words",
    "max_words": "Most words",
    "practice": "Practice items",
    "checks": "Check items (%)",
    "repeats": "Repeats (%)",
    "hold_minutes": "Minutes before an item counts as abandoned",
}


class OutputsField(forms.ModelMultipleChoiceField[Output]):
    widget = forms.CheckboxSelectMultiple

    def label_from_instance(self, output: Output) -> str:
        return f"{output}, on {output.test_set}"


class CampaignForm(ProjectForm):
    title = "New campaign"
    intro = "People draw its items from a shared pool. It opens as soon as the items are made."
    button = "Open campaign"
    settings_classes = (CampaignSettings,)
    advanced = ("lines", "gold", "alignment", "people", "guidelines")
    shown_when = {name: ("kind", tuple(map(str, kinds))) for name, kinds in ONLY_FOR.items()}
    field_order = [
        *("kind", "corpus", "outputs", "scheme", "size", "selection", "people_per_item", "overlap"),
        *("suggestions", "name", "people", "guidelines", "lines", "min_words", "max_words", "seed"),
        *("test_share", "alignment", "show_reference", "practice", "checks", "gold"),
    ]

    kind = forms.ChoiceField(choices=Kind, initial=Kind.LINKS.value, widget=forms.RadioSelect)
    name = name_field("Only researchers see it")
    corpus = CorpusField(required=False, label="Text", empty_label="The first training text")
    outputs = OutputsField(
        Output.objects.select_related("job", "test_set").order_by("test_set", "id"),
        required=False,
        help_text="Translations of one test set. Make or upload them on the Translation page",
    )
    scheme = forms.ChoiceField(initial="vilar")
    lines = forms.CharField(required=False, help_text="Choose only among these lines, such as 3, 17, 40-45")
    gold = forms.ModelChoiceField(
        GoldSet.objects.all(), required=False, label="Gold set", help_text="Gives practice and check items"
    )
    alignment = forms.ModelChoiceField(
        AlignmentSet.objects.select_related("job"),
        required=False,
        label="Alignment set to correct",
        help_text="Its links are the suggestions, and there is no test part",
    )
    people = people_field()
    guidelines = guidelines_field()

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.schemes = project_schemes(self.project)
        self.fields["scheme"].choices = [(key, scheme.name) for key, scheme in self.schemes.items()]  # type: ignore[attr-defined]
        for name, label in LABELS.items():
            self.fields[name].label = label

    def clean(self) -> None:
        values = self.cleaned_data
        if self.errors:
            return
        links = values["kind"] == Kind.LINKS
        self.source_corpus = self._link_text() if links else self._test_set()
        self.rows = parse_lines(values["lines"], self.source_corpus.pairs)
        if links and values["alignment"]:
            values |= {"test_share": 0, "suggestions": True}
        self.settings = CampaignSettings.pick(values)
        if self.source_corpus.ready:
            fitting_rows(self.source_corpus.text.sides[: 2 if links else 1], self.rows, self.settings)
        self._check_extras(values["kind"])

    @transaction.atomic
    def save(self) -> Campaign:
        values, kind = self.cleaned_data, Kind(self.cleaned_data["kind"])
        scheme = self.schemes[values["scheme"]].record if kind == Kind.ERRORS else None
        unused = {name for name, kinds in ONLY_FOR.items() if kind not in kinds}
        campaign = Campaign(
            **{name: values[name] for name in ("gold", "alignment") if name not in unused},
            project=self.project,
            kind=kind,
            corpus=self.source_corpus,
            rows=self.rows,
            source_language=self.project.source_language,
            target_language=self.project.target_language,
            settings={name: value for name, value in self.settings.record().items() if name not in unused},
            scheme=scheme,
            guidelines=values["guidelines"] or default_guidelines(kind, scheme),
        )
        campaign.name = values["name"] or campaign.free_name(f"{kind.label} on {self.source_corpus}")
        campaign.record = informed_by(campaign.alignment)
        outputs = [] if kind == Kind.LINKS else list(values["outputs"])
        needs = [self.source_corpus, campaign.alignment, *outputs]
        queue.start(campaign, "annotation.open_campaign", f"Open “{campaign}”", needs)
        for output in outputs:
            campaign.entrants.create(name=output.name, output=output)
        admit(campaign, values["people"])
        return campaign

    def _link_text(self) -> ParallelCorpus:
        corpus, alignment = self.cleaned_data["corpus"], self.cleaned_data["alignment"]
        if alignment and corpus not in (None, alignment.corpus):
            raise InputError(
                f"“{alignment}” aligns “{alignment.corpus}”. Choose that text, or no alignment set."
            )
        training = ParallelCorpus.of(self.project).filter(purpose=Purpose.TRAINING)
        corpus = alignment.corpus if alignment else corpus or training.last()
        if corpus is None:
            raise InputError("There is no training text to link. Upload one on the Corpora page.")
        return corpus

    def _test_set(self) -> ParallelCorpus:
        outputs = list(self.cleaned_data["outputs"])
        pairwise = self.cleaned_data["kind"] == Kind.JUDGMENTS
        if not 1 + pairwise <= len(outputs) <= MAX_OUTPUTS:
            raise InputError(f"Choose from {1 + pairwise} to {MAX_OUTPUTS} outputs.")
        if len({output.test_set_id for output in outputs}) > 1:
            raise InputError("The outputs translate different test sets. Choose those of one.")
        if len({output.name for output in outputs}) < len(outputs):
            raise InputError("Two of the outputs have one name, so results could not tell them apart.")
        per_sentence = len(outputs) * (len(outputs) - 1) // 2 if pairwise else len(outputs)
        if per_sentence * min(self.cleaned_data["size"], outputs[0].test_set.pairs) > MAX_ITEMS:
            raise InputError(f"That makes over {MAX_ITEMS:,} items. Choose fewer outputs or sentences.")
        return outputs[0].test_set

    def _check_extras(self, kind: str) -> None:
        """Refuse settings that would silently do nothing."""
        settings = self.settings
        all_shared = settings.people_per_item > 1 and settings.overlap == 100
        all_test = kind == Kind.LINKS and settings.test_share == 100
        if settings.suggestions and kind != Kind.JUDGMENTS and (all_shared or all_test):
            raise InputError(
                "Shared items and test items get no suggestions, and there would be no others. "
                "Lower the overlap or the test part, or do without suggestions."
            )
        if not (settings.practice or settings.checks):
            return
        if kind == Kind.LINKS and not self.cleaned_data["gold"]:
            raise InputError("Practice and check items need known links. Choose a gold set, or ask for none.")
        if kind == Kind.ERRORS and "extra" not in claimed_faults(self.schemes[self.cleaned_data["scheme"]]):
            raise InputError(
                'Practice and check items need a category with "automatic": "extra". Add one to the scheme.'
            )
