"""The aligners as whole commands, beside their peers."""

import json
import shutil
import subprocess
import time
from argparse import Namespace
from pathlib import Path
from statistics import median

from alignment.engine.heuristics import HEURISTICS
from benchmarks.measure import WORKBENCH, Cost, report, report_peer, run
from benchmarks.peers import aligners
from benchmarks.workloads import Workload, write_lines
from workbench.core.text import read_lines

RARE_LETTERS = "bcgkmpvxyzqjw"


def aer(data: Workload, links: Path) -> float:
    """On gold-test, whose sentences end the aligned text."""
    gold = data / "gold-test.links"
    tail = write_lines(data / "tail.links", read_lines(links)[-len(read_lines(gold)) :])
    run(
        [*WORKBENCH, "score_links", tail, gold, "--text", *data.text("gold-test"), "--json"],
        data / "aer.json",
    )
    return float(json.loads((data / "aer.json").read_text())["aer"])


def align(data: Workload, work: str, *options: object) -> tuple[Path, Cost]:
    links = data / f"{work.replace(' ', '-')}.links"
    cost = run([*WORKBENCH, "align", *data.text("all"), *options], links)
    report(data, "command", f"align: {work}", cost, f"AER {aer(data, links):.1f}" if data.has_gold else "")
    return links, cost


def joint(data: Workload, peers: Namespace) -> None:
    _, ours = align(data, "joint")
    if peers.eflomal:
        _compare(data, "eflomal", aligners.eflomal(peers.eflomal, data), ours)
    if peers.fast_align:
        _compare(data, "fast_align -d -o -v", aligners.fast_align(peers.fast_align, data), ours)
    if data.has_gold:
        align(data, "joint with gold-dev", "--gold", *data.gold("gold-dev"))


def _compare(data: Workload, name: str, found: aligners.Directions, ours: Cost) -> None:
    report_peer(data, name, found.cost, ours, _symmetrised(data, found.forward, found.reverse))


def _symmetrised(data: Workload, forward: Path, reverse: Path) -> str:
    """The best AER of any heuristic."""
    if not data.has_gold:
        return ""
    scores = {}
    for heuristic in HEURISTICS:
        run([*WORKBENCH, "symmetrize", forward, reverse, "--heuristic", heuristic], data / "peer.links")
        scores[heuristic] = aer(data, data / "peer.links")
    best = min(scores, key=scores.__getitem__)
    return f"AER {scores[best]:.1f}, {best}"


def pipe(data: Workload, peers: Namespace) -> None:
    """A saved model on standard input: all the text at once, and then a line at a time."""
    shutil.rmtree(model := data / "joint-model", ignore_errors=True)
    run([*WORKBENCH, "align", *data.text("all"), "--save-model", model], data / "out")
    lines = [" ||| ".join(pair) for pair in zip(*map(read_lines, data.text("all")), strict=True)]
    command = [*WORKBENCH, "align", "-", "--model", str(model)]
    cost = run(command, data / "out", write_lines(data / "pairs", lines))
    report(data, "command", "align: stream through a saved model", cost)
    waits = []
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, encoding="utf-8"
    ) as process:
        assert process.stdin and process.stdout
        for line in lines[:200]:
            began = time.perf_counter()
            print(line, file=process.stdin, flush=True)
            process.stdout.readline()
            waits.append(time.perf_counter() - began)
    result = f"{1000 * median(waits):.1f} ms for the median line"
    report(data, "command", "align: 200 lines, one at a time", Cost(None, sum(waits), None), result)


def large(data: Workload, peers: Namespace) -> None:
    """25 times the training text. The copies exchange some rarer letters, so that the vocabulary grows."""
    files = [data / f"large.{language}" for language in data.languages]
    for path, train, everything in zip(files, data.text("train"), data.text("all"), strict=True):
        text = train.read_text(encoding="utf-8")
        with path.open("w", encoding="utf-8") as file:
            for copy in range(1, 25):
                shift = copy % 12 + 1
                letters = RARE_LETTERS[shift:] + RARE_LETTERS[:shift]
                file.write(
                    text.translate(str.maketrans(RARE_LETTERS, letters[::-1] if copy > 12 else letters))
                )
            file.write(everything.read_text(encoding="utf-8"))
    cost = run([*WORKBENCH, "align", *files], links := data / "large.links")
    report(data, "command", "align: 25 copies", cost, f"AER {aer(data, links):.1f}" if data.has_gold else "")


def threads(data: Workload, peers: Namespace) -> None:
    one, two = (align(data, f"joint on {count} threads", "--threads", count)[0] for count in (1, 2))
    assert one.read_bytes() == two.read_bytes(), "the links depend on the number of threads"


def ibm4(data: Workload, peers: Namespace) -> None:
    _, ours = align(data, "ibm4", "--method", "ibm4")
    if peers.mgiza:
        _compare(data, "mgiza with mkcls", aligners.mgiza(peers.mgiza, data), ours)


def discriminative(data: Workload, peers: Namespace) -> None:
    align(data, "discriminative untuned", "--method", "discriminative")
    if data.has_gold:
        command = [
            *WORKBENCH,
            "tune",
            *data.text("all"),
            "--objective",
            "f",
            "--gold",
            *data.gold("gold-dev"),
        ]
        report(data, "command", "tune to F, 80 evaluations", run(command, data / "f.json"))
        align(data, "discriminative tuned to F", "--weights", data / "f.json")
