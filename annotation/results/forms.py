from typing import Any

from django import forms

from annotation.campaigns.models import Campaign
from annotation.campaigns.records import CampaignRecord
from annotation.kinds.forms import shown_for_choices
from annotation.kinds.imports import Files
from annotation.kinds.table import KINDS
from annotation.results.importing import read_contents, start_import
from workbench.core.errors import InputError
from workbench.core.formats.zipping import files_in
from workbench.core.progress import Listener, listening
from workbench.core.text import decode_lines
from workbench.corpora.forms import default_name
from workbench.projects.base import ProjectForm
from workbench.projects.models import Project
from workbench.web.forms import ABSENT, FilesField, encoding_field, name_field, upload_bytes

PREVIEW_SYSTEMS = 20
AUTOMATIC = "auto"


class Notes(Listener):
    def __init__(self) -> None:
        self.lines: list[str] = []

    def note(self, message: str) -> None:
        self.lines.append(message)


class ImportForm(ProjectForm):
    title = "Import judgments, error tags or scores"
    intro = "A file from another tool becomes a closed campaign, with the same results as one made here."
    button = "Import"
    preview_template = "annotation/results/import_preview.html"
    essential = ("file", "test_set", "name")
    field_order = ["file", "test_set", "name", "format", "scheme"]

    file = FilesField(
        help_text="A WMT ranking CSV, MQM TSV, Appraise's ESA CSV or mt-metrics-eval's ratings. It may be "
        "compressed. The last may be several files, or a zip of them"
    )
    name = name_field("By default, the file's")
    encoding = encoding_field()

    def __init__(self, *args: Any, project: Project = ABSENT, **kwargs: Any) -> None:
        self.kinds = {format: kind for kind in KINDS.values() for format in kind.importers}
        self.importers = {format: kind.importers[format] for format, kind in self.kinds.items()}
        formats = [(format, importer.label) for format, importer in self.importers.items()]
        own_fields = {format: importer.fields(project) for format, importer in self.importers.items()}
        self.base_fields = {  # type: ignore[misc]
            "format": forms.ChoiceField(
                choices=[(AUTOMATIC, "Tell it from the file"), *formats], initial=AUTOMATIC
            ),
            **{name: field for fields in own_fields.values() for name, field in fields.items()},
            **self.base_fields,
        }
        super().__init__(*args, project=project, **kwargs)
        every_field = [name for fields in own_fields.values() for name in fields]
        self.shown_when = shown_for_choices("format", {AUTOMATIC: every_field, **own_fields})

    def _read_files(self) -> Files:
        files: dict[str, list[str]] = {}
        for upload in self.cleaned_data["file"]:
            for name, data in files_in(upload_bytes(upload), upload.name).items():
                if name in files:
                    raise InputError(f"Two files are named “{name}”. Give each once.")
                files[name] = decode_lines(data, name, self.cleaned_data["encoding"])
        return files

    def _format_of(self, files: Files) -> str:
        name, lines = next(iter(files.items()))
        for format, importer in self.importers.items():
            if importer.recognises(lines):
                return format
        known = "; ".join(importer.label for importer in self.importers.values())
        raise InputError.at(name, None, "no header or row shows its format", f"Give one of these: {known}")

    def clean(self) -> None:
        if self.errors:
            return
        data = self.cleaned_data
        self.file_lines, file_name = self._read_files(), data["file"][0].name
        format = self._format_of(self.file_lines) if data["format"] == AUTOMATIC else data["format"]
        self.campaign = Campaign(
            project=self.project,
            kind=self.kinds[format].name,
            state=Campaign.State.CLOSED,
            imported=True,
            everyone=False,
            source_language=self.project.source_language,
            target_language=self.project.target_language,
            record=CampaignRecord(file=file_name, format=format),
        )
        self.importers[format].configure(self.campaign, data)
        self.campaign.name = data["name"] or self.campaign.free_name(default_name(file_name))
        self.notes = Notes()
        with listening(self.notes):
            self.contents = read_contents(self.campaign, self.file_lines)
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
        format = self.importers[self.campaign.record.format].label
        return {"format": format, **self.contents.counts(), **names, "notes": self.notes.lines}

    def save(self) -> Campaign:
        return start_import(self.campaign, self.file_lines, self.contents)
