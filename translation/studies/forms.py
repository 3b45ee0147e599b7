from typing import Any

from django import forms

from alignment.gold.models import GoldSet
from translation.engine.studies.data import require_apart
from translation.engine.studies.plan import make_plan
from translation.engine.studies.settings import COMPARISON, ONLY_FOR, TREEBANKS, TUNING, StudySetup, applies
from translation.studies.launching import launch
from translation.studies.models import INPUTS, Study
from translation.systems.starting import InputFile
from workbench.core.errors import InputError
from workbench.core.options import Option
from workbench.core.store import product_version
from workbench.core.tagging.conllu import read_treebank
from workbench.corpora.forms import CorpusField
from workbench.corpora.models import CorpusPurpose
from workbench.jobs.models import Result
from workbench.projects.base import ProjectForm
from workbench.web.forms import name_field, upload_lines

DESIGNS = {
    TUNING: "Alignment tuning: which links make the best systems? (Lambert et al. 2009)",
    COMPARISON: "System comparison: phrase-based or n-gram-based? (Khalilov et al. 2010)",
}


def _gold_field(label: str, help_text: str) -> "forms.ModelChoiceField[GoldSet]":
    return forms.ModelChoiceField(
        GoldSet.objects.order_by("id"), required=False, label=label, help_text=help_text
    )


class StudyForm(ProjectForm):
    title = "Run a study"
    intro = (
        "A study runs a paper’s whole experiment on your data, with the paper’s settings, and writes its "
        "tables and figures. On a full corpus it takes hours. It can be stopped and resumed."
    )
    button = "Start the study"
    essential = ("design", "train", "mert", "dev", "test", "gold_dev", "gold_test")
    field_order = ["design", *INPUTS, *TREEBANKS, "evaluations", "seeds", "fractions", "name"]
    shown_when = {name: ("design", (design,)) for name, design in ONLY_FOR.items()}

    design = forms.ChoiceField(choices=DESIGNS, initial=TUNING, widget=forms.RadioSelect)
    train = CorpusField(CorpusPurpose.TRAINING, label="Training text")
    mert = CorpusField(CorpusPurpose.EVALUATION, label="MERT set")
    dev = CorpusField(
        CorpusPurpose.EVALUATION,
        required=False,
        label="Development set",
        help_text="Tunes the aligner and chooses winners. Without it, a comparison chooses on the MERT set",
    )
    test = CorpusField(CorpusPurpose.EVALUATION, label="Test set")
    gold_dev = _gold_field("Development gold", "Without it, the aligner is not tuned to F")
    gold_test = _gold_field("Test gold", "For recall, precision, F and the statistics of links")
    source_treebank = forms.FileField(
        required=False, help_text="CoNLL-U to train a tagger on. With none, factors or word classes serve"
    )
    target_treebank = forms.FileField(required=False, help_text="Likewise, for the target language")
    name = name_field()

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        """The page starts with the sets whose names say their roles. A program must name each one."""
        super().__init__(*args, **kwargs)
        for role in INPUTS[1:]:
            field: Any = self.fields[role]
            self.initial[role] = field.queryset.filter(name__icontains=role.removeprefix("gold_")).first()

    @classmethod
    def options(cls) -> dict[str, Option]:
        return StudySetup.options()

    def clean(self) -> None:
        if self.errors:
            return
        data = {
            name: own for name, own in self.cleaned_data.items() if applies(name, self.cleaned_data["design"])
        }
        self.setup = StudySetup.pick(data)
        self.inputs: dict[str, Any] = {role: data[role] for role in INPUTS if data.get(role)}
        make_plan(self.setup, self.inputs)
        require_apart(self.inputs, self.setup, Result.is_same_text_as)
        for role in ("gold_dev", "gold_test"):
            if role in self.inputs and not data[role].record.sure:
                raise InputError(f"“{data[role]}” holds no Sure link, so it gives no F. Choose another set.")
        self.treebanks = {}
        languages = self.project.source_language, self.project.target_language
        for field, language in zip(TREEBANKS, languages, strict=True):
            if file := data.get(field):
                self.treebanks[field] = InputFile(file.name, upload_lines(file))
                read_treebank(self.treebanks[field].lines, file.name, language)

    def save(self) -> Study:
        study = Study(project=self.project, **self.inputs)
        study.name = self.cleaned_data["name"] or study.free_name(self.setup.study.design)
        study.record.settings, study.record.version = self.setup.record(), product_version()
        study.record.files = {role: file.name for role, file in self.treebanks.items()}
        return launch(study, self.treebanks)
