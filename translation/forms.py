from typing import Any

from django import forms
from django.db import transaction

from alignment.models import AlignmentSet
from translation import browsing, scores
from translation.comparison import Comparison
from translation.engine.common_form import is_lowercase, looks_tokenized
from translation.engine.metrics.settings import LABELS
from translation.engine.settings import SYSTEMS, SystemSettings, for_moses_weights, systems_using
from translation.models import OUTPUT_KIND, Export, Output, System
from workbench.core import store
from workbench.core.corpus import pack_words
from workbench.core.errors import InputError
from workbench.core.tagging.conllu import read_treebank
from workbench.core.text import require_parallel, split_tokens
from workbench.corpora.forms import CorpusField, default_name
from workbench.corpora.models import ParallelCorpus, Purpose, TextForm
from workbench.jobs import queue
from workbench.projects.base import ProjectForm
from workbench.web.forms import ActionForm, encoding_field, name_field, upload_lines

MAX_TYPED_CHARACTERS = 10_000
MAX_TYPED_LINES = 50
PREVIEW_LINES = 6
ORDERS = {
    "line": "By line",
    "worst": "Worst first",
    "best": "Best first",
    "differing": "Most differing first",
}
INPUT_FILES = ("source_treebank", "target_treebank", "monolingual", "arpa", "weights")


class SystemForm(ProjectForm):
    title = "Build a translation system"
    intro = "A system learns from a corpus and its links, and tunes its weights on a MERT set."
    button = "Build"
    settings_classes = (SystemSettings,)
    advanced = (*INPUT_FILES, "encoding")
    field_order = ["alignment", "system", "mert", "test_set", "seed", "name"]
    shown_when = {
        **{name: ("system", systems_using(name)) for name in SystemSettings.options() if name != "system"},
        **dict.fromkeys(("source_treebank", "target_treebank"), ("system", systems_using("tag_lm_order"))),
        "weights": ("system", systems_using("table_limit")),
    }

    alignment = forms.ModelChoiceField(
        AlignmentSet.objects.select_related("job"),
        label="Alignment set",
        help_text="Make one under Alignment. Its corpus is the training text",
    )
    system = forms.ChoiceField(
        choices=[(name, f"{name}: {text}") for name, text in SYSTEMS.items()], initial=SystemSettings.system
    )
    mert = CorpusField(
        Purpose.EVALUATION,
        required=False,
        label="MERT set",
        help_text="Tunes the weights. With none, the defaults stay",
    )
    test_set = CorpusField(Purpose.EVALUATION, required=False, label="Then translate and score")
    name = name_field("By default, the kind of system")
    source_treebank = forms.FileField(
        required=False,
        help_text="CoNLL-U to train a tagger on. With no factors and no treebank, word classes serve",
    )
    target_treebank = forms.FileField(required=False, help_text="Likewise, for the target language")
    monolingual = forms.FileField(
        required=False,
        help_text="More target text for the language model: raw if the corpus came raw, or else tokenised",
    )
    arpa = forms.FileField(required=False, label="ARPA file", help_text="A language model to use as it is")
    weights = forms.FileField(
        required=False,
        help_text="A moses.ini whose weights replace the default ones. It turns phrase smoothing off",
    )
    encoding = encoding_field()

    def clean(self) -> None:
        if self.errors:
            return
        data = self.cleaned_data
        chosen = for_moses_weights({**data, "phrase_smoothing": None}) if data["weights"] else data
        self.settings = SystemSettings.pick(chosen)
        if data["arpa"] and data["monolingual"]:
            raise InputError("An ARPA file is used as it is. Give either it or monolingual text.")
        self.inputs = {name: upload_lines(data[name], data["encoding"]) for name in INPUT_FILES if data[name]}
        for side in ("source", "target"):
            if file := data[f"{side}_treebank"]:
                read_treebank(
                    self.inputs[f"{side}_treebank"], file.name, getattr(self.project, f"{side}_language")
                )

    def save(self) -> System:
        data = self.cleaned_data
        alignment, mert = data["alignment"], data["mert"]
        system = System(project=self.project, kind=self.settings.system, alignment=alignment, mert=mert)
        system.name = data["name"] or system.free_name(system.kind)
        system.record = {
            "settings": self.settings.record(),
            "files": {name: data[name].name for name in self.inputs},
            "version": store.product_version(),
        }
        with system.storing():
            with store.writing_folder(system.folder / "inputs") as draft:
                for name, lines in self.inputs.items():
                    (draft / name).write_bytes(pack_words(lines).tobytes())
            with transaction.atomic():
                queue.start(system, "translation.build_system", f"Build {system}", [alignment, mert])
                if data["test_set"]:
                    start_output(system, data["test_set"])
        return system


def start_output(system: System, test_set: ParallelCorpus) -> Output:
    if system.outputs.filter(test_set=test_set).exists():
        raise InputError(f"“{system}” has an output for “{test_set}” already. The system's page links to it.")
    output = Output(project=system.project, name=system.name, system=system, test_set=test_set)
    return queue.start(
        output, "translation.make_output", f"Translate {test_set} with {system}", [system, test_set]
    )


def _system_field() -> "forms.ModelChoiceField[System]":
    return forms.ModelChoiceField(System.objects.select_related("job"))


class TranslateForm(ProjectForm):
    title = "Translate a test set"
    intro = "The output is scored, and keeps the phrases or tuples that made each sentence."
    button = "Translate"

    system = _system_field()
    test_set = CorpusField(Purpose.EVALUATION)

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

    test_set = CorpusField(Purpose.EVALUATION)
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
        self.output.record = {"file": file.name, "version": store.product_version()}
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
            scores.store_part(Comparison(test_set, [*Comparison(test_set).outputs, output]), output, "bleu")
            with transaction.atomic():
                output.save()
                scores.request_scores(test_set)
        return output


class ExportForm(ProjectForm):
    title = "Export a system"
    intro = "A job writes the files. They stay on the system’s page until you delete them."
    button = "Export"
    shown_when = dict.fromkeys(("test_set", "n_best"), ("format", (Export.Format.N_BEST.value,)))

    system = _system_field()
    format = forms.ChoiceField(
        choices=Export.Format, initial=Export.Format.ARPA.value, widget=forms.RadioSelect
    )
    test_set = CorpusField(Purpose.EVALUATION, required=False)
    n_best = forms.IntegerField(
        min_value=1, max_value=1000, initial=100, label="Translations of each sentence"
    )

    def save(self) -> Export:
        data = self.cleaned_data
        system, chosen = data["system"], Export.Format(data["format"])
        export = Export(project=self.project, system=system, format=chosen, name=chosen.label)
        if chosen == Export.Format.MOSES:
            system.settings.require_moses_can_run()
        if chosen == Export.Format.N_BEST:
            if not data["test_set"]:
                raise InputError("Choose the test set whose n-best lists you want.")
            export.test_set, export.record = data["test_set"], {"n_best": data["n_best"]}
            export.name = f"{data['n_best']}-best lists of {export.test_set}"[:100]
        return queue.start(export, "translation.write_export", f"Export {system}", [system, export.test_set])


class TypedTextForm(ActionForm):
    intro = "Raw text to translate, a sentence on each line."

    text = forms.CharField(max_length=MAX_TYPED_CHARACTERS, widget=forms.Textarea)

    def __init__(self, *args: Any, system: Any = None, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.system: System = system

    def save(self) -> list[dict[str, Any]]:
        lines = self.cleaned_data["text"].split("\n")
        if len(lines) > MAX_TYPED_LINES:
            raise InputError(f"That is more than {MAX_TYPED_LINES} lines. Upload them as a test set.")
        return browsing.translate_text(self.system, [line.rstrip("\r") for line in lines])


class ViewForm(ProjectForm):
    """The query string of a list of sentences or scores."""

    metric = forms.ChoiceField(choices=LABELS, initial="chrf", label="Sentence score")
    order = forms.ChoiceField(choices=ORDERS, initial="line")
    baseline = forms.IntegerField(
        required=False, help_text="The output to test against; by default the first"
    )

    def baseline_in(self, comparison: Comparison) -> Output | None:
        wanted = self.cleaned_data["baseline"]
        found = next((output for output in comparison.finished if wanted in (None, output.pk)), None)
        if wanted is not None and not found:
            raise InputError(f"The baseline must be a finished output of “{comparison.test_set}”.")
        return found

    def sentences(self, comparison: Comparison, outputs: list[Output]) -> Any:
        return browsing.sentences(
            comparison, outputs, self.cleaned_data["metric"], self.cleaned_data["order"]
        )
