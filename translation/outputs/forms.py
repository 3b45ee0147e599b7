from typing import Any

from django import forms
from django.db import transaction

from translation.engine.common_form import is_lowercase, looks_tokenized
from translation.outputs import scheduling
from translation.outputs.comparison import Comparison
from translation.outputs.models import OUTPUT_KIND, Output, OutputRecord
from translation.outputs.starting import start_output
from translation.systems.forms import system_field
from workbench.core import store
from workbench.core.corpus import pack_words
from workbench.core.text import require_parallel, split_tokens
from workbench.corpora.forms import CorpusField, default_name
from workbench.corpora.models import Purpose, TextForm
from workbench.jobs import queue
from workbench.projects.base import ProjectForm
from workbench.web.forms import encoding_field, name_field, upload_lines

PREVIEW_LINES = 6


class TranslateForm(ProjectForm):
    title = "Translate a test set"
    intro = "The output is scored, and keeps the phrases or tuples that made each sentence."
    button = "Translate"

    system = system_field()
    test_set = CorpusField(Purpose.EVALUATION, needs_target=False)

    def save(self) -> Output:
        return start_output(self.cleaned_data["system"], self.cleaned_data["test_set"])


class UploadOutputForm(ProjectForm):
    title = "Upload an outside system’s output"
    intro = (
        "One translation per line of the test set. It is scored, compared and judged like the project’s own."
    )
    button = "Save output"
    preview_template = "translation/preview.html"
    advanced = ("text_form", "encoding")

    test_set = CorpusField(Purpose.EVALUATION, needs_target=False)
    file = forms.FileField(label="Translations")
    name = name_field("By default, the file’s")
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
        test_set, file = data["test_set"], data["file"]
        self.lines = upload_lines(file, data["encoding"])
        require_parallel([(f"the test set “{test_set}”", test_set.pairs), (file.name, len(self.lines))])
        self.output = Output(project=self.project, test_set=test_set, lowercase=is_lowercase(self.lines))
        self.output.name = data["name"] or self.output.free_name(default_name(file.name))
        self.output.record = OutputRecord(
            file=file.name, text_form=data["text_form"], version=store.product_version()
        )
        likely = looks_tokenized(self.lines, otherwise=test_set.text_form != TextForm.RAW)
        self.output.tokenized = likely if data["text_form"] == "auto" else data["text_form"] == "tokenized"

    def preview(self) -> dict[str, Any]:
        test_set = self.output.test_set
        rows = [
            {"line": row + 1, "source": test_set.pair(row)["source"], "targets": [split_tokens(line)]}
            for row, line in enumerate(self.lines[:PREVIEW_LINES])
        ]
        others = Comparison(test_set).outputs
        description = Comparison(test_set, [*others, self.output]).description
        return {"tokenized": self.output.tokenized, "comparison": description, "rows": rows}

    def save(self) -> Output:
        """BLEU is stored at once, so that comparing waits for no worker. A job adds the slower metrics."""
        output, test_set = self.output, self.output.test_set
        with output.storing():
            store.save(output.folder / "text", OUTPUT_KIND, {}, {"lines": pack_words(self.lines)})
            if not test_set.ready:
                return queue.start(output, "translation.make_output", f"Score {output}", [test_set])
            scheduling.store_first(Comparison(test_set), [output])
            with transaction.atomic():
                output.save()
                scheduling.request_scores(Comparison(test_set))
        return output
