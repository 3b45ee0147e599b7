"""Moses's training, tuning and decoders, and KenLM's estimator."""

import subprocess
import time
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from threading import Thread
from typing import NamedTuple

from benchmarks.measure import Cost, cpu_seconds, emptied, run, total
from benchmarks.workloads import Workload, write_lines
from translation.engine.phrases.escaping import escape
from translation.engine.settings import SystemSettings
from workbench.core.text import read_lines

DEFAULTS = SystemSettings()


class Scored(NamedTuple):
    text: str
    score: float


def cube_pruning(pops: int) -> list[str]:
    return ["-search-algorithm", "1", "-cube-pruning-pop-limit", str(pops), "-stack", str(pops)]


def escaped(data: Workload, part: str) -> list[Path]:
    """Copies of a part's two sides, spelled as Moses needs them."""
    return [
        write_lines(data / f"escaped.{path.name}", [escape(line) for line in read_lines(path)])
        for path in data.text(part)
    ]


def kenlm(lmplz: Path, data: Workload, binary: Path) -> tuple[Cost, Cost]:
    """The costs of lmplz, and of the build_binary beside it. A small buffer holds these corpora."""
    arpa = binary.with_suffix(".arpa")
    options = ["-o", DEFAULTS.lm_order, "-S", "500M", "-T", data.folder, "--discount_fallback"]
    estimating = run([lmplz, *options], arpa, escaped(data, "train")[1])
    return estimating, run([lmplz.with_name("build_binary"), arpa, binary], data / "out")


def decode(program: Path, model: Path, pops: int, lines: Sequence[str]) -> tuple[list[Scored], Cost]:
    """Run Moses or Moses2 in the folder of a moses.ini. The clock starts after a first word."""
    command = [
        program,
        "-f",
        "moses.ini",
        *cube_pruning(pops),
        "-output-hypo-score",
        "-threads",
        "1",
        "-v",
        "0",
    ]
    log = model / f"{program.name}.log"
    with (
        log.open("wb") as errors,
        subprocess.Popen(
            command, cwd=model, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=errors, encoding="utf-8"
        ) as process,
    ):

        def translate(sentences: Sequence[str]) -> list[Scored]:
            assert process.stdin and process.stdout
            Thread(
                target=print, args=sentences, kwargs={"sep": "\n", "file": process.stdin, "flush": True}
            ).start()
            answers = [process.stdout.readline().partition(" ") for _ in sentences]
            if not answers[-1][0]:
                raise SystemExit(f"{program} failed:\n{log.read_text(errors='replace')[-2000:]}")
            return [Scored(text.strip(" \n"), float(score)) for score, _, text in answers]

        translate(["."])
        loaded, began = cpu_seconds(process.pid), time.perf_counter()
        found = translate(lines)
        cost = Cost(cpu_seconds(process.pid) - loaded, time.perf_counter() - began, None)
        process.kill()  # it would take seconds to free its tables
    return found, cost


@dataclass(frozen=True)
class Moses:
    """An installation at work on one corpus. Its pb-msd tables are trained once, when first needed."""

    home: Path
    data: Workload
    links: Path

    @cached_property
    def training(self) -> Cost:
        """Of the lexical, phrase and reordering tables. The language model is made too, but not counted."""
        folder = emptied(self.data / "moses")
        (folder / "model").mkdir()
        kenlm(self.home / "bin" / "lmplz", self.data, folder / "lm.binary")
        options = {
            "root-dir": folder,
            "corpus": escaped(self.data, "train")[0].with_suffix(""),
            "f": self.data.languages[0],
            "e": self.data.languages[1],
            "alignment-file": self.links.with_suffix(""),
            "alignment": self.links.suffix[1:],
            "reordering": "msd-bidirectional-fe",
            "lm": f"0:{DEFAULTS.lm_order}:{folder / 'lm.binary'}:8",
            "external-bin-dir": self.home / "bin",
            "first-step": 4,
            "cores": 1,
        }
        return self._script("train-model.perl", *(f"--{name}={value}" for name, value in options.items()))

    def filtered(self, part: str, weights: Path | None = None) -> tuple[Path, Cost]:
        """A folder with the tables for one part's text, and a moses.ini that has the weights of another."""
        _ = self.training
        folder = emptied(self.data / "moses" / part) / "filtered"
        whole = self.data / "moses" / "model" / "moses.ini"
        cost = self._script("filter-model-given-input.pl", folder, whole, escaped(self.data, part)[0])
        if weights:
            features = (folder / "moses.ini").read_text().partition("[weight]")[0]
            (folder / "moses.ini").write_text(
                f"{features}[weight]{weights.read_text().partition('[weight]')[2]}"
            )
        return folder, cost

    def loop(self, pops: int, output: Path) -> dict[str, Cost]:
        """The cost of each step of one BLEU evaluation. Writes the translation of `dev`."""
        decoder, search = self.home / "bin" / "moses", [*cube_pruning(pops), "-v", "0"]
        for_mert, filtering_mert = self.filtered("mert")
        options = {
            "working-dir": for_mert.parent,
            "maximum-iterations": DEFAULTS.rounds,
            "nbest": DEFAULTS.n_best,
            "random-restarts": DEFAULTS.restarts,
            "decoder-flags": " ".join(search),
        }
        tuning = self._script(
            "mert-moses.pl",
            *escaped(self.data, "mert"),
            decoder,
            for_mert / "moses.ini",
            "--no-filter-phrase-table",
            "--predictable-seeds",
            *(f"--{name}={value}" for name, value in options.items()),
        )
        for_dev, filtering_dev = self.filtered("dev", for_mert.parent / "moses.ini")
        decoding = run([decoder, "-f", for_dev / "moses.ini", *search], output, escaped(self.data, "dev")[0])
        filtering = total([filtering_mert, filtering_dev])
        return {"tables": self.training, "filtering": filtering, "MERT": tuning, "decoding": decoding}

    def _script(self, name: str, *arguments: object) -> Cost:
        folder = self.data / "moses"
        return run(
            [self.home / "scripts" / "training" / name, *arguments], folder / f"{name}.out", folder=folder
        )


shared_moses = cache(Moses)  # so that the suites of one run share the tables
