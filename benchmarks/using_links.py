"""The pair score's finds among swapped pairs, and the time of the commands that use links.

    python -m benchmarks.using_links DATA [WORKLOAD...]

5% of the targets are replaced by the next line's, or exchanged with it, and `joint` aligns the spoiled text.
"""

import random
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks.measure import WORKBENCH, print_head, report, run
from benchmarks.workloads import lay_out, write_lines
from workbench.core.text import read_lines, split_tokens

SHARE = 0.05
SEED = 7
ENTITY_STARTS = 0.07  # of the tokens, about as in CoNLL-2003


def spoiled(lines: Sequence[str], exchange: bool) -> list[str]:
    result, draw, count = list(lines), random.Random(SEED), int(len(lines) * SHARE)
    if not exchange:
        for row in draw.sample(range(len(lines) - 1), count):
            result[row] = lines[row + 1]
        return result
    for row in draw.sample(range(0, len(lines) - 1, 2), count // 2):
        result[row], result[row + 1] = lines[row + 1], lines[row]
    return result


def made_up_bio(lines: Sequence[str]) -> Iterator[str]:
    draw = random.Random(SEED)
    for line in lines:
        labels = ["O"]
        for _ in split_tokens(line):
            continues = labels[-1] != "O" and draw.random() < 0.4
            labels.append("I-ORG" if continues else "B-ORG" if draw.random() < ENTITY_STARTS else "O")
        yield " ".join(labels[1:])


def made_up_conllu(lines: Sequence[str]) -> Iterator[str]:
    for line in filter(None, lines):
        for number, word in enumerate(split_tokens(line), 1):
            yield f"{number}\t{word.title()}\t{word}\tNOUN\t_\tNumber=Sing\t{number // 2}\tdep\t_\t_"
        yield ""


def measure(name: str, source: Path, target: Path, folder: Path) -> None:
    sources, targets, links, output = read_lines(source), read_lines(target), folder / "links", folder / "out"
    for fault, exchange in (("replaced", False), ("exchanged", True)):
        changed = spoiled(targets, exchange)
        files = [source, write_lines(folder / "spoiled", changed), links]
        run([*WORKBENCH, "align", *files[:2]], links)
        cost = run([*WORKBENCH, "score_pairs", *files], output)
        swapped = np.flatnonzero([old != new for old, new in zip(targets, changed, strict=True)])
        worst = np.argsort(np.loadtxt(output), kind="stable")[: int(len(targets) * SHARE)]
        found = f"the worst 5% hold {np.isin(swapped, worst).mean():.1%} of the {fault} targets"
        report(name, "command", "score_pairs", cost, found)
    report(name, "command", "lexicon", run([*WORKBENCH, "lexicon", *files], output))
    for form, lines in (("BIO", made_up_bio(sources)), ("CoNLL-U", made_up_conllu(sources))):
        command = [
            *WORKBENCH,
            "project_labels",
            *files,
            "--labels",
            write_lines(folder / "labels", list(lines)),
        ]
        report(name, "command", f"project_labels, {form}", run(command, output))


def main(data: Path, names: Sequence[str]) -> None:
    print_head()
    with TemporaryDirectory() as scratch:
        for name in names:
            source, target = lay_out(name, data, Path(scratch)).text("train")
            measure(name, source, target, Path(scratch))


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:] or ["europarl"])
