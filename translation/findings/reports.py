"""The query strings of the pages on findings and terms, and what they ask for as JSON."""

from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache

import numpy as np
from django import forms

from translation.engine.findings.phrases import Span
from translation.engine.findings.settings import KINDS
from translation.engine.findings.survey import Json, Survey
from translation.findings.stored import LinkedSet, caught_up
from translation.outputs.choosing import RivalsForm
from workbench.core.compute.arrays import Array
from workbench.core.errors import InputError
from workbench.web.pagination import LazyRows

_disputed = lru_cache(maxsize=16)(Survey.disputed)
_unsteady = lru_cache(maxsize=16)(Survey.unsteady)


class LinkedForm(RivalsForm):
    """A view of a comparison that uses its links, if it has any."""

    @cached_property
    def links(self) -> LinkedSet:
        return caught_up(self.comparison)

    @cached_property
    def same_outputs(self) -> str:
        """The start of a query string that shows the same outputs on another page."""
        chosen = ((name, self.cleaned_data[name]) for name in ("baseline", "output"))
        return self.narrowing + "".join(f"{name}={pk}&" for name, pk in chosen if pk)

    @property
    def numbers(self) -> list[int]:
        """Of the shown outputs that are linked."""
        return self.links.numbers(self.shown)


class FindingsForm(LinkedForm):
    metric = order = line = None  # type: ignore[assignment]
    domain = forms.CharField(required=False, strip=False, help_text="Count only the lines of this domain")

    def report(self) -> Json:
        """`counts` has the outputs that are linked by now, and then the references."""
        survey, domain, counts, by_domain = self.links.survey, self.cleaned_data["domain"], [], {}
        if domain and domain not in self.domains:
            raise InputError(f"The test set has no domain “{domain}”.")
        if survey:
            domains, baseline = (
                np.array(self.comparison.test_set.text.domains),
                self.links.number(self.baseline_output),
            )
            rows = np.flatnonzero(domains == domain) if domain else None
            counts = survey.counts([*self.numbers, *survey.references], baseline, rows)
            by_domain = {name: _totals(survey, self.numbers, domains == name) for name in self.domains}
        waiting = [output for output in self.shown if output in self.links.waiting]
        return {
            "kinds": {name: kind.plural for name, kind in KINDS.items()},
            "baseline": self.baseline_output and self.baseline_output.pk,
            "counts": counts,
            "by_domain": by_domain,
            "waiting": [{"output": output.pk, "name": output.name} for output in waiting],
        }


def _totals(survey: Survey, numbers: Sequence[int], lines: Array) -> Json:
    """Each output's findings of all kinds in a mask of lines."""
    return {
        "lines": int(lines.sum()),
        "findings": [
            sum(int(marks.counts[lines].sum()) for marks in survey.finder.findings(number).values())
            for number in numbers
        ],
    }


def table_rows(report: Json) -> Iterator[Sequence[object]]:
    """The counts for a spreadsheet."""
    yield ("output", "finding", "count", "low", "high", "difference from the baseline", "p")
    for own in report["counts"]:
        for kind, cell in own["findings"].items():
            test = cell["against_baseline"] or {}
            figures = cell["count"], cell["low"], cell["high"], test.get("difference"), test.get("p")
            yield (own["name"], KINDS[kind].plural.lower(), *figures)


class TermsForm(LinkedForm):
    metric = order = None  # type: ignore[assignment]
    term = forms.CharField(required=False, max_length=200, help_text="A source word or phrase to look up")
    line = forms.IntegerField(required=False, min_value=1, help_text="With word, in place of a term")
    word = forms.IntegerField(required=False, min_value=1, help_text="Of the line's source, from 1")

    @cached_property
    def phrase(self) -> str:
        line, word = self.cleaned_data["line"], self.cleaned_data["word"]
        if self.cleaned_data["term"] or not (line and word):
            return str(self.cleaned_data["term"])
        if line > self.comparison.test_set.pairs or word > len(words := self.comparison.source(line - 1)):
            raise InputError(f"The source has no word {word} in line {line}.")
        return words[word - 1]

    def report(self) -> Json:
        """The renderings of the term that was asked for, or else the lists of terms."""
        survey, numbers = self.links.required_survey(), tuple(self.numbers)
        shown = [*numbers, *survey.references]
        if self.phrase:
            spans: list[Span] = survey.find(self.phrase)
            return {"term": self.phrase, "count": len(spans), "translations": survey.term(spans, shown)}
        check = self.links.glossary_check
        return {
            "disputed": _disputed(survey, numbers),
            "inconsistent": _unsteady(survey, numbers),
            "glossary": check and {"file": str(self.links.glossary), "accuracy": check.accuracy(shown)},
        }


class MissesForm(LinkedForm):
    metric = order = line = None  # type: ignore[assignment]

    def misses(self) -> LazyRows:
        """The glossary's terms that the chosen output, or else each compared one, failed to use."""
        self.links.required_survey()
        if not (check := self.links.glossary_check):
            raise InputError(f"“{self.comparison.test_set}” has no glossary. Upload one first.")
        found = [(number, use) for number in self.links.numbers(self.chosen) for use in check.missed(number)]
        return LazyRows(range(len(found)), lambda place: check.describe(*found[place]))
