"""Each step whose cost depends on the training text, to compare between sizes of it."""

import shutil
from argparse import Namespace

from benchmarks.measure import WORKBENCH, report, run
from benchmarks.workloads import Workload

METHODS = ("joint", "discriminative", "ibm4")
SYSTEMS = ("pb-msd", "pbf-msd", "nb-graph", "nb-smr")


def scale(data: Workload, arguments: Namespace) -> None:
    """With `--systems`, only `joint` and those systems."""
    for method in METHODS[:1] if arguments.systems else METHODS:
        cost = run([*WORKBENCH, "align", *data.text("train"), "--method", method], data / f"scale.{method}")
        report(data, "command", f"scale: align, {method}", cost)
    for system in arguments.systems or SYSTEMS:
        shutil.rmtree(folder := data / "scale-system", ignore_errors=True)
        options = ["--system", system, "--languages", *data.languages, "--out", folder]
        cost = run([*WORKBENCH, "train", *data.text("train"), data / "scale.joint", *options], data / "out")
        report(data, "command", f"scale: train {system}", cost)
        cost = run([*WORKBENCH, "translate", folder], data / "out", data.text("test")[0])
        report(data, "command", f"scale: translate test, {system}", cost)
