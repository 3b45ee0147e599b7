"""The findings of the design alignment-tuning: the tables and figures of Lambert et al. (2009)."""

from collections.abc import Iterable, Iterator

from alignment.engine.statistics import link_statistics
from translation.engine.studies import figures, lambert
from translation.engine.studies.measures import NOISE_RULE, StudyScorer, correlation, gap, gap_columns
from translation.engine.studies.plan import Align, Plan, Tune, percent
from translation.engine.studies.sections import Figure, Section, section
from translation.engine.studies.set_rows import GOLD_SCORES, SHAPE, SetRow, distinct, set_row
from workbench.core.formats.report_tables import Cell, Column, Table, Value, column, table
from workbench.core.progress import tracked

BASELINE = "GDF"
NEVER_LEFT = "never left its start"
FAMILIES = ("NB", "PB")
OF_LINKS = {
    **GOLD_SCORES,
    "links_per_pair": "Links per pair",
    **SHAPE,
    "unlinked_source": "Unlinked source words",
    "unlinked_target": "Unlinked target words",
}
OF_SYSTEMS = {"units": "Phrases or tuples", "ambiguity": "Ambiguity", "untranslated": "Untranslated words"}
LINKS_AXIS = ("links", "Links in the training corpus")


def findings(plan: Plan, scoring: StudyScorer) -> Iterator[Section]:
    parts = [Part(plan, scoring, fraction) for fraction in tracked(plan.setup.study.parts)]
    whole, *smaller = parts
    yield section(
        "Alignments and translations", whole.main_tables(), notes=[*_gold_notes(scoring), *whole.notes()]
    )
    yield lambert.beside_the_paper(whole.rows, whole.gold)
    yield section("Links, models and coverage", [whole.models()], list(whole.figures()))
    yield section("What goes with BLEU", whole.correlations())
    yield section("Tuning runs", [whole.runs()])
    if smaller:
        yield _by_fraction(parts[::-1])
    for part in smaller:
        tables = [*part.main_tables(), part.models(), *part.correlations(), part.runs()]
        yield section(f"On {percent(part.fraction)} of the corpus", tables, list(part.figures()))


def _gold_notes(scoring: StudyScorer) -> Iterator[str]:
    if "gold_dev" not in scoring.data.gold:
        yield "No development gold was given, so the aligner is not tuned to F: there is no F1 or F2."
    if "gold_test" not in scoring.data.gold:
        yield "No test gold was given, so recall, precision and F are left out, and Table 2 is of the corpus."


class Part:
    """The experiment on one fraction of the corpus."""

    def __init__(self, plan: Plan, scoring: StudyScorer, fraction: float) -> None:
        self.plan, self.scoring, self.fraction = plan, scoring, fraction
        self.results, self.gold = scoring.results, scoring.data.gold.get("gold_test")
        self.systems = plan.setup.study.systems
        self.rows = {step.name: set_row(step, plan, scoring) for step in tracked(plan.of(Align, fraction))}

    def _named(self, name: str, title: str) -> tuple[str, str]:
        part = percent(self.fraction)
        return (name, title) if self.fraction == 1 else (f"{name}-on-{part[:-1]}", f"{title}, on {part}")

    def notes(self) -> Iterator[str]:
        if untuned := [name for name, row in self.rows.items() if row.untuned]:
            yield f"Tuning never left its start for {', '.join(untuned)}: these are the untuned links."
        if self.plan.setup.study.tuned_joint and "gold_dev" in self.scoring.data.gold:
            yield "joint learned from the development gold. joint-NB and joint-PB are tuned, and did not."

    def main_tables(self) -> list[Table]:
        return [self._table_1(), self._differences(), self._table_2()]

    def _table_1(self) -> Table:
        columns = [column("Set"), *(column(label[0], 1, "Test gold") for label in GOLD_SCORES.values())]
        for family, system in self.systems.items():
            group = f"{family} ({system})"
            columns += [column("BLEU", 2, group), column("Seeds", 2, group, span=True)]
            columns += [
                column("95% interval", 1, group, span=True),
                column(f"Against {BASELINE}", group=group),
            ]
        columns.append(column("Tuning"))
        rows = [
            [
                row.cell,
                *map(row.values.get, GOLD_SCORES),
                *self._bleu(row, "NB"),
                *self._bleu(row, "PB"),
                NEVER_LEFT if row.untuned else None,
            ]
            for row in self.rows.values()
        ]
        note = (
            "BLEU is on the test set, with its bootstrap interval; of several seeds, the mean and the range. "
            "F, NB and PB are the objectives that the aligner was tuned to, 1 and 2 its best runs on "
            "development data. I, U and GDF are IBM4's intersection, union and grow-diag-final."
        )
        return table(
            *self._named("table-1", "Table 1: Alignment and translation scores"), columns, rows, note
        )

    def _bleu(self, row: SetRow, family: str) -> list[Cell | Value]:
        own, baseline = row.bleu[family], self.rows[BASELINE].bleu[family]
        score = Cell(value=own.mean, link=row.builds[family][0].label)
        return [score, own.range, own.interval, None if own is baseline else gap(own, baseline).verdict]

    def _differences(self) -> Table:
        pairs = [(name, BASELINE) for name in self.rows if name != BASELINE]
        pairs += [(name, "F1") for name in ("NB1", "PB1") if "F1" in self.rows] + [("PB1", "NB1")]
        columns: list[Column] = [column("Set"), column("Against"), *gap_columns("NB"), *gap_columns("PB")]
        rows = []
        for own, other in pairs:
            nb, pb = (gap(self.rows[own].bleu[family], self.rows[other].bleu[family]) for family in FAMILIES)
            rows.append([own, other, *nb, *pb])
        return table(*self._named("differences", "Differences in test BLEU"), columns, rows, NOISE_RULE)

    def _table_2(self) -> Table:
        rows = [[row.cell, *(row.shape[name] for name in SHAPE)] for row in self.rows.values()]
        where = "the training corpus"
        if self.gold:
            own = link_statistics(self.gold.links, self.gold.text)._asdict()
            rows.insert(0, ["gold", *(own[name] for name in SHAPE)])
            where = f"the {len(self.gold.text):,} pairs of the test gold, whose Possible links count too"
        note = (
            f"Every row is of {where}. Distortion is a crossing's mean length. Embedded words are per pair."
        )
        columns = [column("Set"), *(column(label, 2) for label in SHAPE.values())]
        return table(*self._named("table-2", "Table 2: Link length and distortion"), columns, rows, note)

    def models(self) -> Table:
        columns = [column("Set"), column("Links", 0)]
        for family, units in (("NB", "Tuples"), ("PB", "Phrases")):
            columns += [
                column(units, 0, family),
                column("Ambiguity", 3, family),
                column("Untranslated", 1, family),
            ]
        fields = ["links", *(f"{family}_{name}" for family in FAMILIES for name in OF_SYSTEMS)]
        rows = [[row.cell, *map(row.values.get, fields)] for row in self.rows.values()]
        note = (
            "Of the training corpus and the unfiltered models. Ambiguity is units per source side. "
            "Untranslated words stand in the test output and the training source but not in its target; "
            "their count is the mean over seeds."
        )
        return table(*self._named("models", "The figures' data"), columns, rows, note)

    def figures(self) -> Iterator[Figure]:
        points = [row.values for row in self.rows.values()]

        def sizes(family: str, units: str) -> figures.Spec:
            axes = (f"{family}_units", f"Bilingual {units}"), (f"{family}_ambiguity", "Ambiguity")
            return figures.beside(*(figures.scatter(points, LINKS_AXIS, axis) for axis in axes))

        coverage = (
            figures.scatter(
                points, (f"{own}_untranslated", "Untranslated words"), (f"{own}_bleu", f"{own} BLEU")
            )
            for own in ("PB", "NB")
        )
        bars = "A bar is the range over seeds." if self.plan.setup.study.seeds > 1 else ""
        drawn = (
            ("Phrases and their ambiguity against links", "", sizes("PB", "phrases")),
            ("BLEU against untranslated words", bars, figures.beside(*coverage)),
            ("Tuples and their ambiguity against links", "", sizes("NB", "tuples")),
        )
        for number, (subject, note, spec) in enumerate(drawn, 1):
            name, title = self._named(f"figure-{number}", f"Figure {number}: {subject}")
            yield Figure(name=name, title=title, note=note, spec=spec)

    def correlations(self) -> list[Table]:
        """The paper's sets come first and alone: one set far from the others can turn r round."""
        papers = [row for name, row in self.rows.items() if name in lambert.TABLE_1]
        added = ", ".join(name for name in self.rows if name not in lambert.TABLE_1)
        return [
            self._correlations(papers, "correlations", "Correlations with test BLEU over the paper's sets"),
            self._correlations(self.rows.values(), "correlations-of-all", f"The same with {added} too"),
        ]

    def _correlations(self, sets: Iterable[SetRow], file: str, title: str) -> Table:
        points = [row.values for row in distinct(sets)]
        columns = [column("Characteristic"), column("n", 0)]
        for group in ("NB BLEU", "PB BLEU"):
            columns += [column("r", 2, group, signed=True), column("95% interval", 2, group, True, True)]
        rows = []
        for name, label in (OF_LINKS | OF_SYSTEMS).items():
            if name in GOLD_SCORES and not self.gold:
                continue
            row: list[Cell | Value] = [label, len(points)]
            for family in FAMILIES:
                field = f"{family}_{name}" if name in OF_SYSTEMS else name
                r, interval = correlation(
                    [own[field] for own in points], [own[f"{family}_bleu"] for own in points]
                )
                row += [Cell(value=r, strong=bool(interval and interval[0] * interval[1] > 0)), interval]
            rows.append(row)
        where = "Recall, precision and F are on the test gold, and the rest" if self.gold else "All are"
        note = (
            "Pearson's r over n alignment sets, of which equal ones count once, with Fisher's interval; "
            f"bold where that leaves out zero. {where} on the training corpus. The sets are few and related, "
            "so read these as hints. A blank means that nothing varied."
        )
        return table(*self._named(file, title), columns, rows, note)

    def runs(self) -> Table:
        tuned = self.results.tuned
        kept = {row.step.winner(tuned): name for name, row in self.rows.items() if row.step.runs}
        rows: list[list[Cell | Value]] = []
        for run in self.plan.of(Tune, self.fraction):
            result = tuned(run)
            cells: list[Cell | Value] = [Cell(value=run.name, link=run.label), result.scores[0], result.score]
            cells += [result.number, result.evaluations, kept.get(run, "")]
            gain = result.gain
            cells += [gain.value, gain.interval] if gain else [None, None]
            rows.append([*cells, None if result.left_its_start else NEVER_LEFT])
        columns = [column("Objective"), column("Untuned", 2), column("Best", 2), column("At evaluation", 0)]
        columns += [column("Evaluations", 0), column("Kept as")]
        columns += [column("Gain", 2, "Scored again", signed=True)]
        columns += [column("95% interval", 2, "Scored again", span=True, signed=True), column("Tuning")]
        note = (
            "F is on the development gold and BLEU on the dev set. These scores alone choose the runs kept. "
            "The best of many noisy evaluations owes much to luck, so Best less Untuned overstates a gain."
        )
        return table(*self._named("tuning-runs", "Scores on development data"), columns, rows, note)


def _by_fraction(parts: list[Part]) -> Section:
    columns = [
        column("Set"),
        *(column(percent(part.fraction), 2, f"{f} BLEU") for f in FAMILIES for part in parts),
    ]
    rows: list[list[Value]] = [
        [name, *(part.rows[name].bleu[f].mean for f in FAMILIES for part in parts)] for name in parts[0].rows
    ]
    note = "The whole experiment is repeated on each part. A smaller part is a random sample of a larger one."
    scores = table("fractions", "Test BLEU by the size of the corpus", columns, rows, note)
    shown = [row.values for part in parts for name, row in part.rows.items() if not name.endswith("2")]
    curves = (
        figures.lines(
            [{"name": own["name"], "pairs": own["pairs"], "bleu": own[f"{family}_bleu"]} for own in shown],
            ("pairs", "Training pairs"),
            ("bleu", f"{family} BLEU"),
        )
        for family in FAMILIES
    )
    title = "BLEU against the size of the corpus"
    figure = Figure(name="figure-fractions", title=title, note="", spec=figures.beside(*curves))
    return section("Fractions of the corpus", [scores], [figure])
