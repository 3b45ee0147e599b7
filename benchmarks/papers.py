"""Run both papers' studies on the four corpora, and print docs/findings.md from their reports."""

import argparse
import json
import subprocess
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from benchmarks.measure import WORKBENCH
from benchmarks.workloads import DATA, SOURCES, write_lines
from translation.engine.studies.claims import UNTESTED
from translation.engine.studies.sections import StudyReport
from workbench.core.formats.report_tables import Cell, Column, Table, shown

TUNING, COMPARISON = "alignment-tuning", "system-comparison"


class Study(NamedTuple):
    design: str
    languages: tuple[str, str]
    seeds: int
    remark: str


STUDIES = {
    "dialogue": Study(
        TUNING, ("zh", "en"), 3, "Its gold is news text, which is hard for an aligner trained on dialogue."
    ),
    "europarl": Study(TUNING, ("es", "en"), 1, ""),
    "acquis": Study(
        COMPARISON,
        ("en", "lv"),
        3,
        "It is raw text, scored with case. Its taggers learn from the Universal Dependencies treebanks EWT "
        "and LVTB. The paper's corpus is 36 times as large, and its factored configuration is not given.",
    ),
    "hansards": Study(COMPARISON, ("en", "fr"), 3, "It is in lower case, with induced classes for tags."),
}
HEADINGS = {
    TUNING: "The first paper: which links help translation",
    COMPARISON: "The second paper: phrases against tuples",
}
TABLES = {TUNING: ("table-1", "table-2", "models", "tuning-runs"), COMPARISON: ("table-1", "table-2")}
INTRODUCTION = """\
# Findings

Both papers' [studies](studies.md), with their default settings, on the [four corpora](performance.md#data).
None is a paper's own corpus, so a claim that fails here may still hold there. Every table and verdict is
taken from the studies' reports, which also hold the figures, the correlations and the departures.
This command runs the studies in FOLDER, or resumes them there, and writes this page:

    .venv/bin/python -m benchmarks.papers FOLDER > docs/findings.md

In short: tuned links translate better than IBM4's on the small Chinese corpus, and not on the Spanish one.
`joint`, which the first paper does not have, is best or level on both without any tuning to BLEU. The best
n-gram-based and phrase-based systems are level on both corpora, where the second paper has tuples ahead.
"""


def study_file(name: str, study: Study, folder: Path) -> Path:
    corpus = DATA.absolute() / SOURCES[name].folder

    def files(part: str, *endings: str) -> list[str]:
        return [str(next(corpus.glob(f"{part}.{ending}*"))) for ending in (*study.languages, *endings)]

    values: dict[str, object] = {"design": study.design, "languages": study.languages, "seeds": study.seeds}
    values |= {part: files(part) for part in ("train", "mert", "dev", "test")}
    if study.design == TUNING:
        values |= {f"gold_{part}": files(f"gold-{part}", "links") for part in ("dev", "test")}
    if SOURCES[name].raw:
        values["tokenized"] = False
        for side, language in zip(("source", "target"), study.languages, strict=True):
            treebanks = corpus.with_name("treebanks").glob(f"{language}_*")
            values[f"{side}_treebank"] = sorted(map(str, treebanks))
    lines = [f"{key} = {json.dumps(value)}" for key, value in values.items()]
    return write_lines(folder / f"{name}.toml", lines)


def run_study(name: str, folder: Path) -> StudyReport:
    command = [*WORKBENCH, "study", study_file(name, STUDIES[name], folder), "--out", folder / name]
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    return json.loads((folder / name / "report.json").read_bytes())


def table_named(report: StudyReport, name: str) -> Table:
    return next(own for section in report["findings"] for own in section["tables"] if own["name"] == name)


def markdown(heading: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    return "".join(f"| {' | '.join(row)} |\n" for row in (heading, ["---"] * len(heading), *rows))


def cell_text(cell: Cell, column: Column) -> str:
    text = shown(cell["value"], column)
    return f"**{text}**" if cell.get("strong") else text


def whole_table(table: Table) -> Iterator[str]:
    columns = table["columns"]
    heading = [": ".join(filter(None, (column["group"], column["label"]))) for column in columns]
    yield f"**{table['title']}**\n"
    yield markdown(heading, [list(map(cell_text, row, columns)) for row in table["rows"]])


def claims_side_by_side(reports: Mapping[str, StudyReport]) -> Iterator[str]:
    """A row for each claim that a run has tested, with a column for each run."""
    tables = [table_named(report, "claims") for report in reports.values()]
    rows = []
    for claim in zip(*(table["rows"] for table in tables), strict=True):
        texts = [list(map(cell_text, row, tables[0]["columns"])) for row in claim]
        findings = [
            f"{verdict}. {measured}" + (f": {value}" if value else "") + (f" ({span})" if span else "")
            for _, _, verdict, measured, value, span in texts
        ]
        if not all(finding.startswith(UNTESTED) for finding in findings):
            rows.append([*texts[0][:2], *findings])
    yield "### The paper's claims\n"
    yield f"{tables[0]['note']} Claims that need judges are left out.\n"
    yield markdown(["The paper finds", "Its figures", *(f"On `{name}`" for name in reports)], rows)


def paper(design: str, reports: Mapping[str, StudyReport]) -> Iterator[str]:
    """Its claims, then each run's tables. A table's note is given once, under the first run."""
    yield f"## {HEADINGS[design]}\n"
    yield f"After {next(iter(reports.values()))['paper']}.\n"
    yield from claims_side_by_side(reports)
    notes_given = set()
    for name, report in reports.items():
        study, minutes = STUDIES[name], (report["cpu_seconds"] or 0) / 60
        yield f"### `{name}`, {report['languages']}\n"
        cost = f"With `seeds = {study.seeds}`, it takes {minutes:.0f} CPU minutes."
        yield " ".join(filter(None, (cost, study.remark, *report["warnings"]))) + "\n"
        for table in (table_named(report, own) for own in TABLES[design]):
            yield from whole_table(table)
            if table["name"] not in notes_given:
                notes_given.add(table["name"])
                yield f"{table['note']}\n"


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.papers", description=__doc__)
    parser.add_argument("folder", type=Path, help="keeps the studies; give it again to resume them")
    folder = parser.parse_args().folder
    folder.mkdir(exist_ok=True)
    reports = {name: run_study(name, folder) for name in STUDIES}
    parts = [INTRODUCTION]
    for design in HEADINGS:
        parts += paper(design, {name: own for name, own in reports.items() if own["design"] == design})
    print("\n".join(parts), end="")


if __name__ == "__main__":
    main()
