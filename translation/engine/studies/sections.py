"""A study's report as plain JSON."""

from collections.abc import Sequence
from typing import Any, TypedDict

from workbench.core.formats.report_tables import Table


class Figure(TypedDict):
    name: str
    title: str
    note: str
    spec: dict[str, Any]  # Vega-Lite


class Section(TypedDict):
    title: str
    notes: list[str]
    tables: list[Table]
    figures: list[Figure]


class StudyReport(TypedDict):
    design: str
    paper: str
    languages: str
    version: str
    cpu_seconds: float | None
    seconds: float
    warnings: list[str]
    findings: list[Section]
    departures: list[str]
    appendix: list[Section]
    winners: list[str]  # the labels of the steps whose systems people should judge


def section(
    title: str, tables: Sequence[Table] = (), figures: Sequence[Figure] = (), notes: Sequence[str] = ()
) -> Section:
    return Section(title=title, notes=list(notes), tables=list(tables), figures=list(figures))
