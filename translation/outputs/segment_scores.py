"""Uploading and removing the segment scores that other tools gave to a test set's outputs."""

from typing import Any, NamedTuple

import numpy as np
from django import forms
from django.core.files.uploadedfile import UploadedFile
from django.db import transaction

from translation.engine.metrics.table import METRICS
from translation.engine.output_files import file_stem
from translation.engine.score_files import read_scores, system_among
from translation.outputs import scores
from translation.outputs.comparison import Comparison
from translation.outputs.models import MAX_METRIC_NAME, Output, SegmentScores
from workbench.core.compute.arrays import Array
from workbench.core.errors import InputError
from workbench.core.formats.sides import File
from workbench.projects.base import ProjectForm
from workbench.web.forms import ABSENT, FilesField, encoding_field, upload_bytes

OPPOSED = -0.1  # a correlation with our own sentence scores below this suggests the wrong direction


class Matched(NamedTuple):
    """One system's scores in a file."""

    metric: str
    system: str
    output: Output | None  # None if the test set has no such output
    values: Array
    file: str
    read_as: str


class SegmentScoresForm(ProjectForm):
    title = "Upload another tool’s scores"
    intro = (
        "A score for each line, from COMET, MetricX or anything else: mt-metrics-eval’s seg.score, "
        "comet-score’s JSON, a table of system, line and score, or one number on each line. "
        "Systems go by the outputs’ names."
    )
    button = "Save scores"
    preview_template = "translation/segment_scores_preview.html"
    advanced = ("first_line", "encoding")

    file = FilesField(
        label="Scores", help_text="One file or several. They replace earlier scores of the same metric"
    )
    name = forms.CharField(
        max_length=MAX_METRIC_NAME, required=False, label="Metric", help_text="By default, the file’s name"
    )
    direction = forms.ChoiceField(
        choices={"higher": "Higher is better", "lower": "Lower is better"},
        initial="higher",
        widget=forms.RadioSelect,
    )
    output = forms.ModelChoiceField(
        Output.objects.all(),
        required=False,
        empty_label="The one that the file is named after",
        help_text="For a file that names no system",
    )
    first_line = forms.ChoiceField(
        choices={"auto": "Tell by the numbers", "0": "0", "1": "1"}, initial="auto", label="Lines count from"
    )
    encoding = encoding_field()

    def __init__(self, *args: Any, comparison: Comparison = ABSENT, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.comparison = comparison
        if comparison:
            choice: Any = self.fields["output"]
            choice.queryset = choice.queryset.filter(test_set=comparison.test_set).order_by("name")

    def clean(self) -> None:
        if self.errors:
            return
        self.comparison.test_set.require_ready()
        self.found = [own for upload in self.cleaned_data["file"] for own in self._read(upload)]
        self.matched = [own for own in self.found if own.output]
        if not self.matched:
            systems = ", ".join(own.system for own in self.found[:5])
            raise InputError(f"No output of this test set is named like {systems}. Rename one, or choose it.")
        seen = set()
        for own in self.matched:
            if (own.metric, own.output) in seen:
                raise InputError(f"“{own.output}” has two sets of {own.metric} scores here. Give one.")
            seen.add((own.metric, own.output))
        self._require_one_direction()

    def _require_one_direction(self) -> None:
        """The scores that this upload leaves in place must not be turned round."""
        lower_is_better = self.cleaned_data["direction"] == "lower"
        for metric, by_output in self.comparison.uploaded.items():
            replaced = {own.output.pk for own in self.matched if own.output and own.metric == metric}
            kept = (own for pk, own in by_output.items() if pk not in replaced)
            if replaced and any(own.lower_is_better != lower_is_better for own in kept):
                raise InputError(
                    f"For the other outputs' {metric}, {'higher' if lower_is_better else 'lower'} is better. "
                    "Choose that direction, or remove those scores first."
                )

    def _read(self, upload: UploadedFile) -> list[Matched]:
        asked, outputs = self.cleaned_data, {output.name: output for output in self.comparison.finished}
        first_line = None if asked["first_line"] == "auto" else int(asked["first_line"])
        file = File(str(upload), upload_bytes(upload))
        read = read_scores(file, self.comparison.test_set.pairs, first_line, asked["encoding"])
        metric, names = asked["name"] or read.metric, [output.name for output in self.comparison.finished]
        found = []
        for system, values in read.systems.items():
            output = outputs.get(system_among(system or file.name, names) or "")
            if not system and asked["output"]:
                output = asked["output"]
            elif not system and output and metric == file_stem(file.name):
                raise InputError(f"{file.name} is named after an output. Give the metric’s name too.")
            found.append(
                Matched(
                    self._metric_name(metric), system or file.name, output, values, file.name, read.read_as
                )
            )
        return found

    def _metric_name(self, wanted: str) -> str:
        """Spelled like an earlier upload's, if only the case differs."""
        wanted = wanted[:MAX_METRIC_NAME].strip()
        if any(wanted.casefold() in (name, metric.label.casefold()) for name, metric in METRICS.items()):
            raise InputError(f"{wanted} is computed here too. Give the uploaded scores another name.")
        return next(
            (name for name in self.comparison.uploaded if name.casefold() == wanted.casefold()), wanted
        )

    def preview(self) -> dict[str, Any]:
        metrics = dict.fromkeys(own.metric for own in self.matched)
        return {
            "read_as": list(dict.fromkeys(own.read_as for own in self.found)),
            "scores": [
                {
                    "metric": own.metric,
                    "system": own.system,
                    "output": own.output and own.output.name,
                    "segments": int(np.count_nonzero(~np.isnan(own.values))),
                    "mean": float(np.nanmean(own.values)),
                }
                for own in self.found
            ],
            "warnings": [
                f"{metric} tends to call a line better where BLEU calls it worse. Check its direction."
                for metric in metrics
                if self._correlation_with_bleu(metric) < OPPOSED
            ],
        }

    def _correlation_with_bleu(self, metric: str) -> float:
        """In the direction that was given. It is 0 where that cannot be told."""
        pairs = [
            np.array([own.values, bleu.sentences])
            for own in self.matched
            if own.output and own.metric == metric
            if (bleu := scores.scores_of(self.comparison, own.output).get("bleu"))
        ]
        table = np.hstack([np.empty((2, 0)), *pairs])
        table = table[:, ~np.isnan(table[0])]
        if table.shape[1] < 2 or not np.ptp(table, axis=1).all():
            return 0.0
        return float(np.corrcoef(table)[0, 1]) * (-1 if self.cleaned_data["direction"] == "lower" else 1)

    @transaction.atomic
    def save(self) -> Comparison:
        lower_is_better = self.cleaned_data["direction"] == "lower"
        for own in self.matched:
            values = {
                "packed": SegmentScores.pack(own.values),
                "file": own.file[:200],
                "lower_is_better": lower_is_better,
            }
            SegmentScores.objects.update_or_create(output=own.output, metric=own.metric, defaults=values)
        return self.comparison


def remove_scores(comparison: Comparison, metric: str) -> None:
    stored = SegmentScores.objects.filter(output__test_set=comparison.test_set, metric=metric)
    if not stored.delete()[0]:
        raise InputError(f"These outputs have no uploaded scores named “{metric}”.")
