"""Linking a test set's outputs, and giving it a glossary."""

from typing import Any

from django import forms

from alignment.sets.allowed_encoders import EncoderField
from translation.engine.findings.glossary import entries_of, read_glossary
from translation.engine.findings.settings import JOINT, NEURAL, AlignerChoice
from translation.findings.models import Glossary, Linking
from translation.findings.stored import start_linking
from translation.outputs.comparison import Comparison
from workbench.core.errors import InputError
from workbench.core.formats.sides import File
from workbench.corpora.forms import CorpusField, table_language
from workbench.corpora.models import CorpusPurpose
from workbench.projects.base import ProjectForm
from workbench.web.forms import ABSENT, encoding_field, upload_bytes


class LinkForm(ProjectForm):
    title = "Link the source to every output"
    intro = (
        "The links show what each system did with each source word. They replace any that the test set has, "
        "and outputs that come later are linked too."
    )
    button = "Link the outputs"
    settings_classes = (AlignerChoice,)
    shown_when = {"encoder": ("method", (NEURAL,)), "training": ("method", (JOINT,))}
    field_order = ["method", "encoder", "training"]

    training = CorpusField(
        CorpusPurpose.TRAINING,
        required=False,
        label="Also learn from",
        help_text="Besides the outputs and references",
    )

    def __init__(self, *args: Any, comparison: Comparison = ABSENT, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.comparison = comparison
        self.fields["encoder"] = EncoderField()
        self.fields["method"].label = "Aligner"

    def save(self) -> Linking:
        if not self.comparison.finished:
            raise InputError(
                f"“{self.comparison.test_set}” has no finished output to link. Upload one first."
            )
        settings = AlignerChoice.pick(self.cleaned_data)
        training = self.cleaned_data["training"]
        if training and settings.method != JOINT:
            raise InputError("Only joint learns from training text. Choose joint, or no text.")
        return start_linking(self.comparison.test_set, settings, training)


class GlossaryForm(ProjectForm):
    title = "Upload a glossary"
    intro = (
        "A source term and its translation on each line. Give a term twice to allow two translations. "
        "It replaces any glossary that the test set has."
    )
    button = "Save glossary"
    advanced = ("encoding",)

    file = forms.FileField(label="Terms", help_text="TSV, CSV, xlsx, TMX or source ||| target")
    encoding = encoding_field()

    def __init__(self, *args: Any, comparison: Comparison = ABSENT, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.comparison = comparison

    def save(self) -> Glossary:
        test_set, upload = self.comparison.test_set, self.cleaned_data["file"]
        codes = test_set.language(0), test_set.language(1)
        file = File(upload.name, upload_bytes(upload))
        pairs = read_glossary(file, list(map(table_language, codes)), self.cleaned_data["encoding"])
        values = {"file": file.name[:200], "entries": entries_of(pairs, codes)}
        return Glossary.objects.update_or_create(test_set=test_set, defaults=values)[0]
