"""One ranking of a test set's outputs, by any metric, overall or in one domain."""

from collections import Counter
from functools import cached_property
from typing import Any

import numpy as np
from django import forms
from django.http import HttpResponse
from django.utils.http import urlencode

from translation.engine.metrics import ranks
from translation.engine.rank_tables import RankTables
from translation.outputs import scores
from translation.outputs.choosing import ScoresForm
from translation.outputs.downloads import CSV, table_name
from translation.outputs.models import Output
from workbench.core.compute.arrays import Array
from workbench.core.errors import InputError
from workbench.core.formats.latex import as_latex
from workbench.core.formats.report_tables import as_csv
from workbench.web.views import download

FILES = ("ranking.csv", "ranking.tex", "head-to-head.csv", "head-to-head.tex")


class RankingForm(ScoresForm):
    metric = forms.ChoiceField(initial="bleu", help_text="One of ours, or the name of uploaded scores")
    domain = forms.CharField(required=False, strip=False, help_text="Rank on this domain's lines alone")
    file = forms.ChoiceField(
        choices=[(name, name) for name in FILES], required=False, help_text="Download it"
    )
    line = None  # type: ignore[assignment]

    @cached_property
    def scored(self) -> dict[Output, scores.AnyScore]:
        """The compared outputs that have the metric."""
        found = {
            own: scores.scores_of(self.comparison, own).get(self.cleaned_data["metric"])
            for own in self.compared
        }
        return {output: score for output, score in found.items() if score}

    @cached_property
    def ranked(self) -> dict[str, Output]:
        """By name. One that is informed by the test set gets no rank, and takes none from the others."""
        outputs = [output for output in self.scored if not output.informed]
        times = Counter(output.name for output in outputs)  # version 0.1 let two outputs have one name
        return {own.name if times[own.name] == 1 else f"{own.name} (no. {own.pk})": own for own in outputs}

    @cached_property
    def rows(self) -> Array:
        """A mask of the lines that count."""
        domain = self.cleaned_data["domain"]
        if domain and domain not in self.domains:
            raise InputError(f"The test set has no domain “{domain}”.")
        return np.array([domain in ("", own) for own in self.comparison.test_set.text.domains])

    @cached_property
    def ranking(self) -> ranks.SegmentRanking:
        if not self.column or not self.ranked:
            return ranks.SegmentRanking([], [])
        names, higher_is_better = list(self.ranked), not self.column.lower_is_better
        found = [self.scored[output] for output in self.ranked.values()]
        domains = [] if self.cleaned_data["domain"] else self.comparison.test_set.text.domains
        ours = [score for score in found if isinstance(score, scores.Score)]
        if not ours:
            table = np.array([score.sentences[self.rows] for score in found])
            return ranks.rank_by_segments(names, table, higher_is_better, domains)
        masks = {domain: np.array(domains) == domain for domain in (self.domains if domains else ())}
        by_domain = [{domain: score.on(mask) or 0.0 for domain, mask in masks.items()} for score in ours]
        return ranks.rank_by_resamples(
            names, [own.resampled(self.rows) for own in ours], higher_is_better, by_domain
        )

    @property
    def informed(self) -> list[tuple[Output, float | None]]:
        """The outputs that stand outside the ranking, with their scores."""
        return [(output, score.on(self.rows)) for output, score in self.scored.items() if output.informed]

    @property
    def unscored(self) -> list[Output]:
        return [output for output in self.compared if output not in self.scored]

    @cached_property
    def tables(self) -> RankTables:
        if not (column := self.column):
            raise InputError("These outputs have no scores to be ranked by. Upload some, or add a reference.")
        domain = self.cleaned_data["domain"]
        measure = f"{column.label} on {domain}" if domain else column.label
        test = "Wilcoxon's signed-rank test" if column.uploaded else "the paired bootstrap"
        return RankTables(*self.ranking, measure, not column.lower_is_better, test, column.digits)

    def lines_address(self, system: str, baseline: str) -> str:
        """The lines on which a ranked system gains the most on another. Against itself, its worst lines."""
        query = {
            **{name: self.cleaned_data[name] for name in ("metric", "domain") if self.cleaned_data[name]},
            "baseline": self.ranked[baseline].pk,
            "output": self.ranked[system].pk,
            "order": "worst" if system == baseline else "gain",
        }
        return f"{self._browser_address}{urlencode(query)}#sentences"

    @cached_property
    def _browser_address(self) -> str:
        return f"{self.comparison.get_absolute_url()}?{self.narrowing}"

    def report(self) -> dict[str, Any]:
        """As JSON."""
        return {
            "metric": self.cleaned_data["metric"],
            "lower_is_better": self.column and self.column.lower_is_better,
            "domain": self.cleaned_data["domain"] or None,
            "domains": self.domains,
            "standings": [
                {"id": self.ranked[own.system].pk, **own._asdict()} for own in self.ranking.standings
            ],
            "head_to_head": [duel._asdict() for duel in self.ranking.head_to_head],
            "informed": [{"id": own.pk, "system": own.name, "score": score} for own, score in self.informed],
            "unscored": [{"id": own.pk, "system": own.name} for own in self.unscored],
        }

    def download(self) -> HttpResponse:
        tables, (name, ending) = self.tables, self.cleaned_data["file"].split(".")
        if name == "ranking":
            table = tables.ranking_table()
        else:
            table = tables.pairs_table() if ending == "csv" else tables.head_to_head_table()
        if self.informed:
            names = ", ".join(output.name for output, _ in self.informed)
            table["note"] += f" Left out, as informed by the test set: {names}."
        filename = f"{table_name(self, f'{name} by {tables.measure}')}.{ending}"
        return (
            download(as_csv(table), filename, CSV) if ending == "csv" else download(as_latex(table), filename)
        )
