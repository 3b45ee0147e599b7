"""Files of error spans and scores as campaigns."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any

from django import forms

from annotation.campaigns.models import Campaign
from annotation.campaigns.schemes import project_schemes
from annotation.engine.groups import MAX_SYSTEMS
from annotation.engine.ratings.contents import NO_TEXT, RatedOutput, RatedTexts, Rating
from annotation.engine.ratings.reading import APPRAISE, FORMATS, MQM_TSV, format_of, read_ratings
from annotation.engine.schemes import Scheme
from annotation.kinds.answers import Answer
from annotation.kinds.imports import (
    AnsweredItem,
    Contents,
    Files,
    Importer,
    judged_set_field,
    languages_field,
)
from translation.outputs.comparison import Comparison
from workbench.core.errors import InputError
from workbench.core.progress import note
from workbench.core.sentences import Sentence
from workbench.corpora.models import ParallelCorpus
from workbench.projects.models import Project

REFERENCE_NAME = re.compile(r"ref[-_]?([A-Z]?)")  # WMT judges its references as systems: refA, refB


class RatingsImporter(Importer):
    def __init__(self, format: str) -> None:
        self.format, self.label = format, FORMATS[format]

    def recognises(self, lines: Sequence[str]) -> bool:
        return format_of(lines) == self.format

    def fields(self, project: Project | None) -> dict[str, forms.Field]:
        schemes = [(key, scheme.name) for key, scheme in project_schemes(project).items()]
        scheme = forms.ChoiceField(
            choices=[("", "The file's own, or its format's usual one"), *schemes],
            required=False,
            help_text="Gives the weights and the scale. Categories that it lacks are added",
        )
        fields: dict[str, forms.Field] = {"scheme": scheme}
        if self.format != MQM_TSV:  # which holds its own text
            fields["test_set"] = judged_set_field()
        if self.format == APPRAISE:
            fields["languages"] = languages_field()
        return fields

    def configure(self, campaign: Campaign, values: Mapping[str, Any]) -> None:
        if values["scheme"]:
            campaign.scheme = project_schemes(campaign.project)[values["scheme"]].record
        if self.format != MQM_TSV:
            campaign.corpus = values["test_set"]
        campaign.record.languages = values["languages"]

    def read(self, campaign: Campaign, files: Files) -> Contents:
        test_set = _TestSet(campaign.corpus) if campaign.corpus else None
        ratings = read_ratings(
            files,
            self.format,
            Scheme.from_record(campaign.scheme) if campaign.scheme else None,
            campaign.record.languages,
            find_texts=test_set.texts if test_set else None,
            segments=test_set.pairs if test_set else None,
        )
        if len(ratings.systems) > MAX_SYSTEMS:
            raise InputError.at(
                campaign.record.file, None, f"it names over {MAX_SYSTEMS} systems", "Split it"
            )
        if test_set:
            test_set.check_names(ratings.systems)
        elif self.format != MQM_TSV:
            note("This format holds no text. Name the test set that was judged to read the spans in place.")
        return Contents(
            entries=[_entry(rated) for rated in ratings.outputs],
            fields={"scheme": ratings.scheme.record},
            systems=ratings.systems,
            outputs=test_set.output_ids if test_set else {},
        )


IMPORTERS: dict[str, Importer] = {format: RatingsImporter(format) for format in FORMATS}


class _TestSet:
    """Finds the texts that a file's ratings are about, by the system's name and the line."""

    def __init__(self, corpus: ParallelCorpus) -> None:
        corpus.require_ready()
        self.corpus, self.pairs = corpus, corpus.pairs
        self.comparison = Comparison(corpus)
        self.outputs = {
            output.name: output for output in self.comparison.outputs if output.ready or not output.system_id
        }
        self.output_ids = {name: output.pk for name, output in self.outputs.items()}
        self._source = cache(self.comparison.source_sentence)
        self._references = cache(self.comparison.reference_sentences)

    def _reference_number(self, system: str) -> int | None:
        """Which of the test set's references a name such as refA stands for."""
        named = REFERENCE_NAME.fullmatch(system)
        number = ord(named[1] or "A") - ord("A") if named else None
        return number if number is not None and number < self.corpus.references else None

    def texts(self, system: str, line: int) -> RatedTexts:
        if line >= self.pairs:
            return RatedTexts()  # the form refuses such a file, and names its last line
        references, output = self._references(line), NO_TEXT
        if system in self.outputs:
            output = self.comparison.sentence(self.outputs[system], line)
        elif (number := self._reference_number(system)) is not None:
            output = references[number]
        return RatedTexts(self._source(line), output, references[0] if references else NO_TEXT)

    def check_names(self, systems: Sequence[str]) -> None:
        times = Counter(output.name for output in self.comparison.outputs)  # version 0.1 allowed namesakes
        if shared := [name for name in systems if times[name] > 1]:
            raise InputError(
                f"“{self.corpus}” has several outputs named “{shared[0]}”. Rename those that were not judged."
            )
        unknown = [
            name for name in systems if name not in self.outputs and self._reference_number(name) is None
        ]
        if len(unknown) == len(systems):
            raise InputError(
                f"No output of “{self.corpus}” has the name of a system in the file, such as “{systems[0]}”. "
                "Upload or rename the outputs, or choose no test set."
            )
        if unknown:
            note(
                f"“{self.corpus}” has no output named {', '.join(unknown)}, so these have scores but no text."
            )


def _entry(rated: RatedOutput) -> AnsweredItem:
    source, output, reference = rated.texts
    fields = {
        "line": rated.line,
        "source": Sentence(source.raw, source.tokens, rated.document, rated.domain),
        "target": reference,
        "outputs": [output],
        "extra": {"names": [rated.document, *rated.numbers]} if rated.numbers else {},
    }
    return AnsweredItem([rated.system], fields, [(rating.judge, _answer(rating)) for rating in rated.ratings])


def _answer(rating: Rating) -> Answer:
    tags = [
        {name: value for name, value in tag._asdict().items() if value is not None} | {"origin": "manual"}
        for tag in rating.tags
    ]
    score = {} if rating.score is None else {"score": rating.score}
    return {"outputs": [{"clean": not tags, "tags": tags, **score}]}
