"""Where the outputs of one test set differ: by sentence length, word frequency, n-gram and class of error."""

from collections.abc import Collection, Iterator, Sequence
from functools import cached_property, lru_cache
from typing import Any

import numpy as np
from django import forms

from translation.analysis.subsets import by_length
from translation.engine.analysis import words
from translation.engine.analysis.words import CLASSES, FREQUENCIES, LENGTHS
from translation.outputs import scores
from translation.outputs.choosing import ScoresForm
from translation.outputs.error_classes import classes_of, output_tokens, reference_tokens
from translation.outputs.models import Output
from workbench.core.charts.chart import Axis, Chart, Plot, Point, Series
from workbench.core.corpus import Corpus
from workbench.corpora.forms import CorpusField
from workbench.corpora.models import CorpusPurpose, ParallelCorpus

NGRAMS = 15
MAX_LINES = 6  # of a chart, which has as many colours

_leading_ngrams = lru_cache(maxsize=16)(words.leading_ngrams)
_frequencies = lru_cache(maxsize=4)(words.frequencies_of)


@lru_cache(maxsize=64)
def _word_accuracy(text: words.Classified, counted: Corpus) -> list[words.Accuracy]:
    return words.word_accuracy(text, _frequencies(counted))


class AnalysisForm(ScoresForm):
    metric = forms.ChoiceField(initial="bleu", help_text="Of the scores by length")
    line = None  # type: ignore[assignment]
    training = CorpusField(
        CorpusPurpose.TRAINING,
        required=False,
        empty_label="Default",
        help_text="Gives the words' frequencies. By default a compared system's training text, or else the "
        "references",
    )

    @cached_property
    def pair(self) -> list[Output]:
        """The baseline and its rival, which by default is the next output, as far as there are any."""
        return list(dict.fromkeys([*self.shown, *self.compared]))[:2]

    @property
    def drawn(self) -> list[int]:
        """The ids of the outputs in the charts: the pair, and as many others as can be told apart."""
        return [output.pk for output in dict.fromkeys([*self.pair, *self.compared])][:MAX_LINES]

    def report(self) -> dict[str, Any]:
        """As JSON. An output's figures are None until a job has stored what they need."""
        test_set, corpus = self.comparison.test_set, self._training()
        references = reference_tokens(self.comparison)
        counted = corpus.text.sides[1] if corpus else next(iter(references), None)
        sentences = np.bincount(LENGTHS.of(test_set.text.sides[0].lengths), minlength=len(LENGTHS.starts))
        return {
            "metric": self.cleaned_data["metric"],
            "metric_label": self.column.label if self.column else "",
            "lengths": dict(zip(LENGTHS.labels, sentences.tolist(), strict=True)),
            "frequencies": FREQUENCIES.labels,
            "frequencies_in": corpus and corpus.name,
            "outputs": [self._figures(output, counted) for output in self.compared],
            "ngrams": self._ngrams(references) if references and len(self.pair) == 2 else [],
        }

    def _training(self) -> ParallelCorpus | None:
        own = (output.system.alignment.corpus for output in self.compared if output.system)
        return self.cleaned_data["training"] or next(own, None)

    def _figures(self, output: Output, counted: Corpus | None) -> dict[str, Any]:
        metric, lengths = self.cleaned_data["metric"], self.comparison.test_set.text.sides[0].lengths
        found = {
            "id": output.pk,
            "name": output.name,
            "by_length": None,
            "by_frequency": None,
            "classes": None,
        }
        if score := scores.scores_of(self.comparison, output).get(metric):
            found["by_length"] = by_length(score, lengths)
        if counted is not None and (text := classes_of(self.comparison, output)):
            found["by_frequency"] = [row._asdict() for row in _word_accuracy(text, counted)]
            found["classes"] = {
                name: {"words": count, "rate": words.rate(count, len(side.tokens))}
                for name, count in zip(CLASSES, text.errors.sum(axis=0).tolist(), strict=True)
                for side in [text.reference if name == "missing" else text.output]
            }
        return found

    def _ngrams(self, references: Sequence[Corpus]) -> list[dict[str, Any]]:
        one, other = (output_tokens(self.comparison, output) for output in self.pair)
        leads = _leading_ngrams(one, other, tuple(references), NGRAMS)
        return [
            {"id": output.pk, "name": output.name, "leads": [ngram._asdict() for ngram in ngrams]}
            for output, ngrams in zip(self.pair, leads, strict=True)
        ]


def table_rows(report: dict[str, Any]) -> Iterator[Sequence[object]]:
    """The report for a spreadsheet, a figure to a row."""
    yield ("table", "output", "row", "figure", "value")
    for own in report["outputs"]:
        for label, score in zip(report["lengths"], own["by_length"] or (), strict=False):
            yield ("source length", own["name"], label, report["metric_label"], score)
        by_frequency = zip(report["frequencies"], own["by_frequency"] or (), strict=False)
        for table, rows in (
            ("word frequency", by_frequency),
            ("error class", (own["classes"] or {}).items()),
        ):
            for label, figures in rows:
                yield from ((table, own["name"], label, *figure) for figure in figures.items())
    for own in report["ngrams"]:
        for ngram in own["leads"]:
            for figure in ("matched", "matched_by_other"):
                yield ("n-gram", own["name"], " ".join(ngram["words"]), figure, ngram[figure])


def chart(report: dict[str, Any], table: str, outputs: Collection[int]) -> Chart | None:
    """A line for each of `outputs` over the buckets of `by_length` or `by_frequency`, if any has figures."""
    by_length = table == "by_length"
    lines = []
    for own in report["outputs"]:
        values = [cell if by_length else cell["f"] for cell in own[table] or ()]
        points = [Point(bucket, value) for bucket, value in enumerate(values) if value is not None]
        if own["id"] in outputs and points:
            lines.append(Series(own["name"], points))
    if by_length:
        axes = Axis("Source words", categories=list(report["lengths"])), Axis(report["metric_label"])
    else:
        axes = Axis("Frequency", categories=list(report["frequencies"])), Axis("F of words")
    return Chart([Plot(*axes, lines, width=700, height=220)]) if lines else None
