"""The sentence browser: which lines of a comparison to show, in what order, and with what marked."""

from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache, partial
from typing import Any

import numpy as np
from django import forms

from translation.engine.analysis.differences import differing
from translation.engine.analysis.search import Search
from translation.engine.analysis.words import CLASSES, LENGTHS, Classified, WordClasses, classify
from translation.outputs import scores
from translation.outputs.choosing import ORDERS, RivalsForm
from translation.outputs.error_classes import classes_of, output_tokens, reference_tokens
from translation.outputs.lines import Lines
from translation.outputs.models import Output
from workbench.core.compute.arrays import Array
from workbench.core.corpus import Corpus
from workbench.core.tagging.lemmas import dictionary_lemma
from workbench.web.pagination import LazyRows

MOST_LINES, FEWEST_LINES = 20, 5  # on a page
TRANSLATIONS_PER_PAGE = 150
ANY = {"": "Any"}
GAINS = {"gain": "Largest gain first", "loss": "Largest loss first"}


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
    domain = forms.CharField(required=False, strip=False, help_text="Only the lines of this domain")
    changed = forms.BooleanField(required=False, help_text="Only lines on which the outputs differ")

    @property
    def lines_per_page(self) -> int:
        return min(MOST_LINES, max(FEWEST_LINES, TRANSLATIONS_PER_PAGE // max(1, len(self.shown))))

    @property
    def traceable(self) -> list[Output]:
        return [output for output in self.shown if output.system_id]

    @property
    def unscored(self) -> bool:
        """Whether a shown output still lacks the sentence scores."""
        metric = self.cleaned_data["metric"]
        return bool(metric) and any(
            metric not in scores.scores_of(self.comparison, own) for own in self.shown
        )

    @cached_property
    def _search(self) -> Search:
        return Search(self.cleaned_data["text"], self.cleaned_data["whole"])

    def _searches(self, side: str) -> bool:
        return bool(self.cleaned_data["text"]) and self.cleaned_data["within"] in ("all", side)

    def rows(self, shorten: bool = False) -> LazyRows:
        """The lines that pass the filters. A page asks to `shorten` the long ones."""
        lines = Lines(self, self.shown, shorten)
        rows = lines.ordered()
        for wanted in self.filters():
            rows = rows[wanted[rows]]
        return LazyRows(rows, lambda row: self._with_marks(lines.build(row)))

    def filters(self) -> Iterator[Array]:
        """A mask of the lines for each filter that is set."""
        asked, lengths = self.cleaned_data, self.comparison.test_set.text.sides[0].lengths
        if asked["length"]:
            yield LENGTHS.of(lengths) == LENGTHS.labels.index(asked["length"])
        if asked["domain"]:
            yield np.array(self.comparison.test_set.text.domains) == asked["domain"]
        if asked["text"]:
            yield self._having_text()
        if asked["changed"]:
            prints = np.array([output_tokens(self.comparison, output).fingerprints for output in self.shown])
            yield (prints != prints[:1]).any(axis=0) | np.zeros(len(lengths), bool)
        if asked["automatic"]:
            found = filter(None, (classes_of(self.comparison, output) for output in self.chosen))
            column = CLASSES.index(asked["automatic"])
            yield sum((classes.errors[:, column] for classes in found), np.zeros(len(lengths))) > 0

    def _having_text(self) -> Array:
        test_set = self.comparison.test_set
        texts = [test_set.text.sides[0]] if self._searches("source") else []
        if self._searches("reference"):
            texts += reference_tokens(self.comparison)
        if self._searches("outputs"):
            texts += [output_tokens(self.comparison, output) for output in self.shown]
        found = np.zeros(test_set.pairs, bool)
        for side in texts:
            found |= list(map(self._search.finds, _searchable(side)))
        return found

    def _with_marks(self, row: dict[str, Any]) -> dict[str, Any]:
        """Give each translation its `marked` tokens, and the source and references their `matches`."""

        def places(side: str, tokens: list[str]) -> list[int]:
            return self._search.places(tokens) if self._searches(side) else []

        references = [places("reference", tokens) for tokens in row["references"]]
        row["matches"] = {"source": places("source", row["source"]), "references": references}
        if self.cleaned_data["automatic"]:
            self._mark_class(row, self.cleaned_data["automatic"])
        elif self.cleaned_data["marks"] == "reference" or len(row["translations"]) < 2:
            _mark_against_reference(row["translations"], next(filter(None, row["references"]), []))
        else:
            _mark_against_baseline(*row["translations"])
        return row

    def _mark_class(self, row: dict[str, Any], name: str) -> None:
        """Only one class's words. Missing ones are marked in the reference, and listed by each output."""
        matches = row["matches"]["references"]
        for own in row["translations"]:
            own["marked"] = []
            if own["output"] not in self._classified or not row["references"]:
                continue
            found = self._word_classes(row, own)
            if name == "missing":
                words = row["references"][found.closest]  # which a page may have cut short
                own["missing"] = [words[place] for place in found.places(name) if place < len(words)]
                matches[found.closest] = sorted({*matches[found.closest], *found.places(name)})
            else:
                own["marked"] = found.places(name)

    @cached_property
    def _classified(self) -> dict[int, Classified | None]:
        return {output.pk: classes_of(self.comparison, output) for output in self.chosen}

    def _word_classes(self, row: dict[str, Any], translation: dict[str, Any]) -> WordClasses:
        stored = self._classified[translation["output"]]
        if stored and (found := stored.word_classes(row["line"] - 1)):
            return found
        lemma = partial(dictionary_lemma, language=self.comparison.form.language)
        return classify(translation["tokens"], row["references"], lemma)


@lru_cache(maxsize=64)
def _searchable(text: Corpus) -> list[str]:
    """Kept, because joining every output's tokens takes longer than searching them."""
    return list(text.lines())


def _mark_against_reference(translations: Sequence[dict[str, Any]], reference: list[str]) -> None:
    for own in translations:
        own["marked"] = differing(own["tokens"], reference)[0] if reference else []


def _mark_against_baseline(baseline: dict[str, Any], *others: dict[str, Any]) -> None:
    """The baseline's own marks are the words that any other output lacks."""
    lacking: set[int] = set()
    for own in others:
        own["marked"], places = differing(own["tokens"], baseline["tokens"])
        lacking.update(places)
    baseline["marked"] = sorted(lacking)
