from pathlib import PurePath
from typing import Any

from django import forms
from django.conf.locale import LANG_INFO

from workbench.core.errors import InputError
from workbench.core.formats.preparing import HELD_OUT, PreparationSettings
from workbench.core.formats.reading import Language, read_files
from workbench.core.formats.sides import File, Side
from workbench.core.formats.tables import ColumnSettings
from workbench.core.tokenising import base_language
from workbench.corpora.importing import read_side, start_import
from workbench.corpora.models import ParallelCorpus, Purpose, TextForm
from workbench.projects.base import ProjectForm
from workbench.web.forms import FilesField, encoding_field, name_field, upload_bytes

MAX_REFERENCES = 16
PREVIEW_PAIRS = 6


class CorpusField(forms.ModelChoiceField[ParallelCorpus]):
    """A choice among a project's corpora, of one purpose or of any."""

    def __init__(self, purpose: Purpose | None = None, **kwargs: Any) -> None:
        corpora = ParallelCorpus.objects.select_related("job").order_by("id")
        super().__init__(corpora.filter(purpose=purpose) if purpose else corpora, **kwargs)

    def label_from_instance(self, corpus: ParallelCorpus) -> str:
        return f"{corpus} ({corpus.pairs:,} pairs)"


class CorpusForm(ProjectForm):
    title = "Upload parallel text"
    intro = (
        "A file per language, as lines or WMT SGML. Or one file with both: source ||| target, TSV, CSV, "
        "xlsx, TMX, WMT XML or an OPUS zip. Files may be gzipped."
    )
    button = "Save corpus"
    preview_template = "corpora/preview.html"
    settings_classes = (ColumnSettings, PreparationSettings)
    advanced = ("encoding",)
    shown_when = {f"{name}_pairs": ("purpose", (Purpose.TRAINING.value,)) for name in HELD_OUT}

    source = forms.FileField(label="Source text, or a file with both languages")
    target = FilesField(
        required=False,
        label="Target text",
        help_text="For a development or test set, choose one file per reference",
    )
    purpose = forms.ChoiceField(choices=Purpose, initial=Purpose.TRAINING.value, widget=forms.RadioSelect)
    text_form = forms.ChoiceField(
        choices=TextForm,
        initial=TextForm.RAW.value,
        widget=forms.RadioSelect,
        label="The text is",
        help_text="Links made elsewhere count tokens, so the text that they belong to is tokenised",
    )
    lowercase = forms.BooleanField(required=False, initial=False, label="Turn into lower case")
    name = name_field("By default, the source file's")
    encoding = encoding_field()

    def clean(self) -> None:
        if self.errors:
            return
        data = self.cleaned_data
        self.preparation = PreparationSettings.pick(data)
        if self.preparation.held_out and data["purpose"] != Purpose.TRAINING:
            raise InputError("Only training text can be split. Change the purpose, or split nothing off.")
        files = [File(file.name, upload_bytes(file)) for file in (data["source"], *data["target"])]
        languages = [_language(self.project.source_language), _language(self.project.target_language)]
        self.parallel = read_files(files, languages, ColumnSettings.pick(data), data["encoding"])
        if len(self.parallel.sides) - 1 > (1 if data["purpose"] == Purpose.TRAINING else MAX_REFERENCES):
            raise InputError(f"Training text has one target text, and other sets at most {MAX_REFERENCES}.")
        if sum(self.preparation.held_out.values()) >= (pairs := len(self.parallel.sides[0].lines)):
            raise InputError(
                f"The text has only {pairs:,} pairs. Split off fewer, and leave some to train on."
            )
        self.corpus = ParallelCorpus(
            project=self.project,
            purpose=data["purpose"],
            text_form=data["text_form"],
            lowercased=data["lowercase"],
        )
        self.corpus.name = data["name"] or self.corpus.free_name(default_name(files[0].name))
        if self.corpus.text_form == TextForm.FACTORED:
            for number, side in enumerate(self.parallel.sides):
                read_side(self.corpus, number, side)  # refuses a token without its factors

    def preview(self) -> dict[str, Any]:
        sides, description = self.parallel
        heads = (Side(side.name, side.lines[:PREVIEW_PAIRS]) for side in sides)
        source, *targets = (read_side(self.corpus, number, side)[0] for number, side in enumerate(heads))
        rows = [
            {
                "line": row + 1,
                "source": source.sentence(row),
                "targets": [side.sentence(row) for side in targets],
            }
            for row in range(len(source))
        ]
        return {
            "pairs": len(sides[0].lines),
            "references": len(targets),
            "read_as": description,
            "rows": rows,
        }

    def save(self) -> ParallelCorpus:
        return start_import(self.corpus, self.parallel, self.preparation)


def _language(code: str) -> Language:
    known: Any = LANG_INFO.get(base := base_language(code), {})
    names = (
        ["Chinese", "中文"]
        if base == "zh"
        else [known[key] for key in ("name", "name_local") if key in known]
    )
    return Language(code, [base, *names])


def default_name(filename: str) -> str:
    """A result's name from its file's: train.es.gz gives train."""
    return PurePath(filename.removesuffix(".gz")).stem[:100] or "untitled"
