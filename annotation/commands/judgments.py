"""`workbench judgments`: what a file of human evaluation says about the systems."""

import argparse
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from annotation.engine.human_scores import ScoreReport, score_report, score_rows, uses_scale
from annotation.engine.judgments import Judgments
from annotation.engine.ranking import PairwiseResults, clusters, summarize
from annotation.engine.ratings.reading import format_of, read_ratings
from annotation.engine.records import to_record
from annotation.engine.schemes import BUILT_IN, Scheme
from annotation.engine.statistics import Agreement
from annotation.engine.tagging import error_table
from annotation.engine.wmt import choose_languages, is_ranking_file, read_rankings
from workbench.commands.terminal import add_encoding, write_json, write_lines
from workbench.core.errors import InputError
from workbench.core.formats.zipping import files_in
from workbench.core.progress import note
from workbench.core.text import decode_lines, display_name, read_lines

FILE_KINDS = "a WMT ranking CSV, MQM TSV, Appraise's ESA CSV or mt-metrics-eval's ratings"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "files",
        nargs="+",
        metavar="FILE",
        help=f"{FILE_KINDS}; the last may be several files, or a zip",
    )
    parser.add_argument("--json", action="store_true", help="print one JSON object, unrounded")
    parser.add_argument(
        "--languages", default="", metavar="SRC-TGT", help="the language pair, if the file has several"
    )
    parser.add_argument("--no-groups", action="store_true", help="in rankings, read A+B as one system's name")
    parser.add_argument(
        "--scheme",
        metavar="NAME|FILE",
        help=f"the weights and scale: {', '.join(BUILT_IN)} or a JSON file (default: the format's usual one)",
    )
    parser.add_argument("--normalize", action="store_true", help="turn each judge's scores into z-scores")
    parser.add_argument(
        "--documents", metavar="FILE", help="`domain<TAB>document` for each line, which adds means by domain"
    )
    add_encoding(parser)


def run(args: argparse.Namespace) -> None:
    files = {name: lines for path in args.files for name, lines in _read(path, args.encoding).items()}
    if format := format_of(next(iter(files.values()))):
        _run_on_ratings(files, format, args)
    elif is_ranking_file(next(iter(files.values()))):
        _run_on_rankings(files, args)
    else:
        raise InputError.at(
            next(iter(files)), None, "no header or row shows its format", f"Give {FILE_KINDS}"
        )


def _read(path: str, encoding: str) -> dict[str, list[str]]:
    """A file's lines, or those of each file in a zip, by name."""
    if not path.lower().endswith(".zip"):
        return {display_name(path): read_lines(path, encoding)}
    members = files_in(Path(path).read_bytes(), path)
    return {name: decode_lines(data, name, encoding) for name, data in members.items()}


def _run_on_ratings(files: Mapping[str, Sequence[str]], format: str, args: argparse.Namespace) -> None:
    ratings = read_ratings(files, format, _scheme(args.scheme), args.languages)
    domains = ratings.domains()
    if args.documents:
        domains = _domains(args.documents, args.encoding, last_line=max(domains))
    readings = ratings.readings()
    on_scale = uses_scale(ratings.scheme, readings)
    report = score_report(score_rows(readings, ratings.scheme), on_scale, domains, args.normalize)
    if args.json:
        figures = to_record(report)
        errors = to_record(error_table(readings, ratings.scheme, ratings.systems))
        write_json(
            {"scores": figures.pop("standings"), **figures, "scheme": ratings.scheme.name, "errors": errors}
        )
    else:
        write_lines(_score_lines(report, ratings.scheme))


def _scheme(name: str | None) -> Scheme | None:
    if name is None or name in BUILT_IN:
        return BUILT_IN.get(name or "")
    return Scheme.from_json("\n".join(read_lines(name)), name)


def _domains(path: str, encoding: str, last_line: int) -> dict[int, str]:
    lines = read_lines(path, encoding)
    if len(lines) < last_line:
        cause = f"it has {len(lines):,} lines, but line {last_line:,} was judged"
        raise InputError.at(path, None, cause, "Give the documents of the test set that was judged")
    return {number: line.rpartition("\t")[0].strip() for number, line in enumerate(lines, 1)}


def _score_lines(report: ScoreReport, scheme: Scheme) -> Iterator[str]:
    scores = sum(judge.scores for judge in report.judges)
    yield f"{scheme.name}: ratings {scores:,}, judges {len(report.judges):,}"
    if (agreement := report.agreement).alpha is not None:
        yield f"alpha between judges: {agreement.alpha:.3f} (on {agreement.outputs:,} outputs)"
    yield ""
    measure = "z-score" if report.normalized else "score"
    yield f"Mean {measure}, {'higher' if report.higher_is_better else 'lower'} is better:"
    rows = [
        (
            f"{row.score:.3f}",
            "-" if row.low is None else f"{row.low:.3f} to {row.high:.3f}",
            "{}-{}".format(*row.rank),
            str(row.cluster),
            f"{row.segments:,}",
            row.system,
        )
        for row in report.standings
    ]
    yield from _aligned([(measure, "95% interval", "ranks", "cluster", "segments", "system"), *rows], 5)


def _run_on_rankings(files: Mapping[str, Sequence[str]], args: argparse.Namespace) -> None:
    (name, lines), *others = files.items()
    if others:
        raise InputError("Pairwise rankings come as one file. Join the files, or give each in turn.")
    rankings = read_rankings(lines, name)
    if args.scheme or args.normalize or args.documents:
        raise InputError(
            "Pairwise rankings have no scores, so leave out --scheme, --normalize and --documents."
        )
    languages = choose_languages(rankings, args.languages, name, "Choose one with --languages")
    results = summarize(Judgments.from_rows(rankings[languages]), not args.no_groups)
    if results.groups:
        note(f"Read {results.groups:,} of the names as groups of identical outputs. --no-groups keeps them.")
    if args.json:
        scores = [
            {
                "system": row.system,
                "score": row.expected_wins,
                "rank": [row.best_rank, row.worst_rank],
                "cluster": cluster,
            }
            for row, cluster in zip(results.ranking, clusters(results.ranking), strict=True)
        ]
        write_json({"kappa": results.between.kappa, **to_record(results), "scores": scores})
    else:
        write_lines(_ranking_lines(results))


def _ranking_lines(results: PairwiseResults) -> Iterator[str]:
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
