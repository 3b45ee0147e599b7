"""The tables on a source's linked translations, as JSON for pages, the API, reports and notebooks."""

from collections import Counter
from collections.abc import Sequence
from functools import cache, cached_property
from typing import Any, NamedTuple

import numpy as np

from translation.engine.findings import glossary, terms
from translation.engine.findings.finding import Finder
from translation.engine.findings.phrases import Span, index_of, linked_text, renderings_of
from translation.engine.findings.settings import KINDS
from translation.engine.findings.translations import LinkedTranslation, Words
from translation.engine.metrics import bootstrap
from translation.engine.metrics.significance import MIN_SENTENCES, paired_bootstrap
from workbench.core.compute.arrays import Array

LISTED_TERMS = 20
LISTED_WAYS = 4  # of rendering a term in a list of terms

Json = dict[str, Any]


class Member(NamedTuple):
    """Whose translation it is."""

    name: str
    output: int | None  # the caller's own number for an output; None for a reference


def reference_members(count: int) -> list[Member]:
    return [Member("Reference" if count == 1 else f"Reference {n + 1}", None) for n in range(count)]


class Survey:
    """Translations are known by their numbers in `translations`. A table is about the chosen `numbers`."""

    def __init__(self, finder: Finder, members: Sequence[Member], documents: Sequence[str]) -> None:
        """`documents` names each line's, or has "" for it."""
        self.finder, self.members, self.documents = finder, members, documents
        self.source: Words = finder.source
        self.translations: Sequence[LinkedTranslation] = finder.translations
        self.outputs = [number for number, own in enumerate(members) if own.output is not None]
        self.references = [number for number, own in enumerate(members) if own.output is None]

    def _member(self, number: int) -> Json:
        return self.members[number]._asdict()

    def counts(self, numbers: Sequence[int], baseline: int | None, rows: Array | None = None) -> list[Json]:
        """Each kind's findings in these rows, with a 95% interval and a paired test against the baseline."""
        rows = np.arange(len(self.source)) if rows is None else rows
        by_line = {
            (number, kind): marks.counts[rows]
            for number in numbers
            for kind, marks in self.finder.findings(number).items()
        }
        sums = _resampled_sums(by_line) if len(rows) >= MIN_SENTENCES else {}
        table = []
        for number in numbers:
            cells = {}
            for kind in KINDS:
                own, other = sums.get((number, kind)), sums.get((baseline, kind))
                low, high = bootstrap.interval(own.samples) if own else (None, None)
                test = paired_bootstrap(own, other)._asdict() if own and other and own is not other else None
                count = int(by_line[number, kind].sum())
                cells[kind] = {"count": count, "low": low, "high": high, "against_baseline": test}
            too_long = int(self.translations[number].too_long[rows].sum())
            table.append({**self._member(number), "findings": cells, "lines_too_long": too_long})
        return table

    def find(self, phrase: str) -> list[Span]:
        return index_of(self.source).find(phrase)

    def term(self, spans: Sequence[Span], numbers: Sequence[int]) -> list[Json]:
        """How each translation rendered these occurrences of a source phrase, and how often."""
        return [{**self._member(number), "renderings": self._renderings(spans, number)} for number in numbers]

    def _renderings(self, spans: Sequence[Span], number: int) -> list[Json]:
        return [
            {"text": own.text, "key": own.key, "count": len(own.spans), "lines": self._lines(own.spans)}
            for own in renderings_of(self.source, self.translations[number], spans)
        ]

    def _lines(self, spans: Sequence[Span]) -> list[int]:
        return sorted({int(self.source.rows[span.start]) + 1 for span in spans})

    def disputed(self, numbers: Sequence[int]) -> list[Json]:
        """The terms on which the outputs differ most, each with the renderings that they prefer.

        A lone output is set against the references.
        """
        shown = [*numbers, *self.references]
        compared = [self.translations[number] for number in (numbers if len(numbers) > 1 else shown)]
        table = []
        for term, agreement in terms.disputed_terms(self.source, compared, 2 * LISTED_TERMS):
            ways: dict[str, Json] = {}
            for number in shown:
                found = renderings_of(self.source, self.translations[number], term.spans, most=1)
                for own in found:
                    way = ways.setdefault(own.key, {"text": own.text, "outputs": 0, "preferred_by": []})
                    way["outputs"] += number in self.outputs
                    way["preferred_by"].append({**self._member(number), "count": len(own.spans)})
            if sum(way["outputs"] > 0 or len(numbers) == 1 for way in ways.values()) < 2:
                continue  # they differ only in their rarer renderings
            listed = sorted(ways.values(), key=lambda way: -len(way["preferred_by"]))
            table.append(
                {"term": term.text, "count": len(term.spans), "agreement": agreement, "ways": listed}
            )
            if len(table) == LISTED_TERMS:
                break
        return table

    def unsteady(self, numbers: Sequence[int]) -> list[Json]:
        """The terms that an output renders in several ways in one document, where the others keep to one."""
        documents = np.unique(self.documents, return_inverse=True)[1].astype(np.int64)
        return [
            {
                **self._member(number),
                "term": term.text,
                "document": self.documents[self.source.rows[term.spans[0].start]],
                "renderings": [own for own in self._renderings(term.spans, number) if own["text"]],
            }
            for term, number in terms.unsteady_terms(
                self.source, self.translations, documents, numbers, LISTED_TERMS
            )
        ]

    def in_line(self, number: int, row: int) -> list[Json]:
        """A translation's findings in one line. `tokens` is a range of the side that the kind names."""
        return [
            {"kind": kind, "tokens": (run.start, run.stop), "score": round(run.score, 4)}
            for kind, marks in self.finder.findings(number).items()
            if marks.counts[row]
            for run in marks.in_line(row)
        ]

    def decorate(self, row: int, source: Json, translations: Sequence[tuple[int, Json]]) -> None:
        """Give a line's raw texts their `links` and `findings`, as `markup.sentence_html` takes them.

        An output also gets the `omitted` words of the source. The texts may have been cut short.
        """
        source |= {"links": None, "findings": []}
        for number, raw in translations:
            found = self.in_line(number, row) if number in self.outputs else []
            omitted = [own for own in found if KINDS[own["kind"]].side == "source"]
            raw["links"] = self.translations[number].pairs(row)
            raw["findings"] = [own for own in found if own not in omitted]
            raw["omitted"] = [own | {"text": _text_of(source, *own["tokens"])} for own in omitted]
            source["findings"] += omitted


class GlossaryCheck:
    """How far each of a survey's translations follows a glossary."""

    def __init__(self, survey: Survey, entries: Sequence[glossary.GlossaryEntry]) -> None:
        self.survey, self.entries = survey, entries
        self.missed = cache(self._missed)

    @cached_property
    def uses(self) -> list[glossary.TermUse]:
        return glossary.uses_of(self.entries, self.survey.source)

    def _missed(self, number: int) -> list[glossary.TermUse]:
        return glossary.misses_of(self.uses, self.survey.source, self.survey.translations[number])

    def accuracy(self, numbers: Sequence[int]) -> list[Json]:
        """In percent of the terms' occurrences, with a 95% interval that resamples the lines."""
        rows = self.survey.source.rows
        lines, wanted = np.unique(rows[[use.span.start for use in self.uses]], return_counts=True)
        table = []
        for number in numbers if self.uses else ():
            missed = self.missed(number)
            wrong = np.bincount(rows[[use.span.start for use in missed]], minlength=len(self.survey.source))
            sums = bootstrap.resampled_sums(np.column_stack((wanted - wrong[lines], wanted)).astype(float))
            enough = len(lines) >= MIN_SENTENCES
            low, high = bootstrap.interval(100 * sums[:, 0] / sums[:, 1]) if enough else (None, None)
            commonest = Counter(use.entry.source.text for use in missed).most_common(LISTED_WAYS)
            table.append(
                {
                    **self.survey.members[number]._asdict(),
                    "accuracy": 100 * (1 - len(missed) / len(self.uses)),
                    "low": low,
                    "high": high,
                    "terms": len(self.uses),
                    "missed": len(missed),
                    "most_missed": [{"term": term, "count": count} for term, count in commonest],
                }
            )
        return table

    def describe(self, number: int, use: glossary.TermUse) -> Json:
        """A miss, with the words that the translation has in the term's place."""
        source = self.survey.source
        return {
            **self.survey.members[number]._asdict(),
            "line": int(source.rows[use.span.start]) + 1,
            "term": use.entry.source.text,
            "written": " ".join(source.spelt(range(*use.span))),
            "expected": [target.text for target in use.entry.targets],
            "found": linked_text(source, self.survey.translations[number], use.span),
        }


def _resampled_sums(by_line: dict[Any, Array]) -> dict[Any, bootstrap.Resampled]:
    if not by_line:
        return {}
    table = np.array(list(by_line.values()), float).T
    sums = bootstrap.resampled_sums(table).T
    return {
        key: bootstrap.Resampled(float(counts.sum()), samples, len(counts))
        for (key, counts), samples in zip(by_line.items(), sums, strict=True)
    }


def _text_of(raw: Json, start: int, stop: int) -> str:
    ranges = raw["ranges"][start:stop]
    return raw["text"][ranges[0][0] : ranges[-1][1]] if ranges else "…"
