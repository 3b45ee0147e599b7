"""workbench score HYP REF..."""

import argparse
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from translation.engine.common_form import looks_tokenized
from translation.engine.metrics import significance
from translation.engine.metrics.scoring import Measurement, score_outputs
from translation.engine.metrics.settings import ScoreSettings
from translation.engine.metrics.table import METRICS
from translation.engine.misfits import MisfitCheck
from workbench.commands.terminal import add_encoding, add_settings, add_threads, write_json, write_lines
from workbench.core.errors import InputError
from workbench.core.progress import note
from workbench.core.text import display_name, read_lines, read_parallel, require_one_standard_input

Measured = Mapping[str, Measurement]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "hypothesis", metavar="HYP", help="translations, one on each line; - for standard input"
    )
    parser.add_argument("references", metavar="REF", nargs="+", help="reference translations")
    parser.add_argument(
        "--also", metavar="HYP", nargs="+", action="extend", default=[], help="further outputs to score"
    )
    add_settings(parser, ScoreSettings)
    parser.add_argument(
        "--metrics",
        nargs="+",
        choices=METRICS,
        default=list(METRICS),
        help="metrics to compute (default: all)",
    )
    parser.add_argument("--no-ter", action="store_true", help="leave TER out")
    parser.add_argument("--intervals", action="store_true", help="add 95%% bootstrap intervals")
    parser.add_argument("--baseline", metavar="FILE", help="test against this output by paired bootstrap")
    parser.add_argument("--json", action="store_true", help="print one JSON object, unrounded")
    add_encoding(parser)
    add_threads(parser)


def run(args: argparse.Namespace) -> None:
    listed = [args.hypothesis, *args.also]
    outputs = list(dict.fromkeys([*listed, args.baseline] if args.baseline else listed))
    require_one_standard_input([*outputs, *args.references])
    texts = [read_lines(path, args.encoding) for path in outputs]
    references = read_parallel(args.references, args.encoding)
    if not references[0]:
        raise InputError.at(args.references[0], None, "it has no lines", "Give one translation on each line")
    check = MisfitCheck(None, references)
    for path, lines in zip(map(display_name, outputs), texts, strict=True):
        check.require_length(path, lines, display_name(args.references[0]))
        for misfit in check(lines):
            note(f"{path}: {misfit}")
        if looks_tokenized(lines, False) and not looks_tokenized(references[0], True):
            note(f"{path}: It looks tokenised and the reference does not, which may lower its scores.")
    settings = ScoreSettings.pick(vars(args))
    resampled = args.intervals or bool(args.baseline)
    if resampled and len(texts[0]) < significance.MIN_SENTENCES:
        note(f"Under {significance.MIN_SENTENCES} lines, intervals are too narrow and no test is made.")

    names = [name for name in METRICS if name in args.metrics and not (args.no_ter and name == "ter")]
    measured = dict(zip(outputs, score_outputs(texts, references, settings, names), strict=True))
    reports = {path: _report(measured[path], measured.get(args.baseline), resampled) for path in listed}
    if args.json:
        others = [{"output": path, **reports[path]} for path in args.also]
        write_json(reports[args.hypothesis] | ({"output": args.hypothesis, "also": others} if others else {}))
    else:
        write_lines(_as_text(reports, names))


def _report(measured: Measured, baseline: Measured | None, intervals: bool) -> dict[str, Any]:
    report: dict[str, Any] = {name: own.score for name, own in measured.items()}
    report["signatures"] = {name: own.signature for name, own in measured.items()}
    if intervals:
        report["intervals"] = {name: own.interval for name, own in measured.items()}
    if baseline:
        report["baseline"] = {
            name: {
                "score": other.score,
                **significance.paired_bootstrap(measured[name].resampled, other.resampled)._asdict(),
            }
            for name, other in baseline.items()
        }
    return report


def _as_text(reports: Mapping[str, dict[str, Any]], names: Sequence[str]) -> Iterator[str]:
    """A line for each metric. With several outputs, each one's lines stand under its file's name."""
    for path, report in reports.items():
        if len(reports) > 1:
            yield path
        yield from ("  " * (len(reports) > 1) + _describe(name, report) for name in names)


def _describe(name: str, report: dict[str, Any]) -> str:
    label, digits = METRICS[name].label, METRICS[name].digits
    parts = [f"{label:<4} {report[name]:7.{digits}f}"]
    if "intervals" in report:
        low, high = report["intervals"][name]
        parts.append(f"[{low:.{digits}f}, {high:.{digits}f}]")
    if test := report.get("baseline", {}).get(name):
        verdict = "too few lines to test"
        if test["p"] is not None:
            verdict = f"{significance.p_text(test['p'])}, {'' if test['significant'] else 'not '}significant"
        parts.append(f"{test['difference']:+.{digits}f} from the baseline, {verdict}")
    return "  ".join([*parts, report["signatures"][name]])
