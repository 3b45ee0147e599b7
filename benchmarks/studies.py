"""Both studies on the start of a workload's text, by command and by API."""

import json
from argparse import Namespace
from dataclasses import replace
from typing import Any

from benchmarks.measure import WORKBENCH, emptied, report, run
from benchmarks.project import Project
from benchmarks.server import serving
from benchmarks.workloads import Workload, write_lines
from workbench.core.text import read_lines

SIZES = {"train": 1000, "mert": 100, "dev": 100, "test": 100}
DESIGNS: dict[str, dict[str, Any]] = {
    "system-comparison": {"seeds": 1},
    "alignment-tuning": {"seeds": 1, "evaluations": 2},
}


def short_studies(whole: Workload, arguments: Namespace) -> None:
    data = replace(whole, folder=emptied(whole / "studies"))
    for part, size in SIZES.items():
        for original, short in zip(whole.text(part), data.text(part), strict=True):
            write_lines(short, read_lines(original)[:size])
    with serving(data / "server") as server:
        project = Project(server, data)
        sets = {part: project.upload(part) for part in SIZES}
        for design, settings in DESIGNS.items():
            work = f"{design} study of {SIZES['train']:,} pairs"
            _by_command(data, work, {"design": design, **settings})
            study = project.make("studies", work, design=design, **sets, **settings)
            project.visit("page", f"studies/{study}/")
            project.visit("API", f"studies/{study}/report/")
            project.download(f"studies/{study}/files/report.html/", "download its report")


def _by_command(data: Workload, work: str, settings: dict[str, Any]) -> None:
    files = {part: [file.name for file in data.text(part)] for part in SIZES}
    values = {"languages": data.languages, **files, **settings}
    file = write_lines(data / "study.toml", [f"{key} = {json.dumps(value)}" for key, value in values.items()])
    report(
        data,
        "command",
        work,
        run([*WORKBENCH, "study", file, "--out", data / settings["design"]], data / "out"),
    )
