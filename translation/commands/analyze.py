"""workbench analyze SRC HYP... --languages S T"""

import argparse
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from translation.engine.findings.settings import JOINT, KINDS, AlignerChoice
from workbench.commands.terminal import add_encoding, add_settings, add_threads, write_lines
from workbench.core.errors import InputError
from workbench.core.text import display_name, read_lines, require_one_standard_input, require_parallel

if TYPE_CHECKING:
    from translation.engine.findings.analysis import Analysis

REPORT = "report.html"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("source", metavar="SRC", help="the source, a sentence or paragraph on each line")
    parser.add_argument("outputs", metavar="HYP", nargs="+", help="each system's translations")
    parser.add_argument(
        "--languages", nargs=2, metavar=("S", "T"), required=True, help="the codes of SRC's and HYP's"
    )
    parser.add_argument(
        "--reference", metavar="REF", nargs="+", action="extend", default=[], help="references"
    )
    add_settings(parser, AlignerChoice)
    parser.add_argument("--corpus", nargs=2, metavar=("SRC", "TGT"), help="more text for joint to learn from")
    parser.add_argument("--documents", metavar="FILE", help="each line's document, or domain<TAB>document")
    parser.add_argument("--glossary", metavar="FILE", type=Path, help="source terms and their translations")
    parser.add_argument("--tokenized", action="store_true", help="all text is tokenised already")
    results = parser.add_mutually_exclusive_group()
    results.add_argument("--jsonl", action="store_true", help="print an object for each output and line")
    results.add_argument("--out", metavar="DIR", type=Path, help=f"write {REPORT}, which stands alone, here")
    add_encoding(parser)
    add_threads(parser)


def run(args: argparse.Namespace) -> None:
    from workbench.core.formats.spreadsheets import json_lines

    if args.out:
        args.out.mkdir(parents=True, exist_ok=True)  # a bad place should fail before the long work
    analysis = _analysis(args)
    if args.jsonl:
        write_lines(line.rstrip("\n") for line in json_lines(analysis.records()))
    elif args.out:
        from translation.findings.standalone import report_html

        (args.out / REPORT).write_text(report_html(analysis, Path(args.source).name), encoding="utf-8")
        write_lines([str(args.out / REPORT)])
    else:
        write_lines(_summary(analysis))


def _analysis(args: argparse.Namespace) -> "Analysis":
    from translation.engine.findings.analysis import analyze
    from translation.engine.findings.glossary import entries_of, read_glossary
    from workbench.core.corpus import Bitext
    from workbench.core.formats.sides import File
    from workbench.core.formats.text_tables import ColumnLanguage
    from workbench.core.sentences import Sentence, sentences_of
    from workbench.core.tokenising import tokenize_lines

    settings, outputs = AlignerChoice.pick(vars(args)), list(dict.fromkeys(args.outputs))
    if args.corpus and settings.method != JOINT:
        raise InputError("Only joint learns from a corpus. Add --method joint, or leave --corpus out.")
    require_one_standard_input([args.source, *outputs, *args.reference, args.documents, *(args.corpus or ())])
    source_language, target_language = (None, None) if args.tokenized else args.languages

    def read(path: str, language: str | None) -> list[Sentence]:
        return sentences_of(read_lines(path, args.encoding), language)

    def tokens(path: str, language: str | None) -> list[str]:
        lines = read_lines(path, args.encoding)
        return tokenize_lines(lines, language) if language else lines

    source = read(args.source, source_language)
    references = [read(path, target_language) for path in args.reference]
    sizes = zip(
        map(display_name, [args.source, *args.reference]), map(len, [source, *references]), strict=True
    )
    require_parallel(list(sizes))
    if args.documents:
        labels = read_lines(args.documents, args.encoding)
        require_parallel([(display_name(args.source), len(source)), (args.documents, len(labels))])
        names = (label.split("\t")[-1].strip() for label in labels)
        source = [replace(sentence, document=name) for sentence, name in zip(source, names, strict=True)]
    training, entries = None, []
    if args.corpus:
        sides = list(map(tokens, args.corpus, (source_language, target_language)))
        require_parallel(list(zip(args.corpus, map(len, sides), strict=True)))
        training = Bitext.from_lines(*sides)
    if args.glossary:
        file = File(str(args.glossary), args.glossary.read_bytes())
        pairs = read_glossary(file, [ColumnLanguage(code, [code]) for code in args.languages], args.encoding)
        entries = entries_of(pairs, args.languages, args.tokenized)
    texts = {name: read(path, target_language) for name, path in zip(_names(outputs), outputs, strict=True)}
    return analyze(source, texts, references, tuple(args.languages), settings, training, entries)


def _names(paths: Sequence[str]) -> list[str]:
    """Each file's name, or its whole path if another has the same name."""
    counts = Counter(Path(path).name for path in paths)
    return [Path(path).name if counts[Path(path).name] == 1 else path for path in paths]


def _summary(analysis: "Analysis") -> Iterator[str]:
    """A table of the counts, with their 95% intervals."""
    survey = analysis.survey
    numbers = [*survey.outputs, *survey.references]
    rows = [["", *(kind.plural for kind in KINDS.values())]]
    for own in survey.counts(numbers, baseline=None):
        rows.append([own["name"], *(_figure(cell["count"], cell, 0) for cell in own["findings"].values())])
    if analysis.glossary and analysis.glossary.uses:
        rows[0].append("Term accuracy")
        for row, own in zip(rows[1:], analysis.glossary.accuracy(numbers), strict=True):
            row.append(_figure(own["accuracy"], own, 1))
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for name, *cells in rows:
        yield "  ".join([name.ljust(widths[0]), *map(str.rjust, cells, widths[1:])])


def _figure(value: float, cell: dict[str, Any], digits: int) -> str:
    interval = "" if cell["low"] is None else f" [{cell['low']:.{digits}f}, {cell['high']:.{digits}f}]"
    return f"{value:.{digits}f}{interval}"
