"""The findings of the design system-comparison: Tables 1 and 2 of Khalilov et al. (2010)."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np

from translation.engine.metrics.table import metric_labels
from translation.engine.studies import khalilov
from translation.engine.studies.data import StudyData
from translation.engine.studies.measures import NOISE_RULE, Seeded, StudyScorer, gap, gap_columns
from translation.engine.studies.plan import COMPARED, Build, Plan
from translation.engine.studies.sections import Section, section
from workbench.core.corpus import Corpus
from workbench.core.formats.report_tables import Cell, Table, Value, column, table
from workbench.core.progress import tracked

METRICS = ("bleu", "nist", "per", "wer")


class SystemRow(NamedTuple):
    builds: Sequence[Build]  # one for each seed
    dev: Seeded
    test: Mapping[str, Seeded]

    @property
    def best_seed(self) -> Build:
        return self.builds[self.dev.scores.index(max(self.dev.scores))]


class SixSystems:
    def __init__(self, plan: Plan, scoring: StudyScorer) -> None:
        self.data = scoring.data
        self.chosen_on = plan.of(Build)[0].sets[0]
        self.rows = {}
        for system in tracked(COMPARED):
            builds = [step for step in plan.of(Build) if step.settings.system == system]
            dev = scoring.measure(builds, self.chosen_on)["bleu"]
            self.rows[system] = SystemRow(builds, dev, scoring.measure(builds, "test", METRICS))
        self.best = [self._best(family) for family in ("pb", "nb")]

    def _best(self, family: str) -> str:
        """By mean BLEU on development data. Of equal ones, the first."""
        return max(
            (name for name in COMPARED if name.startswith(family)), key=lambda n: self.rows[n].dev.mean
        )

    @property
    def winners(self) -> list[Build]:
        """The phrase-based and the n-gram-based system for people to judge."""
        return [self.rows[name].best_seed for name in self.best]

    def findings(self) -> Iterator[Section]:
        yield section("Corpus", [_corpus(self.data)])
        pb, nb = self.best
        difference, _, _, verdict = self._gap(nb, pb)
        judged = " and ".join(f"“{step.label}”" for step in self.winners)
        summary = (
            f"On the {self.chosen_on} set, the best phrase-based system is {pb} and the best "
            f"n-gram-based one is {nb}. On the test set {nb} differs from {pb} by {difference:+.2f} BLEU: "
            f"{verdict}. Tables 3 and 4 come from people who judge the outputs of {judged}."
        )
        yield section("Automatic scores", [self._table_2(), self._differences()], notes=[summary])
        scores = {name: {"dev": row.dev, **row.test} for name, row in self.rows.items()}
        yield khalilov.beside_the_paper(scores, self.best)

    def _gap(self, own: str, other: str) -> Sequence[Value]:
        return gap(self.rows[own].test["bleu"], self.rows[other].test["bleu"])

    def _table_2(self) -> Table:
        baseline = self.best[0]
        columns = [
            column("System"),
            column("BLEU", 2, {"dev": "Dev", "mert": "MERT set"}[self.chosen_on]),
            column("BLEU", 2, "Test"),
        ]
        columns += [column("Seeds", 2, "Test", span=True), column("95% interval", 1, "Test", span=True)]
        columns += [column(metric_labels()[name], 2, "Test") for name in METRICS[1:]]
        columns.append(column(f"Against {baseline}", group="Test"))
        rows: list[list[Cell | Value]] = []
        for name, row in self.rows.items():
            bleu, best = row.test["bleu"], name in self.best
            cells = [Cell(value=name, strong=best), Cell(value=row.dev.mean, strong=best)]
            cells.append(Cell(value=bleu.mean, link=row.best_seed.label))
            others = [row.test[metric].mean for metric in METRICS[1:]]
            verdict = None if name == baseline else self._gap(name, baseline)[-1]
            rows.append([*cells, bleu.range, bleu.interval, *others, verdict])
        note = (
            "BLEU has its bootstrap interval. Of several seeds, scores are means, and BLEU has the range. "
            f"Bold marks the best system of each family on the {self.chosen_on} set. "
            "Lower PER and WER are better."
        )
        return table("table-2", "Table 2: Scores of the six systems", columns, rows, note)

    def _differences(self) -> Table:
        rows = [[own, other, *self._gap(own, other)] for other, own in combinations(COMPARED, 2)]
        columns = [column("System"), column("Against"), *gap_columns()]
        return table("differences", "Differences in test BLEU", columns, rows, NOISE_RULE)


def _corpus(data: StudyData) -> Table:
    texts = {"train": (data.text.source, data.text.target)}
    for name, own in data.sets.items():
        texts[name] = Corpus.from_lines(own.tokens.source), Corpus.from_lines(own.tokens.references[0])
    rows: list[list[Value]] = [
        [
            name,
            len(sides[0]),
            *(int(n) for own in sides for n in (len(own.tokens), np.count_nonzero(own.counts))),
        ]
        for name, sides in texts.items()
    ]
    columns = [column("Set"), column("Sentences", 0)]
    for group in (f"Source ({data.source.language})", f"Target ({data.target.language})"):
        columns += [column("Words", 0, group), column("Vocabulary", 0, group)]
    note = "Words are tokens. Of several references, the first is counted."
    return table("table-1", "Table 1: The corpus", columns, rows, note)
