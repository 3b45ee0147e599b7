"""The parts of a pb-msd system, each beside the part of Moses that does the same work."""

import json
import sys
from argparse import Namespace
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from statistics import mean

from benchmarks.measure import WORKBENCH, Cost, emptied, median_run, report, report_peer, run, total
from benchmarks.peers.moses import Scored, decode, escaped, kenlm, shared_moses
from benchmarks.translating import bleu, own_links
from benchmarks.workloads import Workload, write_lines
from workbench.core.text import read_lines

LIBRARY = (sys.executable, "-m", "benchmarks.library")
LOOP_POPS = 400
POPS_OF_BEAM = {50: 100, 200: 400, 1000: None}  # the cube pruning that each beam is compared with
EXPORT_SENTENCES = 200
EXPORT_BEAM = 2000  # wide for all three decoders, so that search errors seldom part them
SAME_SCORE = 0.002  # the decoders print three decimals, from sums in single precision


@cache
def _links(data: Workload) -> Path:
    """The links that both sides train on: eflomal's, where the corpus comes with them."""
    given = data.origin / "train.eflomal.links.gz"
    if not given.exists():
        return own_links(data)
    return write_lines(data / "given.links", read_lines(given)[: len(read_lines(data.text("train")[0]))])


def _train(data: Workload, name: str, *options: object) -> tuple[Path, Cost]:
    folder = emptied(data / name) / "system"
    command = [*WORKBENCH, "train", *data.text("train"), _links(data), "--out", folder, *options]
    return folder, run(command, data / "out")


def _translations(n_best: Path) -> list[Scored]:
    fields = (line.split(" ||| ") for line in read_lines(n_best))
    return [Scored(text, float(score)) for _, text, _, score in fields]


def _mean_score(translations: Sequence[Scored]) -> str:
    return f"mean model score {mean(found.score for found in translations):.3f}"


def language_model(data: Workload, peers: Namespace) -> None:
    """Both sides start from the text. lmplz ends with ARPA text, which a decoder has yet to index."""
    command = [*LIBRARY, "language-model", data.text("train")[1], emptied(data / "lm") / "model"]
    ours = run(command, data / "lm.json")
    alone = json.loads((data / "lm.json").read_text())["cpu"]
    report(data, "Python", "4-gram: estimate, index, save", ours, f"{alone:.1f} CPU s without starting")
    if peers.lmplz:
        estimating, indexing = kenlm(peers.lmplz, data, data / "lm" / "lm.binary")
        report_peer(data, "lmplz: estimate, write ARPA", estimating, ours)
        report_peer(
            data, "lmplz and build_binary: estimate, index, save", total([estimating, indexing]), ours
        )


def tables(data: Workload, peers: Namespace) -> None:
    _, ours = _train(data, "untuned")
    report(data, "command", "train and save pb-msd with its 4-gram, untuned", ours)
    if peers.moses:
        cost = shared_moses(peers.moses, data, _links(data)).training
        report_peer(data, "Moses: lexical, phrase and reordering tables", cost, ours)


def search(data: Workload, peers: Namespace) -> None:
    """Decoding on one thread, with the weights that Moses tuned. Loading is left out on both sides.

    Moses2 scores and prunes its options as it loads them, whereas the workbench's time includes that.
    """
    weights, source = data.origin / "moses-weights.ini", data.text("test")[0]
    if not weights.exists():
        return
    system, _ = _train(data, "as-moses", "--weights", weights)
    command = [*WORKBENCH, "translate", system, "--n-best", 1, "--threads", 1]
    opening = median_run(command, data / "best", write_lines(data / "word", ["."]))
    if peers.moses2:
        model, _ = shared_moses(peers.moses, data, _links(data)).filtered("test", weights)
    for beam, pops in POPS_OF_BEAM.items():
        ours = median_run([*command, "--beam", beam], data / "best", source).beyond(opening, 1)
        report(data, "command", f"decode test, beam {beam}", ours, _mean_score(_translations(data / "best")))
        if peers.moses2 and pops:
            found, cost = decode(peers.moses2, model, pops, read_lines(escaped(data, "test")[0]))
            report_peer(data, f"Moses2, cube pruning {pops}", cost, ours, _mean_score(found))


def moses_loop(data: Workload, peers: Namespace) -> None:
    """Tables, MERT and decoding `dev`, without aligning. Only the workbench's time includes its 4-gram."""
    files = [*data.text("train"), _links(data), *data.text("mert"), *data.text("dev")]
    ours = run([*LIBRARY, "evaluation", *files], data / "loop.json")
    found = json.loads((data / "loop.json").read_text())
    result = (
        f"dev BLEU {found['bleu']:.2f}; {found['cpu']:.1f} CPU s without starting, reading and the 4-gram"
    )
    report(data, "Python", "Moses's own loop, as pb-msd", ours, result)
    if peers.moses:
        costs = shared_moses(peers.moses, data, _links(data)).loop(LOOP_POPS, data / "dev.moses")
        steps = ", ".join(f"{name} {cost.cpu:.0f} s" for name, cost in costs.items())
        result = f"dev BLEU {bleu(data, data / 'dev.moses', escaped(data, 'dev')[1]):.2f}; {steps}"
        report_peer(data, f"Moses's loop, cube pruning {LOOP_POPS}", total(costs.values()), ours, result)


def export(data: Workload, peers: Namespace) -> None:
    """Whether Moses's decoders load a tuned system's export as it is, and translate as the workbench does."""
    system, _ = _train(data, "exported", "--mert", *data.text("mert"))
    model = system.with_name("moses")
    cost = run([*WORKBENCH, "export", system, "--moses", model], data / "out")
    report(data, "command", "export pb-msd to Moses", cost)
    source = write_lines(data / "sample", read_lines(data.text("test")[0])[:EXPORT_SENTENCES])
    cost = run([*WORKBENCH, "translate", system, "--n-best", 1, "--beam", EXPORT_BEAM], data / "best", source)
    ours = _translations(data / "best")
    report(data, "command", f"translate {len(ours)} lines, beam {EXPORT_BEAM}", cost, _mean_score(ours))
    lines = read_lines(escaped(data, "test")[0])[:EXPORT_SENTENCES]
    for name, program in {
        "Moses": peers.moses and peers.moses / "bin" / "moses",
        "Moses2": peers.moses2,
    }.items():
        if program:
            theirs, cost = decode(program, model, EXPORT_BEAM, lines)
            work = f"{name} on the export, cube pruning {EXPORT_BEAM}"
            report(data, "peer", work, cost, f"{_mean_score(theirs)}; {_agreement(ours, theirs)}")


def _agreement(ours: Sequence[Scored], theirs: Sequence[Scored]) -> str:
    pairs = list(zip(ours, theirs, strict=True))
    identical = mean(own.text == other.text for own, other in pairs)
    higher = sum(other.score > own.score + SAME_SCORE for own, other in pairs)
    lower = sum(other.score < own.score - SAME_SCORE for own, other in pairs)
    return f"{identical:.1%} identical translations; {higher} scored higher and {lower} lower"
