"""workbench study FILE.toml --out DIR"""

import argparse
from pathlib import Path

from workbench.commands.terminal import add_threads, write_lines
from workbench.core.progress import stage


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", type=Path, metavar="FILE.toml", help="the study's design, data and settings")
    text = "the folder for the report and the steps' results; give it again to resume"
    parser.add_argument("--out", required=True, type=Path, metavar="DIR", help=text)
    add_threads(parser)


def run(args: argparse.Namespace) -> None:
    from translation.engine.studies.file import read_study

    with stage("Reading the data", 0):
        plan, data = read_study(args.file)

    from translation.engine.studies.local import run_in_folder
    from translation.engine.studies.report import make_report
    from translation.studies.rendering import report_files

    with stage("Running the study", 0.98):
        results = run_in_folder(plan, data, args.out)
    with stage("Writing the report", 0.02):
        report = make_report(plan, data, results)
        for name, make in report_files(report, args.file.stem).items():
            (args.out / name).write_bytes(make())
    write_lines([str(args.out / "report.html")])
