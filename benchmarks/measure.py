"""Timing whole processes, and printing the table."""

import os
import shutil
import subprocess
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

WORKBENCH = (sys.executable, "-m", "workbench")
LAUNCHER = (sys.executable, "-I", "-S", Path(__file__).with_name("launcher.py"))
COLUMNS = ("Data", "Interface", "Work", "CPU s", "Wall s", "Peak MiB", "Result")


class Cost(NamedTuple):
    cpu: float | None  # of the process and its children
    wall: float
    peak: float | None  # MiB

    def beyond(self, shorter: "Cost", repeats: int) -> "Cost":
        """The cost of one repeat, given a run with `repeats` fewer."""
        assert self.cpu is not None and shorter.cpu is not None
        return Cost((self.cpu - shorter.cpu) / repeats, (self.wall - shorter.wall) / repeats, self.peak)


def total(costs: Iterable[Cost]) -> Cost:
    """Of processes that ran one after another."""
    cpu, wall, peak = zip(*costs, strict=True)
    return Cost(sum(cpu), sum(wall), max(peak))


def cpu_seconds(pid: int) -> float:
    """What a running process has used so far."""
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def emptied(folder: Path) -> Path:
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    return folder


def run(
    command: Sequence[object],
    output: Path,
    source: Path | None = None,
    folder: Path | None = None,
    **environment: str,
) -> Cost:
    """Run a command in `folder` with `source` as its input, and keep its output."""
    log, cost = (output.with_name(f"{output.name}.{suffix}") for suffix in ("log", "cost"))
    arguments = [str(part) for part in command]
    with Path(source or os.devnull).open("rb") as given, output.open("wb") as out, log.open("wb") as errors:
        launched = [*LAUNCHER, cost.absolute(), *arguments]
        ended = subprocess.run(
            launched, stdin=given, stdout=out, stderr=errors, cwd=folder, env=os.environ | environment
        )
    if ended.returncode:
        sys.exit(f"{' '.join(arguments)} failed:\n{log.read_text(errors='replace')[-2000:]}")
    return Cost(*map(float, cost.read_text().split()))


def median_run(command: Sequence[object], output: Path, source: Path) -> Cost:
    """The middle one of three runs, for times so short that their differences need it."""
    return sorted(run(command, output, source) for _ in range(3))[1]


def print_head() -> None:
    _print_row(COLUMNS)
    _print_row(["---"] * len(COLUMNS))


def report(data: object, interface: str, work: str, cost: Cost, result: str = "") -> None:
    cpu = "" if cost.cpu is None else f"{cost.cpu:.1f}"
    peak = "" if cost.peak is None else f"{cost.peak:,.0f}"
    _print_row([str(data), interface, work, cpu, f"{cost.wall:.{3 if cost.wall < 1 else 1}f}", peak, result])


def report_peer(data: object, work: str, cost: Cost, ours: Cost, result: str = "") -> None:
    """A peer's row, with its CPU time as a multiple of the workbench's for the same work."""
    assert cost.cpu is not None and ours.cpu is not None
    ratio = f"{cost.cpu / ours.cpu:.1f} times the workbench's CPU"
    report(data, "peer", work, cost, f"{ratio}; {result}" if result else ratio)


def _print_row(cells: Sequence[str]) -> None:
    print(f"| {' | '.join(cells)} |", flush=True)
