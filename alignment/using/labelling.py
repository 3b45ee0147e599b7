"""Carrying an uploaded file of labels across an alignment set's links."""

from functools import partial
from typing import Any

from django import forms
from django.http import HttpResponse

from alignment.engine.using.labels import is_conllu, labelled_words, project_labels
from alignment.using.base import SetForm
from workbench.web.forms import encoding_field, upload_lines
from workbench.web.views import download_lines

PREVIEW_PAIRS = 5


class LabelsForm(SetForm):
    title = "Carry labels across"
    intro = (
        "Give labels for one side of the corpus, and get them for the other in the same format. "
        "Nothing is stored."
    )
    button = "Download the carried labels"
    preview_template = "alignment/using/labels_preview.html"
    advanced = ("encoding",)

    labels = forms.FileField(
        help_text="CoNLL-U, or a line for each sentence with a label for each token: BIO, or plain tags"
    )
    side = forms.ChoiceField(
        choices=[("source", "The source"), ("target", "The target")], initial="source", label="They label"
    )
    encoding = encoding_field()

    def clean(self) -> None:
        if self.errors:
            return
        stored, upload = self.alignment.corpus.text, self.cleaned_data["labels"]
        self.text, links, self.receiving_side = stored.bitext, self.alignment.links, 1
        if self.cleaned_data["side"] == "target":
            self.text, links, self.receiving_side = self.text.swapped(), links.swapped(), 0
        self.given = upload_lines(upload, self.cleaned_data["encoding"])
        sentence = partial(stored.sentence, self.receiving_side)
        self.carried = project_labels(self.text, links, self.given, upload.name, sentence)

    def preview(self) -> dict[str, Any]:
        """The first pairs' words with their labels: the given ones, and the carried ones."""
        given = labelled_words(self.given, self.text.source, PREVIEW_PAIRS)
        carried = labelled_words(self.carried, self.text.target, PREVIEW_PAIRS)
        return {
            "pairs": [
                {"line": row + 1, "sides": [given[row], carried[row]]} for row in given if row in carried
            ]
        }

    def save(self) -> HttpResponse:
        language = self.alignment.corpus.language(self.receiving_side)
        suffix = "conllu" if is_conllu(self.given) else "labels.txt"
        return download_lines(self.carried, f"{self.alignment.corpus}.{language}.{suffix}")
