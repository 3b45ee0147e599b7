"""A paper's claims, and whether each holds in a run, fails, or is within noise."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from translation.engine.metrics import significance
from translation.engine.studies.measures import BETTER, NOISE, WORSE, Gap, correlation
from workbench.core.formats.report_tables import Cell, Table, Value, column, table

HOLDS, FAILS, UNTESTED = "holds", "fails", "not tested"
NOTE = (
    "The paper's figures are the same differences as are measured here, worked out from its tables. "
    "A claim holds or fails only where the run's 95% interval leaves out zero and, for a system's score, "
    "the ranges over seeds are apart. A claim of no difference holds where none is found, so read its "
    "interval. A claim that fails on this data may still hold on the paper's."
)


class Finding(NamedTuple):
    """What a run says of one claim."""

    measured: str  # what `value` is
    value: Value
    interval: Value
    verdict: str


Claim = tuple[str, str, Finding]  # what the paper finds, its figures, and what the run finds


def untested(reason: str) -> Finding:
    return Finding(reason, None, None, UNTESTED)


def above_all(gaps: Mapping[str, Gap]) -> Finding:
    """That each of these named differences is positive. It shows the one that is least kind to the claim."""
    order = (WORSE, NOISE, BETTER)
    name, weakest = min(gaps.items(), key=lambda item: (order.index(item[1].verdict), item[1].difference))
    if weakest.p is None:
        return Finding(f"{name}, on too few sentences", weakest.difference, None, UNTESTED)
    verdict = {WORSE: FAILS, NOISE: NOISE, BETTER: HOLDS}[weakest.verdict]
    return Finding(name, weakest.difference, weakest.interval, verdict)


def denied(finding: Finding) -> Finding:
    """The finding for the opposite claim."""
    return finding._replace(verdict={HOLDS: FAILS, FAILS: HOLDS}.get(finding.verdict, finding.verdict))


def no_difference(name: str, gap: Gap) -> Finding:
    if gap.p is None:
        return untested("Too few test sentences")
    return Finding(name, gap.difference, gap.interval, HOLDS if gap.verdict == NOISE else FAILS)


def correlated(xs: Sequence[float], ys: Sequence[float], sign: int) -> Finding:
    """That Pearson's r over some alignment sets has this sign."""
    r, interval = correlation(xs, ys)
    if r is None:
        return untested("Too few sets, or nothing varied")
    is_clear = interval is not None and interval[0] * interval[1] > 0
    verdict = NOISE if not is_clear else HOLDS if r * sign > 0 else FAILS
    return Finding(f"r over {len(xs)} sets", r, interval, verdict)


def outnumbers(sentences_for: int, sentences_against: int) -> Finding:
    """That more sentences speak for a claim than against it, by the sign test."""
    p = significance.sign_test(sentences_for, sentences_against)
    verdict = (
        NOISE if not significance.is_significant(p) else HOLDS if sentences_for > sentences_against else FAILS
    )
    measured = f"{sentences_for:,} sentences for and {sentences_against:,} against, {significance.p_text(p)}"
    return Finding(measured, None, None, verdict)


def claims_table(claims: Iterable[Claim], name: str = "claims", note: str = NOTE) -> Table:
    columns = [
        column("The paper finds"),
        column("Its figures"),
        column("Verdict", group="Here"),
        column("Measured", group="Here"),
        column("Value", 2, "Here", signed=True),
        column("95% interval", 2, "Here", span=True, signed=True),
    ]
    rows: list[list[Cell | Value]] = [
        [claim, figures, Cell(value=own.verdict, strong=own.verdict in (HOLDS, FAILS)), *own[:3]]
        for claim, figures, own in claims
    ]
    return table(name, "The paper's claims", columns, rows, note)
