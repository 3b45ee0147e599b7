from typing import Any

from django import forms

from annotation.campaigns.models import Campaign
from annotation.campaigns.records import CampaignRecord
from annotation.kinds.forms import shown_for_choices
from annotation.kinds.table import KINDS
from annotation.results.importing import read_contents, start_import
from workbench.core.errors import InputError
from workbench.core.progress import Listener, listening
from workbench.corpora.forms import default_name
from workbench.projects.base import ProjectForm
from workbench.web.forms import encoding_field, name_field, upload_lines

PREVIEW_SYSTEMS = 20


class Notes(Listener):
    def __init__(self) -> None:
        self.lines: list[str] = []

    def note(self, message: str) -> None:
        self.lines.append(message)


class ImportForm(ProjectForm):
    title = "Import judgments or error tags"
    intro = "A file from another tool becomes a closed campaign, with the same results as one made here."
    button = "Import"
    preview_template = "annotation/results/import_preview.html"
    advanced = ("languages", "groups", "encoding")
    field_order = ["format", "file", "scheme", "test_set", "name"]

    file = forms.FileField(help_text="It may be gzipped")
    name = name_field("By default, the file's")
    encoding = encoding_field()

    def __init__(self, *args: Any, project: Any = None, **kwargs: Any) -> None:
        self.kinds = {format: kind for kind in KINDS.values() for format in kind.importers}
        importers = {format: kind.importers[format] for format, kind in self.kinds.items()}
        formats = [(format, importer.label) for format, importer in importers.items()]
        own_fields = {format: importer.fields(project) for format, importer in importers.items()}
        self.base_fields = {
            "format": forms.ChoiceField(choices=formats, initial=formats[0][0], widget=forms.RadioSelect),
            **{name: field for fields in own_fields.values() for name, field in fields.items()},
            **self.base_fields,
        }
        super().__init__(*args, project=project, **kwargs)
        self.shown_when = shown_for_choices("format", own_fields)

    def clean(self) -> None:
        if self.errors:
            return
        data = self.cleaned_data
        kind = self.kinds[data["format"]]
        self.campaign = Campaign(
            project=self.project,
            kind=kind.name,
            state=Campaign.State.CLOSED,
            imported=True,
            everyone=False,
            source_language=self.project.source_language,
            target_language=self.project.target_language,
            record=CampaignRecord(file=data["file"].name, format=data["format"]),
        )
        kind.importers[data["format"]].configure(self.campaign, data)
        self.campaign.name = data["name"] or self.campaign.free_name(default_name(data["file"].name))
        self.lines, self.notes = upload_lines(data["file"], data["encoding"]), Notes()
        with listening(self.notes):
            self.contents = read_contents(self.campaign, self.lines)
        self.campaign.record.notes = self.notes.lines
        last = 1 + max((entry.fields["line"] for entry in self.contents.entries), default=0)
        if (test_set := self.campaign.corpus) and last > test_set.pairs:
            raise InputError(
                f"The file judges line {last:,}, but “{test_set}” has only {test_set.pairs:,}. "
                "Choose the test set that was judged, or none."
            )

    def preview(self) -> dict[str, Any]:
        systems = sorted(self.contents.systems, key=lambda name: name.count("+"))
        names = {"names": len(systems), "systems": systems[:PREVIEW_SYSTEMS]}
        return {**self.contents.counts(), **names, "notes": self.notes.lines}

    def save(self) -> Campaign:
        return start_import(self.campaign, self.lines, self.contents)
