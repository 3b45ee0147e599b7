"""The forms that build, try and export a system."""

from typing import Any

from django import forms
from django.db import transaction

from alignment.sets.models import AlignmentSet
from translation.engine.settings import SYSTEMS, SystemSettings, for_moses_weights, systems_using
from translation.systems import translating
from translation.systems.models import Export, ProjectSystem
from translation.systems.starting import InputFile, start_system
from workbench.core.errors import InputError
from workbench.core.tagging.conllu import read_treebank
from workbench.corpora.forms import CorpusField
from workbench.corpora.models import CorpusPurpose
from workbench.jobs import queue
from workbench.jobs.lineage import with_shared_lineage
from workbench.projects.base import ProjectForm
from workbench.web.forms import ABSENT, ActionForm, encoding_field, name_field, upload_lines

MAX_TYPED_CHARACTERS = 10_000

MAX_TYPED_LINES = 50

INPUT_FILES = ("source_treebank", "target_treebank", "monolingual", "arpa", "weights")


class SystemForm(ProjectForm):
    title = "Build a translation system"
    intro = "A system learns from a corpus and its links, and tunes its weights on a MERT set."
    button = "Build"
    settings_classes = (SystemSettings,)
    advanced = (*INPUT_FILES, "encoding")
    field_order = ["alignment", "system", "mert", "test_set", "seed", "name"]
    shown_when = {
        **{name: ("system", systems_using(name)) for name in SystemSettings.options() if name != "system"},
        **dict.fromkeys(("source_treebank", "target_treebank"), ("system", systems_using("tag_lm_order"))),
        "weights": ("system", systems_using("table_limit")),
    }

    alignment = forms.ModelChoiceField(
        AlignmentSet.objects.select_related("job"),
        label="Alignment set",
        help_text="Make one under Alignment. Its corpus is the training text",
    )
    system = forms.ChoiceField(
        choices=[(name, f"{name}: {text}") for name, text in SYSTEMS.items()], initial=SystemSettings.system
    )
    mert = CorpusField(
        CorpusPurpose.EVALUATION,
        required=False,
        label="MERT set",
        help_text="Tunes the weights. With none, the defaults stay",
    )
    name = name_field("By default, the kind of system")
    source_treebank = forms.FileField(
        required=False,
        help_text="CoNLL-U to train a tagger on. With no factors and no treebank, word classes serve",
    )
    target_treebank = forms.FileField(required=False, help_text="Likewise, for the target language")
    monolingual = forms.FileField(
        required=False,
        help_text="More target text for the language model: raw if the corpus came raw, or else tokenised",
    )
    arpa = forms.FileField(required=False, label="ARPA file", help_text="A language model to use as it is")
    weights = forms.FileField(
        required=False,
        help_text="A moses.ini whose weights replace the default ones. It turns phrase smoothing off",
    )
    encoding = encoding_field()

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        """The page starts with the newest links that no test set has informed, and marks the others."""
        super().__init__(*args, **kwargs)
        if self.project and not self.is_bound:
            field: Any = self.fields["alignment"]
            sets = with_shared_lineage(field.queryset.order_by("-id"))
            informed = {own.pk: ", ".join(own.informed_by.values()) for own in sets}
            field.label_from_instance = lambda own: (
                f"{own} (informed by {informed[own.pk]})" if informed.get(own.pk) else str(own)
            )
            self.initial["alignment"] = next((pk for pk, names in informed.items() if not names), None)

    def clean(self) -> None:
        if self.errors:
            return
        data = self.cleaned_data
        chosen = for_moses_weights({**data, "phrase_smoothing": None}) if data["weights"] else data
        self.settings = SystemSettings.pick(chosen)
        if data["arpa"] and data["monolingual"]:
            raise InputError("An ARPA file is used as it is. Give either it or monolingual text.")
        self.inputs = {name: upload_lines(data[name], data["encoding"]) for name in INPUT_FILES if data[name]}
        for side in ("source", "target"):
            if file := data[f"{side}_treebank"]:
                read_treebank(
                    self.inputs[f"{side}_treebank"], file.name, getattr(self.project, f"{side}_language")
                )
        # These two readers load numba, which pages otherwise do without.
        if data["arpa"]:
            from translation.engine.lm.arpa import check_arpa

            check_arpa(self.inputs["arpa"], data["arpa"].name)
        if data["weights"]:
            from translation.engine.phrases.features import default_weights
            from translation.engine.phrases.moses import parse_weights

            if not self.settings.phrase_based:
                raise InputError("A moses.ini holds a phrase-based system's weights. Choose such a system.")
            parse_weights(self.inputs["weights"], data["weights"].name, list(default_weights(self.settings)))

    def save(self) -> ProjectSystem:
        data = self.cleaned_data
        system = ProjectSystem(
            project=self.project, name=data["name"], alignment=data["alignment"], mert=data["mert"]
        )
        files = {role: InputFile(data[role].name, lines) for role, lines in self.inputs.items()}
        with system.storing(), transaction.atomic():
            self.after_queueing(start_system(system, self.settings, files))
        return system

    def after_queueing(self, system: ProjectSystem) -> None:
        """For a subclass that queues more work behind the system, in the same transaction."""


def system_field() -> "forms.ModelChoiceField[ProjectSystem]":
    return forms.ModelChoiceField(ProjectSystem.objects.select_related("job"))


class ExportForm(ProjectForm):
    title = "Export a system"
    intro = "A job writes the files. They stay on the system’s page until you delete them."
    button = "Export"
    shown_when = dict.fromkeys(("test_set", "n_best"), ("format", (Export.Format.N_BEST.value,)))

    system = system_field()
    format = forms.ChoiceField(
        choices=Export.Format, initial=Export.Format.ARPA.value, widget=forms.RadioSelect
    )
    test_set = CorpusField(CorpusPurpose.EVALUATION, required=False)
    n_best = forms.IntegerField(
        min_value=1, max_value=1000, initial=100, label="Translations of each sentence"
    )

    def save(self) -> Export:
        data = self.cleaned_data
        system, chosen = data["system"], Export.Format(data["format"])
        export = Export(project=self.project, system=system, format=chosen, name=chosen.label)
        if chosen == Export.Format.MOSES:
            system.settings.require_moses_can_run()
        if chosen == Export.Format.N_BEST:
            if not data["test_set"]:
                raise InputError("Choose the test set whose n-best lists you want.")
            export.test_set, export.record.n_best = data["test_set"], data["n_best"]
            export.name = f"{data['n_best']}-best lists of {export.test_set}"[:100]
        return queue.start(export, "translation.write_export", f"Export {system}", [system, export.test_set])


class TypedTextForm(ActionForm):
    intro = "Raw text to translate, a sentence on each line."

    text = forms.CharField(max_length=MAX_TYPED_CHARACTERS, widget=forms.Textarea)

    def __init__(self, *args: Any, system: ProjectSystem = ABSENT, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.system = system

    def save(self) -> list[dict[str, Any]]:
        lines = self.cleaned_data["text"].split("\n")
        if len(lines) > MAX_TYPED_LINES:
            raise InputError(f"That is more than {MAX_TYPED_LINES} lines. Upload them as a test set.")
        return translating.translate_text(self.system, [line.rstrip("\r") for line in lines])
