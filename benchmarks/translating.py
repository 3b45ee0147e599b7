"""Systems, tuning to BLEU and metrics, as whole commands."""

import json
import shutil
from argparse import Namespace
from pathlib import Path
from statistics import mean

from benchmarks.measure import WORKBENCH, report, run
from benchmarks.workloads import Workload, write_lines
from translation.engine.settings import SYSTEMS
from workbench.core.text import read_lines


def own_links(data: Workload) -> Path:
    links = data / "own.links"
    if not links.exists():
        run([*WORKBENCH, "align", *data.text("train")], links)
    return links


def _train(data: Workload, work: str, system: str, *options: object) -> Path:
    links, folder = own_links(data), data / system
    shutil.rmtree(folder, ignore_errors=True)
    command = [*WORKBENCH, "train", *data.text("train"), links, "--system", system, "--out", folder]
    cost = run([*command, "--languages", *data.languages, *options], data / "train.out")
    if work:
        report(data, "command", work, cost)
    return folder


def bleu(data: Workload, output: Path, reference: Path) -> float:
    options = ["--tokenize", "none", "--metrics", "bleu", "--json"]
    run([*WORKBENCH, "score", output, reference, *options], data / "bleu.json")
    return float(json.loads((data / "bleu.json").read_text())["bleu"])


def systems(data: Workload, arguments: Namespace) -> None:
    """Test BLEU with the joint aligner's links, for each seed."""
    for system in arguments.systems or SYSTEMS:
        scores = []
        for seed in range(1, arguments.seeds + 1):
            work = f"train and tune {system}" if seed == 1 else ""
            folder = _train(data, work, system, "--mert", *data.text("mert"), "--seed", seed)
            cost = run([*WORKBENCH, "translate", folder], data / "test.out", data.text("test")[0])
            scores.append(bleu(data, data / "test.out", data.text("test")[1]))
        spread = f" ({min(scores):.2f} to {max(scores):.2f})" if len(scores) > 1 else ""
        report(data, "command", f"translate test, {system}", cost, f"BLEU {mean(scores):.2f}{spread}")


def opening(data: Workload, arguments: Namespace) -> None:
    folder = _train(data, "", "pb-msd")
    line = write_lines(data / "line", read_lines(data.text("test")[0])[:1])
    report(
        data,
        "command",
        "open pb-msd, translate a line",
        run([*WORKBENCH, "translate", folder], data / "out", line),
    )
    report(data, "command", "--help", run([*WORKBENCH, "--help"], data / "out"))
    lines = (read_lines(data.text("dev")[1]) * 5)[:2001]
    files = [write_lines(data / f"scored.{shift}", lines[shift:][:2000]) for shift in (0, 1)]
    command = [*WORKBENCH, "score", *files, "--metrics", "bleu", "chrf", "nist", "wer", "per"]
    report(data, "command", "score 2,000 lines, without TER", run(command, data / "out"))


def bleu_loop(data: Workload, arguments: Namespace) -> None:
    """An evaluation's cost is that of a run of three, less that of a run of one, halved."""
    command = [*WORKBENCH, "tune", *data.text("train"), "--choose", "best"]  # which scores nothing again
    command += ["--mert", *data.text("mert"), "--dev", *data.text("dev")]
    for objective in ("pb", "nb"):
        one, three = (
            run([*command, "--objective", objective, "--evaluations", n], data / "out") for n in (1, 3)
        )
        report(data, "command", f"tune to {objective}: preparation and one evaluation", one)
        report(data, "command", f"tune to {objective}: each further evaluation", three.beyond(one, 2))


def first_use(data: Workload, arguments: Namespace) -> None:
    """With an empty kernel cache."""
    shutil.rmtree(cache := data / "kernels", ignore_errors=True)
    shutil.rmtree(folder := data / "first", ignore_errors=True)
    steps = {
        "align": ["align", *data.text("train")],
        "train": [
            "train",
            *data.text("train"),
            data / "first.align",
            "--mert",
            *data.text("mert"),
            "--out",
            folder,
        ],
    }
    for name, step in steps.items():
        cost = run([*WORKBENCH, *step], data / f"first.{name}", NUMBA_CACHE_DIR=str(cache))
        report(data, "command", f"first {name}, compiling included", cost)
