"""Links made elsewhere: gold sets, and other aligners' output."""

from typing import Any

from django import forms

from alignment.engine.formats.parsing import LinkFile, parse_links
from alignment.engine.formats.reading import AmbiguousBaseError, Interpretation, LinkSettings, interpret
from alignment.engine.formats.sentences import (
    NumberedText,
    parse_sentences,
    require_gold_links,
    text_of_table,
)
from alignment.engine.links import Gold
from alignment.engine.publishing.contents import Publication
from alignment.engine.publishing.reading import read_publication
from alignment.gold.models import GoldSet
from alignment.gold.publishing import require_languages_of, store_publication
from workbench.core.corpus import Bitext
from workbench.core.errors import InputError
from workbench.core.formats.zipping import ZIP_MAGIC
from workbench.corpora.forms import default_name
from workbench.jobs.models import Result
from workbench.projects.base import ProjectForm
from workbench.web.forms import encoding_field, name_field, upload_bytes, upload_lines

PREVIEW_PAIRS = 4


class LinksForm(ProjectForm):
    """Reads a file of links against the text that a subclass gives."""

    preview_template = "alignment/preview.html"
    settings_classes = (LinkSettings,)
    advanced = ("encoding",)

    links = forms.FileField(help_text="Pharaoh, TALP, NAACL, GIZA A3 or a table; the format is recognised")
    name = name_field("By default, the link file's")
    base = forms.ChoiceField(
        label="A sentence's first word is",
        choices=[("auto", "Whatever the file shows"), ("0", "Word 0"), ("1", "Word 1, and 0 is NULL")],
        initial="auto",
    )
    encoding = encoding_field()

    def read_text(self, links: LinkFile) -> NumberedText:
        raise NotImplementedError

    def lines(self, field: str) -> list[str]:
        return upload_lines(self.cleaned_data[field], self.cleaned_data["encoding"])

    def clean(self) -> None:
        if self.errors:
            return
        self.filename = self.cleaned_data["links"].name
        file = parse_links(self.lines("links"), self.filename)
        self.text, numbers = self.read_text(file)
        try:
            self.readings: tuple[Interpretation, ...] = (
                interpret(file, self.text, LinkSettings.pick(self.cleaned_data), numbers=numbers),
            )
        except AmbiguousBaseError as error:
            self.readings = error.readings

    def preview(self) -> dict[str, Any]:
        """The linked words under each reading that fits. With two, the base must be chosen before saving."""
        readings = [
            {
                "description": reading.description,
                "base": reading.base,
                "rows": _linked_words(self.text, reading),
            }
            for reading in self.readings
        ]
        return {"pairs": len(self.text), "links": len(self.readings[0].links.source), "readings": readings}

    def chosen(self, model: type[Result]) -> tuple[Interpretation, str, dict[str, Any]]:
        """The one reading, the result's name and its record."""
        if len(self.readings) > 1:
            cause = "no link has the index 0, so the links could count from 0 or from 1"
            raise InputError.at(
                self.filename, None, cause, "Choose the base; the preview shows both readings"
            )
        record = {"file": self.filename, "read_as": self.readings[0].description}
        name = self.cleaned_data["name"] or model(project=self.project).free_name(default_name(self.filename))
        return self.readings[0], name, record


def _linked_words(text: Bitext, reading: Interpretation) -> list[list[tuple[str, str, bool]]]:
    rows = dict.fromkeys(reading.links.rows[: 200 * PREVIEW_PAIRS].tolist())
    words = (
        (text.source.sentence(row), text.target.sentence(row), row) for row in list(rows)[:PREVIEW_PAIRS]
    )
    return [
        [(source[link.source], target[link.target], link.sure) for link in reading.links.row(row)]
        for source, target, row in words
    ]


class GoldForm(LinksForm):
    title = "Upload gold links"
    intro = (
        "The sentences must be tokenised as the links count them. NAACL's numbered sentence files work too. "
        "For a table of source, target and links, like XL-WA's, or the zip of a published gold set, "
        "give that one file as the links."
    )
    button = "Save gold set"
    field_order = ["source", "target", "links"]

    source = forms.FileField(label="Source sentences", required=False)
    target = forms.FileField(label="Target sentences", required=False)

    publication: Publication | None = None

    def clean(self) -> None:
        if self.errors or not (data := upload_bytes(self.cleaned_data["links"])).startswith(ZIP_MAGIC):
            super().clean()
            return
        if self.cleaned_data["source"] or self.cleaned_data["target"]:
            raise InputError("A published gold set holds its own sentences. Give only the zip.")
        self.filename = self.cleaned_data["links"].name
        self.publication = read_publication(data, self.filename)
        require_languages_of(self.project, self.publication.description, self.filename)
        self.text, links = self.publication.gold
        marks = len(links.nulls.source) if links.nulls else 0
        self.readings = (Interpretation(links, "a published gold set", base=0, swapped=False, nulls=marks),)

    def read_text(self, links: LinkFile) -> NumberedText:
        if not (self.cleaned_data["source"] or self.cleaned_data["target"]):
            return NumberedText(text_of_table(links), None)
        if not (self.cleaned_data["source"] and self.cleaned_data["target"]):
            raise InputError("Give both the source and the target sentences.")
        names = self.cleaned_data["source"].name, self.cleaned_data["target"].name
        return parse_sentences(self.lines("source"), self.lines("target"), *names)

    def save(self) -> GoldSet:
        reading, name, record = self.chosen(GoldSet)
        gold = Gold(self.text, require_gold_links(reading.links, self.filename))
        if self.publication:
            return store_publication(self.project, name, self.publication, record)
        return GoldSet.freeze(self.project, name, gold, record)
