"""The sentence browser: which lines of a comparison to show, in what order, and with what marked."""

from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache, partial
from typing import Any

import numpy as np
from django import forms

from translation.engine.analysis.differences import differing
from translation.engine.analysis.search import TextSearch
from translation.engine.analysis.words import CLASSES, LENGTHS, Classified, WordClasses, classify
from translation.engine.findings.finding import Marks
from translation.engine.findings.phrases import Span, linked_places, rendering_key
from translation.engine.findings.settings import KINDS
from translation.findings.reports import LinkedForm
from translation.findings.stored import LinkedSet
from translation.outputs import scores
from translation.outputs.choosing import ORDERS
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
LIKELIEST = {name: f"{kind.plural} first" for name, kind in KINDS.items()}
ANY_FINDING = "any"


class BrowseForm(LinkedForm):
    """The filters narrow one another."""

    order = forms.ChoiceField(choices=ORDERS | GAINS | LIKELIEST, initial="line")
    marks = forms.ChoiceField(
        choices={"baseline": "the baseline", "reference": "the reference", "nothing": "nothing"},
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
    document = forms.CharField(required=False, strip=False, help_text="Only the lines of this document")
    finding = forms.ChoiceField(
        choices={"": "Any, or none", ANY_FINDING: "Any"}
        | {name: kind.plural for name, kind in KINDS.items()},
        required=False,
        help_text="Only lines where the output, or else any output, has a likely error of this kind",
    )
    term = forms.CharField(
        required=False,
        max_length=200,
        help_text="Only lines with this source term, marked with its renderings",
    )
    rendering = forms.CharField(
        required=False, help_text="With a term: only where the output, or else any translation, has this key"
    )

    @property
    def lines_per_page(self) -> int:
        return min(MOST_LINES, max(FEWEST_LINES, TRANSLATIONS_PER_PAGE // max(1, len(self.shown))))

    @cached_property
    def orders(self) -> dict[str, str]:
        """Those that the page offers."""
        by_score = ORDERS | GAINS if self.columns else {"line": ORDERS["line"]}
        return by_score | LIKELIEST if self.links.survey else by_score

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
    def _search(self) -> TextSearch:
        return TextSearch(self.cleaned_data["text"], self.cleaned_data["whole"])

    def _searches(self, side: str) -> bool:
        return bool(self.cleaned_data["text"]) and self.cleaned_data["within"] in ("all", side)

    def rows(self, shorten: bool = False) -> LazyRows:
        """The lines that pass the filters. A page asks to `shorten` the long ones."""
        lines = Lines(self, self.shown, shorten, self._linked_tokens())
        rows, order = lines.ordered(), self.cleaned_data["order"]
        if order in LIKELIEST:
            each = [marks.line_scores for marks in self._findings(order)]
            likeliest = np.max([np.zeros(self.comparison.test_set.pairs), *each], axis=0)
            rows = rows[np.lexsort((rows, -likeliest[rows]))]
        for wanted in self.filters():
            rows = rows[wanted[rows]]
        return LazyRows(rows, lambda row: self._with_marks(lines.build(row)))

    def _linked_tokens(self) -> dict[Output, Corpus]:
        """The links hold each output's tokens, with their case."""
        if not (survey := self.links.survey) or self.comparison.ignore_case:
            return {}
        return {
            own: survey.translations[number].words.tokens for number, own in enumerate(self.links.outputs)
        }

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

        if asked["document"]:
            yield np.array(self.comparison.test_set.text.documents) == asked["document"]
        if asked["finding"]:
            kinds = KINDS if asked["finding"] == ANY_FINDING else [asked["finding"]]
            counts = (marks.counts for kind in kinds for marks in self._findings(kind))
            yield sum(counts, np.zeros(len(lengths))) > 0
        if asked["term"]:
            yield np.isin(np.arange(len(lengths)), list(self._occurrences))

    def _findings(self, kind: str) -> list[Marks]:
        """Of each chosen output that is linked."""
        finder = self.links.required_survey().finder
        return [finder.findings(number)[kind] for number in self.links.numbers(self.chosen)]

    @cached_property
    def _occurrences(self) -> dict[int, list[Span]]:
        """Of the term, by row."""
        survey, key = self.links.required_survey(), self.cleaned_data["rendering"]
        numbers = self.links.numbers(self.chosen) + ([] if self.cleaned_data["output"] else survey.references)
        found: dict[int, list[Span]] = {}
        for span in survey.find(self.cleaned_data["term"]):
            if not key or any(rendering_key(survey.translations[own], span) == key for own in numbers):
                found.setdefault(int(survey.source.rows[span.start]), []).append(span)
        return found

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
        if row["document"]:
            row["page_in_document"] = self._page_in_document(row["line"])
        add_links(self.links, row)
        if self.cleaned_data["automatic"]:
            self._mark_class(row, self.cleaned_data["automatic"])
        elif self.cleaned_data["term"]:
            self._mark_term(row)
        elif self.cleaned_data["finding"] or self.cleaned_data["marks"] == "nothing":
            for own in row["translations"]:
                own["marked"] = []
        elif self.cleaned_data["marks"] == "reference" or len(row["translations"]) < 2:
            _mark_against_reference(row["translations"], next(filter(None, row["references"]), []))
        else:
            _mark_against_baseline(*row["translations"])
        return row

    def _mark_term(self, row: dict[str, Any]) -> None:
        survey, spans = self.links.required_survey(), self._occurrences[row["line"] - 1]

        def rendered(number: int | None) -> list[int]:
            if number is None:
                return []
            translation = survey.translations[number]
            return sorted({at for span in spans for at in linked_places(survey.source, translation, span)})

        first = int(survey.source.tokens.offsets[row["line"] - 1])
        row["matches"] = {
            "source": [place - first for span in spans for place in range(*span)],
            "references": list(map(rendered, survey.references)),
        }
        for output, own in zip(self.shown, row["translations"], strict=True):
            own["marked"] = rendered(self.links.number(output))

    def _page_in_document(self, line: int) -> int:
        """The page on which a line stands when its document is shown."""
        documents = self.comparison.test_set.text.documents
        return documents[: line - 1].count(documents[line - 1]) // self.lines_per_page + 1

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


def add_links(links: LinkedSet, row: dict[str, Any]) -> None:
    """Give a row of `Lines` the links and findings of those of its texts that are linked."""
    if not (survey := links.survey):
        return
    numbers = {output.pk: number for number, output in enumerate(links.outputs)}
    texts = list(zip(survey.references, row["references_raw"], strict=True))
    texts += [(numbers[own["output"]], own["raw"]) for own in row["translations"] if own["output"] in numbers]
    survey.decorate(row["line"] - 1, row["source_raw"], texts)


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
