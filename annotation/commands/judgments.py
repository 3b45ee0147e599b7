"""`workbench judgments`: agreement and wins in a WMT ranking file."""

import argparse
from collections.abc import Iterator, Sequence

from annotation.engine.judgments import Judgments
from annotation.engine.ranking import Results, summarize
from annotation.engine.records import to_record
from annotation.engine.statistics import Agreement
from annotation.engine.wmt import choose_languages, read_rankings
from workbench.commands.terminal import add_encoding, write_json, write_lines
from workbench.core.progress import note
from workbench.core.text import read_lines


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="a WMT ranking CSV, pairwise or five-way")
    parser.add_argument("--json", action="store_true", help="print one JSON object, unrounded")
    parser.add_argument(
        "--languages", default="", metavar="SRC-TGT", help="the language pair, if the file has several"
    )
    parser.add_argument("--no-groups", action="store_true", help="read A+B as the name of one system")
    add_encoding(parser)


def run(args: argparse.Namespace) -> None:
    rankings = read_rankings(read_lines(args.file, args.encoding), args.file)
    languages = choose_languages(rankings, args.languages, args.file, "Choose one with --languages")
    results = summarize(Judgments.from_rows(rankings[languages]), not args.no_groups)
    if results.groups:
        note(f"Read {results.groups:,} of the names as groups of identical outputs. --no-groups keeps them.")
    if args.json:
        write_json({"kappa": results.between.kappa, **to_record(results)})
    else:
        write_lines(_report(results))


def _report(results: Results) -> Iterator[str]:
    yield f"judgments {results.judgments:,}, sentences {results.sentences:,}, judges {len(results.judges):,}"
    yield f"kappa between judges: {_kappa(results.between)}"
    yield f"kappa within judges:  {_kappa(results.within)}"
    yield ""
    yield "Sentences won, by majority verdict, with the sign test:"
    wins = [
        (
            *map(str, (row.first_better, row.second_better, row.equal, row.identical)),
            _p(row.split.p),
            *row[:2],
        )
        for row in results.wins
    ]
    yield from _aligned(
        [("first", "second", "equal", "identical", "p", "first system", "second system"), *wins], 5
    )
    if len(results.ranking) > 2:
        yield ""
        ranks = [
            (f"{row.expected_wins:.1f}%", f"{row.best_rank}-{row.worst_rank}", row.system)
            for row in results.ranking
        ]
        yield from _aligned([("expected wins", "ranks", "system"), *ranks], 2)


def _kappa(agreement: Agreement) -> str:
    if not agreement.n:
        return "undefined (no item was judged twice)"
    kappa = "undefined" if agreement.kappa is None else f"{agreement.kappa:.3f}"
    return (
        f"{kappa} (raw agreement {agreement.raw:.1f}%, chance {agreement.chance:.1f}%, n = {agreement.n:,})"
    )


def _p(p: float | None) -> str:
    return "-" if p is None else f"{p:.3g}"


def _aligned(rows: Sequence[Sequence[str]], numbers: int) -> Iterator[str]:
    """Columns, of which the first `numbers` are set to the right."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        cells = (f"{cell:{'>' if n < numbers else '<'}{widths[n]}}" for n, cell in enumerate(row))
        yield "  ".join(cells).rstrip()
