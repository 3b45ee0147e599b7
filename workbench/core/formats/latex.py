"""Tables as LaTeX, in which any text stays text."""

import re
import unicodedata
from collections.abc import Iterator, Sequence

from workbench.core.formats.report_tables import Cell, Column, Table, groups, shown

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
