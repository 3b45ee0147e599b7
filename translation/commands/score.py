"""workbench score HYP REF..."""

import argparse
from typing import Any

from translation.engine.metrics.settings import LABELS, ScoreSettings
from workbench.commands.terminal import add_encoding, add_settings, write_json, write_lines
from workbench.core.errors import InputError
from workbench.core.text import read_parallel


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("hypothesis", metavar="HYP", help="translations, one on each line")
    parser.add_argument("references", metavar="REF", nargs="+", help="reference translations")
    add_settings(parser, ScoreSettings)
    parser.add_argument(
        "--metrics",
        nargs="+",
        choices=LABELS,
        default=list(LABELS),
        help="metrics to compute (default: all)",
    )
    parser.add_argument("--no-ter", action="store_true", help="leave TER out")
    parser.add_argument("--intervals", action="store_true", help="add 95%% bootstrap intervals")
    parser.add_argument("--baseline", metavar="FILE", help="test against this output by paired bootstrap")
    parser.add_argument("--json", action="store_true", help="print one JSON object, unrounded")
    add_encoding(parser)


def run(args: argparse.Namespace) -> None:
    from translation.engine.metrics import bootstrap
    from translation.engine.metrics.scoring import Scorer

    outputs = [args.hypothesis, args.baseline] if args.baseline else [args.hypothesis]
    files = read_parallel([*outputs, *args.references], args.encoding)
    if not files[0]:
        raise InputError.at(args.hypothesis, None, "it has no lines", "Give one translation on each line")
    names = [name for name in LABELS if name in args.metrics and not (args.no_ter and name == "ter")]
    scorer = Scorer(files[len(outputs) :], ScoreSettings.pick(vars(args)))
    measured = scorer.measure(files[0], names)
    report: dict[str, Any] = {name: measured[name].score for name in names}
    report["signatures"] = {name: measured[name].signature for name in names}
    if args.intervals or args.baseline:
        samples = {name: bootstrap.resample(own.statistics, own.formula) for name, own in measured.items()}
        report["intervals"] = {name: bootstrap.interval(samples[name]) for name in names}
    if args.baseline:
        report["baseline"] = {}
        for name, other in scorer.measure(files[1], names).items():
            rival = bootstrap.resample(other.statistics, other.formula)
            test = bootstrap.compare(report[name], samples[name], other.score, rival)
            report["baseline"][name] = {"score": other.score, **test._asdict()}
    if args.json:
        write_json(report)
    else:
        write_lines(_describe(name, report) for name in names)


def _describe(name: str, report: dict[str, Any]) -> str:
    digits = 4 if name == "nist" else 2
    parts = [f"{LABELS[name]:<4} {report[name]:7.{digits}f}"]
    if "intervals" in report:
        low, high = report["intervals"][name]
        parts.append(f"[{low:.{digits}f}, {high:.{digits}f}]")
    if test := report.get("baseline", {}).get(name):
        verdict = "significant" if test["significant"] else "not significant"
        parts.append(f"{test['difference']:+.{digits}f} from the baseline, p = {test['p']:.3f}, {verdict}")
    return "  ".join([*parts, report["signatures"][name]])
