"""A ranking laid out as tables, the same for a metric's scores and for people's."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from translation.engine.metrics.ranks import Duel, Standing
from workbench.core.formats.report_tables import Cell, Table, Value, column, table


class Meeting(NamedTuple):
    """A cell of the head-to-head table: the row's system against the column's."""

    opponent: str
    difference: float | None  # the row's score less the column's. None on the diagonal, or with no overlap
    p: float | None = None
    verdict: str = ""  # "better" or "worse", if the test tells them apart


@dataclass(frozen=True)
class RankTables:
    """The templates in `translation/ranking/` show these. The methods give them for CSV and LaTeX."""

    standings: Sequence[Standing]  # best first
    head_to_head: Sequence[Duel]
    measure: str  # such as "BLEU"
    higher_is_better: bool
    test: str  # such as "Wilcoxon's signed-rank test"
    digits: int = 2

    @cached_property
    def domains(self) -> list[str]:
        return sorted({domain for row in self.standings for domain in row.domains})

    @property
    def direction(self) -> str:
        return f"{'Higher' if self.higher_is_better else 'Lower'} is better."

    @property
    def domain_rows(self) -> list[tuple[Standing, list[tuple[float | None, bool]]]]:
        """Each system's score in each domain, and whether it is the best there."""
        choose = max if self.higher_is_better else min
        best = {
            domain: choose(row.domains[domain] for row in self.standings if domain in row.domains)
            for domain in self.domains
        }
        return [
            (row, [(row.domains.get(name), row.domains.get(name) == best[name]) for name in self.domains])
            for row in self.standings
        ]

    @cached_property
    def meetings(self) -> list[tuple[str, list[Meeting]]]:
        """A row and a column for each system, in the order of the standings."""
        cells = {}
        for duel in self.head_to_head:
            turned = None if duel.difference is None else -duel.difference
            verdicts = ("better", "worse") if duel.significant else ("", "")
            cells[duel.first, duel.second] = Meeting(duel.second, duel.difference, duel.p, verdicts[0])
            cells[duel.second, duel.first] = Meeting(duel.first, turned, duel.p, verdicts[1])
        systems = [row.system for row in self.standings]
        return [
            (own, [cells.get((own, other), Meeting(other, None)) for other in systems]) for own in systems
        ]

    def ranking_table(self) -> Table:
        columns = [
            column("Cluster", 0),
            column("Rank", 0, span=True),
            column("System"),
            column(self.measure, self.digits),
            column("95% interval", self.digits, span=True),
            column("Segments", 0),
            column("Mean of domains", self.digits),
            *(column(domain, self.digits, group="By domain") for domain in self.domains),
        ]
        rows: list[list[Value]] = [
            [
                row.cluster,
                list(row.rank),
                row.system,
                row.score,
                None if row.low is None or row.high is None else [row.low, row.high],
                *(row.segments, row.mean_of_domains, *map(row.domains.get, self.domains)),
            ]
            for row in self.standings
        ]
        note = f"{self.direction} Ranks and clusters follow {self.test}, at p < 0.05."
        return table("ranking", f"Systems by {self.measure}", columns, rows, note)

    def head_to_head_table(self) -> Table:
        """The square table, for a paper. Systems head the columns by their place."""
        places = range(1, len(self.standings) + 1)
        columns = [column("System"), *(column(str(place), self.digits, signed=True) for place in places)]
        rows: list[list[Cell | Value]] = [
            [
                f"{place}. {system}",
                *(Cell(value=cell.difference, strong=bool(cell.verdict)) for cell in cells),
            ]
            for place, (system, cells) in zip(places, self.meetings, strict=True)
        ]
        note = f"The row's {self.measure} less the column's. {self.direction} Bold: p < 0.05 by {self.test}."
        return table("head-to-head", "Systems head to head", columns, rows, note)

    def pairs_table(self) -> Table:
        """A row for each two systems, with its p-value, for a spreadsheet."""
        columns = [column("First"), column("Second"), column("Shared segments", 0)]
        columns += [column("First less second", self.digits), column("p", 3), column("Significant")]
        rows: list[list[Value]] = [
            [
                duel.first,
                duel.second,
                duel.segments,
                duel.difference,
                duel.p,
                "yes" if duel.significant else "no",
            ]
            for duel in self.head_to_head
        ]
        return table("head-to-head", "Systems head to head", columns, rows)
