"""Other aligners, run on a workload's `all` text in both directions."""

from pathlib import Path
from typing import NamedTuple

from benchmarks.measure import Cost, emptied, run, total
from benchmarks.workloads import Workload, write_lines
from workbench.core.text import read_lines

# What Moses's train-model.perl gives mgiza. The HMM keeps mgiza's own five iterations.
GIZA_SCHEDULE = {"m1": 5, "m2": 0, "m3": 3, "m4": 3, "p0": 0.999, "nsmooth": 4, "model4smoothfactor": 0.4}
GIZA_OUTPUT = {"nodumps": 1, "onlyaldumps": 1, "model1dumpfrequency": 1}


class Directions(NamedTuple):
    cost: Cost
    forward: Path
    reverse: Path


def eflomal(program: Path, data: Workload) -> Directions:
    forward, reverse = data / "eflomal.forward", data / "eflomal.reverse"
    source, target = data.text("all")
    command = [program, "--overwrite", "-s", source, "-t", target, "-f", forward, "-r", reverse]
    return Directions(run(command, data / "eflomal.out"), forward, reverse)


def fast_align(program: Path, data: Workload) -> Directions:
    """With the options that its authors recommend."""
    pairs = zip(*map(read_lines, data.text("all")), strict=True)
    text = write_lines(data / "fast_align.text", [" ||| ".join(pair) for pair in pairs])
    forward, reverse = data / "fast_align.forward", data / "fast_align.reverse"
    command = [program, "-i", text, "-d", "-o", "-v"]
    return Directions(total([run(command, forward), run([*command, "-r"], reverse)]), forward, reverse)


def mgiza(programs: Path, data: Workload) -> Directions:
    """With mkcls, as Moses runs them, on one thread."""
    folder = emptied(data / "mgiza")
    log, texts = folder / "out", data.text("all")
    vocabularies = [folder / f"{language}.vcb" for language in data.languages]
    numbered = [folder / "forward.snt", folder / "reverse.snt"]
    outputs = ["-vcb1", vocabularies[0], "-vcb2", vocabularies[1], "-snt1", numbered[0], "-snt2", numbered[1]]
    costs = [run([programs / "plain2snt", *texts, *outputs], log)]
    for text, vocabulary in zip(texts, vocabularies, strict=True):
        costs.append(
            run([programs / "mkcls", "-c50", "-n2", f"-p{text}", f"-V{vocabulary}.classes", "opt"], log)
        )
    for pairs, (source, target) in zip(numbered, (vocabularies, vocabularies[::-1]), strict=True):
        together = pairs.with_suffix(".cooc")
        files = {
            "s": source,
            "t": target,
            "c": pairs,
            "CoocurrenceFile": together,
            "o": pairs.with_suffix(""),
        }
        options = {**GIZA_SCHEDULE, **GIZA_OUTPUT, **files, "ncpus": 1}
        flags = [part for name, value in options.items() for part in (f"-{name}", value)]
        costs.append(run([programs / "snt2cooc", together, source, target, pairs], log))
        costs.append(run([programs / "mgiza", *flags], log, folder=folder))
    return Directions(total(costs), *(pairs.with_suffix(".A3.final.part000") for pairs in numbered))
