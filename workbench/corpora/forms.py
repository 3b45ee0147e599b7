from pathlib import PurePath
from typing import Any

from django import forms
from django.conf.locale import LANG_INFO

from workbench.core.errors import InputError
from workbench.core.formats.notices import form_notices
from workbench.core.formats.preparing import HELD_OUT, PreparationSettings
from workbench.core.formats.reading import read_files
from workbench.core.formats.sides import File, FileSide
from workbench.core.formats.text_tables import ColumnLanguage, ColumnSettings
from workbench.core.formats.wmt_sets import with_documents
from workbench.core.languages import base_language
from workbench.core.sentences import Sentence
from workbench.core.text import uncompressed_name
from workbench.core.tokenising import TOKENISER_VERSION
from workbench.corpora.importing import choose_rows, is_small, read_side, start_import
from workbench.corpora.models import CorpusPurpose, CorpusRecord, ParallelCorpus, TextForm
from workbench.corpora.storage import Pair, pair_of
from workbench.projects.base import ProjectForm
from workbench.web.forms import FilesField, encoding_field, name_field, upload_bytes, upload_lines

MAX_REFERENCES = 16
PREVIEW_PAIRS = 6


class CorpusField(forms.ModelChoiceField[ParallelCorpus]):
    """A choice among a project's corpora, of one purpose or of any.

    A test set with no reference is refused, unless `needs_target` is turned off.
    """

    def __init__(
        self, purpose: CorpusPurpose | None = None, needs_target: bool = True, **kwargs: Any
    ) -> None:
        corpora = ParallelCorpus.objects.select_related("job").order_by("id")
        super().__init__(corpora.filter(purpose=purpose) if purpose else corpora, **kwargs)
        self.needs_target = needs_target
        self.upload_purpose = (
            purpose or CorpusPurpose.TRAINING
        )  # what the page offers when there is no choice

    def validate(self, corpus: ParallelCorpus | None) -> None:
        super().validate(corpus)
        if corpus and self.needs_target and not corpus.references:
            message = "“%(name)s” has no reference. Choose a set with text in both languages."
            raise forms.ValidationError(message, params={"name": corpus.name})

    def label_from_instance(self, corpus: ParallelCorpus) -> str:
        return f"{corpus} ({corpus.pairs:,} {'pairs' if corpus.references else 'sentences, no reference'})"


class CorpusForm(ProjectForm):
    title = "Upload parallel text"
    intro = (
        "A file per language, as lines or WMT SGML. Or one file with both: source ||| target, TSV, CSV, "
        "xlsx, JSON Lines, TMX, XLIFF, PO, WMT XML or an OPUS zip. Files may be compressed."
    )
    button = "Save corpus"
    preview_template = "corpora/preview.html"
    settings_classes = (ColumnSettings, PreparationSettings)
    advanced = ("documents", "encoding")
    shown_when = {f"{name}_pairs": ("purpose", (CorpusPurpose.TRAINING.value,)) for name in HELD_OUT}

    source = forms.FileField(label="Source text, or a file with both languages")
    target = FilesField(
        required=False,
        label="Target text",
        help_text="For a development or test set, choose one file per reference. A test set may have none",
    )
    purpose = forms.ChoiceField(
        choices=CorpusPurpose, initial=CorpusPurpose.TRAINING.value, widget=forms.RadioSelect
    )
    text_form = forms.ChoiceField(
        choices=TextForm,
        initial=TextForm.RAW.value,
        widget=forms.RadioSelect,
        label="The text is",
        help_text="Links made elsewhere count tokens, so the text that they belong to is tokenised",
    )
    lowercase = forms.BooleanField(required=False, initial=False, label="Turn into lower case")
    name = name_field("By default, the source file's")
    documents = forms.FileField(
        required=False,
        help_text="A line for each pair: its domain, a tab and its document, or a document alone",
    )
    encoding = encoding_field()

    def clean(self) -> None:
        if self.errors:
            return
        data = self.cleaned_data
        self.preparation = PreparationSettings.pick(data)
        if self.preparation.held_out and data["purpose"] != CorpusPurpose.TRAINING:
            raise InputError("Only training text can be split. Change the purpose, or split nothing off.")
        files = [File(file.name, upload_bytes(file)) for file in (data["source"], *data["target"])]
        languages = [
            table_language(self.project.source_language),
            table_language(self.project.target_language),
        ]
        self.parallel = read_files(
            files,
            languages,
            ColumnSettings.pick(data),
            data["encoding"],
            needs_target=data["purpose"] == CorpusPurpose.TRAINING,
        )
        if file := data["documents"]:
            self.parallel = with_documents(self.parallel, upload_lines(file, data["encoding"]), file.name)
        if len(self.parallel.sides) - 1 > (
            1 if data["purpose"] == CorpusPurpose.TRAINING else MAX_REFERENCES
        ):
            raise InputError(f"Training text has one target text, and other sets at most {MAX_REFERENCES}.")
        self.corpus = ParallelCorpus(
            project=self.project,
            purpose=data["purpose"],
            text_form=data["text_form"],
            lowercased=data["lowercase"],
            record=CorpusRecord(tokeniser=TOKENISER_VERSION),
        )
        self.corpus.name = data["name"] or self.corpus.free_name(default_name(files[0].name))
        if self.corpus.text_form == TextForm.FACTORED:
            for number, side in enumerate(self.parallel.sides):
                read_side(self.corpus, number, side)  # refuses a token without its factors
        self._check_split()

    def _check_split(self) -> None:
        """Refuse filters and a split that leave nothing. For a large text, only its job knows for sure."""
        sides, held_out = self.parallel.sides, sum(self.preparation.held_out.values())
        pairs = len(sides[0].lines)
        if held_out >= pairs:
            raise InputError(f"The text has only {pairs:,} pairs. Split off fewer, and leave some.")
        if 0 < self.preparation.sample <= held_out:
            raise InputError(
                f"The split takes {held_out:,} pairs from a sample of {self.preparation.sample:,}. "
                "Draw a larger sample, or split off fewer."
            )
        if self.preparation != PreparationSettings() and is_small(self.parallel):
            choose_rows(
                [read_side(self.corpus, *numbered) for numbered in enumerate(sides)], self.preparation
            )

    def preview(self) -> dict[str, Any]:
        sides = self.parallel.sides
        return {
            "pairs": len(sides[0].lines),
            "references": len(sides) - 1,
            "documents": len(set(self.parallel.documents) - {""}),
            "read_as": self.parallel.description,
            "notices": self._notices(),
            "rows": self._first_pairs(),
        }

    def _notices(self) -> list[str]:
        notices = list(self.parallel.notices)
        if len(self.parallel.sides) == 1:
            notices.append(
                "This set has no reference, so it gives no BLEU. If it has one, choose that file too."
            )
        if self.corpus.text_form != TextForm.FACTORED:
            for side in self.parallel.sides:
                notices += form_notices(side, is_raw=self.corpus.text_form == TextForm.RAW)
        return list(dict.fromkeys(notices))

    def _first_pairs(self) -> list[Pair]:
        heads = [FileSide(side.name, side.lines[:PREVIEW_PAIRS]) for side in self.parallel.sides]
        texts = [read_side(self.corpus, number, head)[0] for number, head in enumerate(heads)]

        def sentence(side: int, row: int) -> Sentence:
            words = texts[side].sentence(row)
            raw = heads[side].lines[row] if self.corpus.text_form == TextForm.RAW else " ".join(words)
            labels = (
                names[row] if names else "" for names in (self.parallel.documents, self.parallel.domains)
            )
            return Sentence.located(raw, words, *labels)

        return [
            pair_of(row, [sentence(side, row) for side in range(len(heads))]) for row in range(len(texts[0]))
        ]

    def save(self) -> ParallelCorpus:
        return start_import(self.corpus, self.parallel, self.preparation)


def table_language(code: str) -> ColumnLanguage:
    """With the names by which a table's header may call it."""
    known: Any = LANG_INFO.get(base := base_language(code), {})
    names = (
        ["Chinese", "中文"]
        if base == "zh"
        else [known[key] for key in ("name", "name_local") if key in known]
    )
    return ColumnLanguage(code, [base, *names])


def default_name(filename: str) -> str:
    """A result's name from its file's: train.es.gz gives train."""
    return PurePath(uncompressed_name(filename)).stem[:100] or "untitled"
