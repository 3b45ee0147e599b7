"""The sentence browser: which lines of a comparison to show, in what order, and with what marked."""

from collections.abc import Iterable, Iterator
from functools import cached_property, lru_cache
from typing import Any, Self

import numpy as np
from django import forms

from translation.engine.analysis.differences import differing
from translation.engine.analysis.search import Search
from translation.engine.analysis.words import CLASSES, LENGTHS
from translation.engine.common_form import CommonForm
from translation.engine.metrics.settings import ERROR_RATES
from translation.outputs import presenting, scores
from translation.outputs.comparison import Comparison
from translation.outputs.error_classes import classes_of
from translation.outputs.forms import ORDERS, ViewForm
from translation.outputs.models import Output
from workbench.core.compute.arrays import Array
from workbench.core.corpus import Corpus
from workbench.core.errors import InputError
from workbench.web.pagination import LazyRows

ANY = {"": "Any"}
GAINS = {"gain": "Largest gain first", "loss": "Largest loss first"}


class RivalsForm(ViewForm):
    """A comparison's baseline, and what to set against it."""

    output = forms.IntegerField(required=False, help_text="The one output to set against the baseline")
    outputs = forms.ModelMultipleChoiceField(
        Output.objects.all(),
        required=False,
        widget=forms.MultipleHiddenInput,
        help_text="The outputs to compare; by default all of the test set's",
    )

    def __init__(self, *args: Any, comparison: Any = None, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.comparison: Comparison = comparison

    @classmethod
    def from_query(cls, query: Any, **kwargs: Any) -> Self:
        outputs = list(filter(None, query.getlist("outputs")))
        return super().from_query({**query.dict(), "outputs": outputs}, **kwargs)

    def among(self, outputs: Iterable[Output]) -> list[Output]:
        """Those that are compared: all, unless some were chosen. The baseline and its rival always are."""
        asked = self.cleaned_data
        wanted = {asked["baseline"], asked["output"], *(output.pk for output in asked["outputs"])}
        return [output for output in outputs if output.pk in wanted or not asked["outputs"]]

    @cached_property
    def compared(self) -> list[Output]:
        return self.among(self.comparison.finished)

    @property
    def narrowing(self) -> str:
        """The start of a query string that keeps the choice of outputs."""
        return "".join(f"outputs={output.pk}&" for output in self.cleaned_data["outputs"])

    def baseline_in(self, comparison: Comparison) -> Output | None:
        if self.cleaned_data["baseline"] is None:
            return next(iter(self.among(comparison.finished)), None)
        return super().baseline_in(comparison)

    @cached_property
    def shown(self) -> list[Output]:
        """The baseline, then the others."""
        baseline = self.baseline_in(self.comparison)
        if baseline is None:
            return []
        return [baseline, *(output for output in self.chosen if output != baseline)]

    @cached_property
    def chosen(self) -> list[Output]:
        """The outputs that filters look at: the one that was asked for, or else all."""
        wanted = self.cleaned_data["output"]
        chosen = [output for output in self.compared if wanted in (None, output.pk)]
        if wanted is not None and not chosen:
            raise InputError(f"The output must be a finished one of “{self.comparison.test_set}”.")
        return chosen


class BrowseForm(RivalsForm):
    """The filters narrow one another."""

    order = forms.ChoiceField(choices=ORDERS | GAINS, initial="line")
    marks = forms.ChoiceField(
        choices={"baseline": "the baseline", "reference": "the reference"},
        initial="baseline",
        help_text="What the marked words differ from",
    )
    text = forms.CharField(required=False, max_length=200, help_text="Only lines with this text, in any case")
    within = forms.ChoiceField(
        choices={
            "all": "anywhere",
            **{side: f"in the {side}" for side in ("source", "reference", "outputs")},
        },
        initial="all",
        help_text="Where the text must stand",
    )
    whole = forms.BooleanField(required=False, help_text="The text must be whole words")
    length = forms.ChoiceField(
        choices=ANY | {label: label for label in LENGTHS.labels}, required=False, help_text="In source words"
    )
    automatic = forms.ChoiceField(
        choices=ANY | {name: name.capitalize() for name in CLASSES},
        required=False,
        help_text="Only lines where the output, or else any output, has an automatic error of this class",
    )
    changed = forms.BooleanField(required=False, help_text="Only lines on which the outputs differ")
    line = forms.IntegerField(required=False, min_value=1, help_text="Only this line")

    @property
    def traceable(self) -> list[Output]:
        return [output for output in self.shown if output.system_id]

    @property
    def unscored(self) -> bool:
        """Whether a shown output still lacks the sentence scores."""
        metric = self.cleaned_data["metric"]
        return any(metric not in scores.scores_of(self.comparison, output) for output in self.shown)

    @cached_property
    def _search(self) -> Search:
        return Search(self.cleaned_data["text"], self.cleaned_data["whole"])

    def _searches(self, side: str) -> bool:
        return bool(self.cleaned_data["text"]) and self.cleaned_data["within"] in ("all", side)

    def rows(self) -> LazyRows:
        metric, order = self.cleaned_data["metric"], self.cleaned_data["order"]
        plain = presenting.sentences(self.comparison, self.shown, metric, "line" if order in GAINS else order)
        rows = np.asarray(plain.numbers)
        if order in GAINS:
            rows = np.argsort(self._gains() * (-1 if order == "gain" else 1), kind="stable")
        for wanted in self.filters():
            rows = rows[wanted[rows]]
        return LazyRows(rows, lambda row: self._with_matches(self._marked(plain.build(row))))

    def _gains(self) -> Array:
        """How far the others' mean sentence score beats the baseline's. Zero until all are scored."""
        metric = self.cleaned_data["metric"]
        found = [scores.scores_of(self.comparison, output).get(metric) for output in self.shown]
        table = np.array([score.sentences for score in found if score])
        if len(table) < max(2, len(found)):
            return np.zeros(self.comparison.test_set.pairs)
        return (table[1:].mean(axis=0) - table[0]) * (-1 if metric in ERROR_RATES else 1)

    def filters(self) -> Iterator[Array]:
        """A mask of the lines for each filter that is set."""
        asked, lengths = self.cleaned_data, self.comparison.test_set.text.sides[0].lengths
        if asked["line"]:
            yield np.arange(1, len(lengths) + 1) == asked["line"]
        if asked["length"]:
            yield LENGTHS.of(lengths) == LENGTHS.labels.index(asked["length"])
        if asked["text"]:
            yield self._having_text()
        if asked["changed"]:
            prints = np.array([text_of(self.comparison, output).fingerprints for output in self.shown])
            yield (prints != prints[:1]).any(axis=0) | np.zeros(len(lengths), bool)
        if asked["automatic"]:
            found = filter(None, (classes_of(self.comparison, output) for output in self.chosen))
            column = CLASSES.index(asked["automatic"])
            yield sum((classes.errors[:, column] for classes in found), np.zeros(len(lengths))) > 0

    def _having_text(self) -> Array:
        test_set = self.comparison.test_set
        texts = [test_set.text.sides[0]] if self._searches("source") else []
        if self._searches("reference"):
            texts += references_of(self.comparison)
        if self._searches("outputs"):
            texts += [text_of(self.comparison, output) for output in self.shown]
        found = np.zeros(test_set.pairs, bool)
        for side in texts:
            found |= list(map(self._search.finds, side.lines()))
        return found

    def _with_matches(self, row: dict[str, Any]) -> dict[str, Any]:
        """Where the text stands in the source and in each reference. The outputs' marks are differences."""

        def places(side: str, tokens: list[str]) -> list[int]:
            return self._search.places(tokens) if self._searches(side) else []

        references = [places("reference", tokens) for tokens in row["references"]]
        return row | {"matches": {"source": places("source", row["source"]), "references": references}}

    def _marked(self, row: dict[str, Any]) -> dict[str, Any]:
        """The baseline's own marks are the words that any other output lacks."""
        translations = row["translations"]
        if self.cleaned_data["marks"] == "reference" or len(translations) < 2:
            reference: list[str] = next(filter(None, row["references"]), [])
            for own in translations:
                own["marked"] = differing(own["tokens"], reference)[0]
            return row
        baseline, *others = translations
        lacking: set[int] = set()
        for own in others:
            own["marked"], places = differing(own["tokens"], baseline["tokens"])
            lacking.update(places)
        baseline["marked"] = sorted(lacking)
        return row


def text_of(comparison: Comparison, output: Output) -> Corpus:
    """An output's tokens as people see them."""
    return _tokens(comparison.form, tuple(output.lines), output.tokenized)


def references_of(comparison: Comparison) -> list[Corpus]:
    return [
        _tokens(comparison.form, tuple(lines), tokenized) for lines, tokenized in comparison.reference_files
    ]


@lru_cache(maxsize=32)
def _tokens(form: CommonForm, lines: tuple[str, ...], tokenized: bool) -> Corpus:
    """Kept, because tokenising a whole file takes longer than a page should."""
    return Corpus.from_sentences(form.tokens(lines, tokenized))
