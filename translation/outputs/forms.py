from contextlib import ExitStack
from functools import cached_property
from typing import Any, NamedTuple

from django import forms
from django.db import transaction

from translation.engine.common_form import is_lowercase, looks_tokenized
from translation.engine.misfits import MisfitCheck
from translation.engine.output_files import NamedLines, read_outputs
from translation.outputs import scheduling
from translation.outputs.comparison import Comparison
from translation.outputs.models import OUTPUT_KIND, Output, OutputRecord
from translation.outputs.starting import start_output
from translation.systems.engine_inputs import first_unseen
from translation.systems.forms import system_field
from workbench.core import store
from workbench.core.corpus import pack_words
from workbench.core.errors import InputError
from workbench.core.formats.sides import File
from workbench.core.text import require_parallel, split_tokens
from workbench.corpora.forms import CorpusField
from workbench.corpora.models import CorpusPurpose, ParallelCorpus, TextForm
from workbench.jobs import queue
from workbench.projects.base import ProjectForm
from workbench.web.forms import ABSENT, FilesField, encoding_field, name_field, upload_bytes

PREVIEW_LINES = 6


class TranslateForm(ProjectForm):
    title = "Translate a test set"
    intro = "The output is scored, and keeps the phrases or tuples that made each sentence."
    button = "Translate"

    system = system_field()
    test_set = CorpusField(CorpusPurpose.EVALUATION, needs_target=False)

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        """The page starts with a set that no system has seen, or else with none."""
        super().__init__(*args, **kwargs)
        if self.project and not self.is_bound:
            field: Any = self.fields["test_set"]
            self.initial["test_set"] = first_unseen(field.queryset, self.project)
            if self.initial["test_set"] is None:
                field.empty_label = "Choose a set"

    def save(self) -> Output:
        return start_output(self.cleaned_data["system"], self.cleaned_data["test_set"])


class RenameOutputForm(ProjectForm):
    title = "Rename an output"
    intro = "Campaigns that are open already keep the name that it had."
    button = "Rename"

    name = name_field(required=True)

    def __init__(self, *args: Any, output: Output = ABSENT, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.output = output
        self.initial["name"] = output and output.name

    @transaction.atomic
    def save(self) -> Output:
        self.output.name = self.cleaned_data["name"]
        self.output.require_free_name()
        self.output.save(update_fields=["name"])
        return self.output


class Upload(NamedTuple):
    """An output that has been read, and is not saved yet."""

    output: Output
    lines: list[str]


class UploadOutputForm(ProjectForm):
    title = "Upload other systems’ outputs"
    intro = "One translation for each line. They are scored, compared and judged like the project’s own."
    button = "Save outputs"
    preview_template = "translation/preview.html"
    advanced = ("text_form", "encoding")

    test_set = CorpusField(CorpusPurpose.EVALUATION, needs_target=False)
    file = FilesField(
        label="Translations",
        help_text="A file for each system, a zip of such files, JSON Lines, or WMT XML with hyp elements",
    )
    name = name_field("For a single output. By default, the file’s")
    text_form = forms.ChoiceField(
        choices=[("auto", "Tell by its full stops"), ("raw", "Raw"), ("tokenized", "Tokenised")],
        initial="auto",
        label="The text is",
    )
    encoding = encoding_field()

    def clean(self) -> None:
        if self.errors:
            return
        data = self.cleaned_data
        self.chosen_set: ParallelCorpus = data["test_set"]
        files = [File(file.name, upload_bytes(file)) for file in data["file"]]
        languages = self.project.source_language, self.project.target_language
        found = read_outputs(files, languages, data["encoding"])
        if data["name"] and len(found) > 1:
            raise InputError(
                f"These are {len(found)} outputs, which one name cannot serve. Leave the name out."
            )
        self.uploads: list[Upload] = []
        for read in found:
            several_in_file = sum(other.file == read.file for other in found) > 1
            self._require_length(f"{read.name} in {read.file}" if several_in_file else read.file, read.lines)
            self.uploads.append(Upload(self._new_output(read), read.lines))

    @cached_property
    def _check(self) -> MisfitCheck | None:
        """None while the test set is being imported."""
        if not self.chosen_set.ready:
            return None
        return MisfitCheck(
            self.chosen_set.text.original_lines(0), Comparison(self.chosen_set, []).reference_lines()
        )

    def _require_length(self, name: str, lines: list[str]) -> None:
        test_set = f"the test set “{self.chosen_set}”"
        if len(lines) != self.chosen_set.pairs and self._check:
            self._check.require_length(name, lines, test_set)
        require_parallel([(test_set, self.chosen_set.pairs), (name, len(lines))])

    def _new_output(self, read: NamedLines) -> Output:
        text_form = self.cleaned_data["text_form"]
        output = Output(project=self.project, test_set=self.chosen_set, lowercase=is_lowercase(read.lines))
        earlier = [upload.output.name for upload in self.uploads]
        output.name = self.cleaned_data["name"] or output.free_name(read.name, earlier)
        output.record = OutputRecord(file=read.file, text_form=text_form, version=store.product_version())
        likely = looks_tokenized(read.lines, otherwise=self.chosen_set.text_form != TextForm.RAW)
        output.tokenized = likely if text_form == "auto" else text_form == "tokenized"
        return output

    def preview(self) -> dict[str, Any]:
        """The lines shown are the first output's first, or those around the first fault."""
        self.chosen_set.require_ready()
        assert self._check
        misfits = [self._check(upload.lines) for upload in self.uploads]
        faulty = next((place for place, own in enumerate(misfits) if own), None)
        shown = self.uploads[faulty or 0]
        first = 0 if faulty is None else max(0, misfits[faulty][0].line - 1 - PREVIEW_LINES // 2)
        rows = [
            {
                "line": row + 1,
                "source": source.words,
                "source_text": source.raw,
                "targets": [split_tokens(line)],
                "text": line,
            }
            for row, line in enumerate(shown.lines[first : first + PREVIEW_LINES], first)
            for source in [self.chosen_set.text.sentence(0, row)]
        ]
        outputs = [
            {
                "name": output.name,
                "file": output.record.file,
                "tokenized": output.tokenized,
                "empty_lines": sum(not line.strip() for line in lines),
                "misfits": [misfit._asdict() for misfit in own],
            }
            for (output, lines), own in zip(self.uploads, misfits, strict=True)
        ]
        return {
            "tokenized": shown.output.tokenized,
            "comparison": Comparison(self.chosen_set, [upload.output for upload in self.uploads]).description,
            "outputs": outputs,
            "shown": shown.output.name,
            "rows": rows,
        }

    def save(self) -> Output | Comparison:
        """Saves all or none. BLEU is stored at once, and a job adds the other metrics.

        Gives the output, or the test set's comparison if there are several.
        """
        outputs, test_set = [upload.output for upload in self.uploads], self.chosen_set
        with ExitStack() as storing:
            for output, lines in self.uploads:
                storing.enter_context(output.storing())
                store.save(output.folder / "text", OUTPUT_KIND, {}, {"lines": pack_words(lines)})
            if test_set.ready:
                scheduling.store_first(Comparison(test_set), outputs)
            with transaction.atomic():
                for output in outputs:
                    output.require_free_name()
                    output.save()
                    if not test_set.ready:
                        queue.start(output, "translation.make_output", f"Score {output}", [test_set])
                scheduling.request_scores(Comparison(test_set))
        return outputs[0] if len(outputs) == 1 else Comparison(test_set)
