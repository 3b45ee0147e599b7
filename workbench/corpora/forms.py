from pathlib import PurePath
from typing import Any

from django import forms

from workbench.core.errors import InputError
from workbench.core.text import require_parallel
from workbench.corpora.importing import Side, read_side, start_import
from workbench.corpora.models import ParallelCorpus, Purpose, TextForm
from workbench.projects.base import ProjectForm
from workbench.web.forms import FilesField, encoding_field, name_field, upload_lines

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
    intro = "One sentence per line, in the same order in every file. Files may be gzipped."
    button = "Save corpus"
    preview_template = "corpora/preview.html"
    advanced = ("encoding",)

    source = forms.FileField(label="Source text")
    target = FilesField(
        label="Target text", help_text="For a development or test set, choose one file per reference"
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
        most = 1 if data["purpose"] == Purpose.TRAINING else MAX_REFERENCES
        if len(data["target"]) > most:
            raise InputError(f"Training text has one target file, and other sets at most {MAX_REFERENCES}.")
        files = [data["source"], *data["target"]]
        self.sides = [Side(file.name, upload_lines(file, data["encoding"])) for file in files]
        require_parallel([(side.name, len(side.lines)) for side in self.sides])
        self.corpus = ParallelCorpus(
            project=self.project,
            name=data["name"] or default_name(self.sides[0].name),
            purpose=data["purpose"],
            text_form=data["text_form"],
            lowercased=data["lowercase"],
        )
        for number, side in enumerate(self.sides):
            if not any(map(str.strip, side.lines)):
                raise InputError.at(side.name, None, "the file holds no text", "Choose another file")
            if self.corpus.text_form == TextForm.FACTORED:
                read_side(self.corpus, number, side)  # refuses a token without its factors

    def preview(self) -> dict[str, Any]:
        heads = (Side(side.name, side.lines[:PREVIEW_PAIRS]) for side in self.sides)
        source, *targets = (read_side(self.corpus, number, side)[0] for number, side in enumerate(heads))
        rows = [
            {
                "line": row + 1,
                "source": source.sentence(row),
                "targets": [side.sentence(row) for side in targets],
            }
            for row in range(len(source))
        ]
        return {"pairs": len(self.sides[0].lines), "references": len(targets), "rows": rows}

    def save(self) -> ParallelCorpus:
        return start_import(self.corpus, self.sides)


def default_name(filename: str) -> str:
    """A result's name from its file's: train.es.gz gives train."""
    return PurePath(filename.removesuffix(".gz")).stem[:100] or "untitled"
