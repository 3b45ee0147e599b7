"""The neural aligner as a whole command, beside awesome-align's encoder."""

from argparse import Namespace
from pathlib import Path

from alignment.engine.neural.cache import obtain
from alignment.engine.neural.catalogue import PUBLISHED
from benchmarks.measure import WORKBENCH, Cost, report, run
from benchmarks.neural_accuracy import PEERS
from benchmarks.workloads import Workload, write_lines
from workbench.core.text import read_lines

PAIRS = 3000  # the cost grows in step with the pairs, so a sample serves
PEER_PAIRS = 320


def neural(data: Workload, peers: Namespace) -> None:
    peer_rate = _awesome_align(data, peers.torch) if peers.torch else None
    for encoder in PUBLISHED:
        obtain(encoder.name)
        command = [*WORKBENCH, "align", "--method", "neural", "--encoder", encoder.name]
        one, _ = _first_pairs(data, 1)
        run([*command, *one], data / "neural.links")  # compiles
        report(
            data,
            "command",
            f"align: {encoder.short_name}, one pair",
            run([*command, *one], data / "neural.links"),
        )
        files, pairs = _first_pairs(data, PAIRS)
        cost = run([*command, *files], data / "neural.links")
        assert cost.cpu
        result = f"{pairs / cost.cpu:.0f} pairs per CPU second"
        if peer_rate:
            result += f", {pairs / cost.cpu / peer_rate:.1f} times awesome-align's encoder"
        report(data, "command", f"align: {encoder.short_name}, {pairs:,} pairs", cost, result)


def _awesome_align(data: Workload, python: Path) -> float:
    """Its pairs per CPU second. Starting Python and loading the model are not counted against it."""
    files, pairs = _first_pairs(data, PEER_PAIRS)
    whole = run([python, PEERS, "awesome-align", *files], data / "peer.seconds")
    seconds = float((data / "peer.seconds").read_text())
    cost, result = Cost(seconds, whole.wall, whole.peak), f"{pairs / seconds:.1f} pairs per CPU second"
    report(data, "peer", f"awesome-align's encoder, {pairs} pairs", cost, result)
    return pairs / seconds


def _first_pairs(data: Workload, count: int) -> tuple[list[Path], int]:
    sides = [read_lines(file)[:count] for file in data.text("train")]
    return list(map(write_lines, data.text(f"first-{count}"), sides)), len(sides[0])
