"""MQM files as campaigns."""

from collections.abc import Mapping, Sequence
from typing import Any

from django import forms

from annotation.campaigns.models import Campaign
from annotation.campaigns.schemes import project_schemes, scheme_field
from annotation.engine.groups import MAX_SYSTEMS
from annotation.engine.mqm import Segment, read_mqm
from annotation.engine.schemes import Scheme, Tag
from annotation.kinds.answers import Answer
from annotation.kinds.imports import Contents, Entry, Importer
from workbench.core.errors import InputError
from workbench.core.sentences import Sentence
from workbench.projects.models import Project


class MqmImporter(Importer):
    label = "MQM TSV"

    def fields(self, project: Project | None) -> dict[str, forms.Field]:
        help_text = "Gives the weights. Categories that it lacks are added"
        return {"scheme": scheme_field(project, initial="mqm", help_text=help_text)}

    def configure(self, campaign: Campaign, values: Mapping[str, Any]) -> None:
        campaign.scheme = project_schemes(campaign.project)[values["scheme"]].record

    def read(self, campaign: Campaign, lines: Sequence[str], file_name: str) -> Contents:
        segments, scheme = read_mqm(lines, file_name, Scheme.from_record(campaign.scheme))
        line_of = _lines(segments)
        entries = [_entry(segment, line_of[segment.doc, segment.seg_id]) for segment in segments]
        contents = Contents(entries, {"scheme": scheme.record})
        if len(contents.systems) > MAX_SYSTEMS:
            raise InputError.at(file_name, None, f"it names over {MAX_SYSTEMS} systems", "Split it")
        return contents


def _lines(segments: Sequence[Segment]) -> dict[tuple[str, str], int]:
    """Lines are the file's `seg_id`, unless those restart in each document or are no numbers from 1."""
    keys = list(dict.fromkeys((segment.doc, segment.seg_id) for segment in segments))
    numbers = [int(seg_id) if seg_id.isdecimal() and len(seg_id) < 10 else 0 for _, seg_id in keys]
    usable = min(numbers) > 0 and len(set(numbers)) == len(keys)
    return dict(zip(keys, numbers if usable else range(1, len(keys) + 1), strict=True))


def _entry(segment: Segment, line: int) -> Entry:
    source, output = (Sentence.located(*text, segment.doc) for text in (segment.source, segment.output))
    names = segment.doc, segment.doc_id, segment.seg_id
    fields = {"line": line - 1, "source": source, "outputs": [output], "extra": {"names": names}}
    return Entry([segment.system], fields, [(rater, _answer(tags)) for rater, tags in segment.ratings])


def _answer(tags: Sequence[Tag]) -> Answer:
    records = [{name: own for name, own in tag._asdict().items() if own is not None} for tag in tags]
    return {"outputs": [{"clean": not tags, "tags": [record | {"origin": "manual"} for record in records]}]}
