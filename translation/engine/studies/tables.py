"""A report as plain JSON, and its tables as text, CSV and LaTeX."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Any, NotRequired, TypedDict

from workbench.core.formats.spreadsheets import csv_text

Value = str | float | list[float] | None  # a list is a span: its lowest and its highest


class Column(TypedDict):
    label: str
    group: str  # a heading over neighbouring columns
    digits: int | None  # after the point; None for text
    span: bool
    signed: bool


class Cell(TypedDict):
    value: Value
    strong: NotRequired[bool]
    link: NotRequired[str]  # names what stands behind it, such as a step by its label


class Table(TypedDict):
    name: str  # of its files
    title: str
    note: str
    columns: list[Column]
    rows: list[list[Cell]]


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


class Report(TypedDict):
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


def column(
    label: str, digits: int | None = None, group: str = "", span: bool = False, signed: bool = False
) -> Column:
    return Column(label=label, group=group, digits=digits, span=span, signed=signed)


def table(
    name: str, title: str, columns: Sequence[Column], rows: Sequence[Sequence[Cell | Value]], note: str = ""
) -> Table:
    """Columns without any value are left out."""
    cells = [[own if isinstance(own, dict) else Cell(value=own) for own in row] for row in rows]
    used = [n for n in range(len(columns)) if not cells or any(row[n]["value"] is not None for row in cells)]
    kept = [[row[n] for n in used] for row in cells]
    return Table(name=name, title=title, note=note, columns=[columns[n] for n in used], rows=kept)


def section(
    title: str, tables: Sequence[Table] = (), figures: Sequence[Figure] = (), notes: Sequence[str] = ()
) -> Section:
    return Section(title=title, notes=list(notes), tables=list(tables), figures=list(figures))


def shown(value: Value, form: Column) -> str:
    if value is None or isinstance(value, str):
        return value or ""
    if isinstance(value, list):
        return (" to " if form["signed"] else "–").join(shown(end, form) for end in value)
    return f"{value:{'+' if form['signed'] else 'z'},.{form['digits'] or 0}f}".replace("-", "−")


def groups(own: Table) -> list[tuple[str, int]]:
    """The upper headings with their widths, if there are any."""
    found = [(name, len(list(run))) for name, run in groupby(form["group"] for form in own["columns"])]
    return found if any(name for name, _ in found) else []


def as_csv(own: Table) -> str:
    """Numbers are unrounded, and a span takes two columns."""
    heading = [
        " ".join(filter(None, (form["group"], form["label"], end)))
        for form in own["columns"]
        for end in (("low", "high") if form["span"] else ("",))
    ]
    return csv_text([heading, *(_flat(row, own["columns"]) for row in own["rows"])])


def _flat(row: Sequence[Cell], columns: Sequence[Column]) -> Iterator[Value]:
    for cell, form in zip(row, columns, strict=True):
        value = cell["value"]
        yield from value if isinstance(value, list) else [value] * (2 if form["span"] else 1)


LATEX = {
    **{sign: f"\\{sign}" for sign in "&%$#_{}"},
    **{sign: f"{{{sign}}}" for sign in "[]*"},  # after a line's end they would be its arguments
    **dict.fromkeys("\t\n\r", " "),
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "`": r"\textasciigrave{}",
    '"': r"\texttt{\char34}",
    "–": "--",
    "−": "$-$",
    "“": "``",
    "”": "''",
    "’": "'",
}
ACCENTS = dict(
    zip(
        "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327",
        "`'^~=u.\"rHvc",
        strict=True,
    )
)
FIT = r"\ifdefined\resizebox\ifdim\wd0>\linewidth\sbox0{\resizebox{\linewidth}{!}{\usebox0}}\fi\fi\usebox0"
LONG_TEXT = 40  # characters, from which a column's lines are broken


def latex_text(text: str) -> str:
    """Letters that pdfLaTeX lacks show as code points there, and as they are in XeLaTeX and LuaLaTeX."""
    parts = re.split("(?<=-)(?=-)", unicodedata.normalize("NFC", text))  # two hyphens would make a dash
    return "{}".join("".join(map(_latex_letter, part)) for part in parts)


def _latex_letter(letter: str) -> str:
    if letter in LATEX or " " <= letter <= "~":
        return LATEX.get(letter, letter)
    parts = unicodedata.normalize("NFD", letter)
    base, marks = parts[0], parts[1:]
    if base.isascii() and base.isalpha() and marks in ACCENTS:
        return f"\\{ACCENTS[marks]}{{{base}}}"
    code = f"{{[}}U+{ord(letter):04X}{{]}}"
    return rf"\ifdefined\Umathchar {letter}\else {code}\fi{{}}" if letter.isprintable() else code


def as_latex(own: Table) -> str:
    """A table environment that needs only booktabs. With graphicx too, a wide one shrinks to the page."""
    columns = own["columns"]
    lines = [r"% \usepackage{booktabs,graphicx}", r"\begin{table}", r"\centering\footnotesize"]
    lines += [
        r"\setlength{\tabcolsep}{4pt}",
        rf"\sbox0{{\begin{{tabular}}{{{_alignments(own)}}}",
        r"\toprule",
    ]
    if headings := groups(own):
        cells = (rf"\multicolumn{{{width}}}{{c}}{{{latex_text(name)}}}" for name, width in headings)
        lines += [" & ".join(cells) + r" \\", "".join(_rules(headings))]
    lines += [" & ".join(latex_text(form["label"]) for form in columns) + r" \\", r"\midrule"]
    lines += [" & ".join(map(_latex_cell, row, columns)) + r" \\" for row in own["rows"]]
    caption = latex_text(f"{own['title'].partition(': ')[2] or own['title']}. {own['note']}".strip())
    lines += [r"\bottomrule", r"\end{tabular}}", FIT, rf"\caption{{{caption}}}", r"\end{table}", ""]
    return "\n".join(lines)


def _alignments(own: Table) -> str:
    def alignment(number: int, form: Column) -> str:
        longest = max((len(shown(row[number]["value"], form)) for row in own["rows"]), default=0)
        return "r" if form["digits"] is not None else r"p{0.4\linewidth}" if longest > LONG_TEXT else "l"

    return "".join(alignment(*numbered) for numbered in enumerate(own["columns"]))


def _rules(headings: Sequence[tuple[str, int]]) -> Iterator[str]:
    before = 0
    for name, width in headings:
        if name:
            yield rf"\cmidrule(lr){{{before + 1}-{before + width}}}"
        before += width


def _latex_cell(cell: Cell, form: Column) -> str:
    text = latex_text(shown(cell["value"], form))
    return rf"\textbf{{{text}}}" if cell.get("strong") else text
