"""Tuning `joint` to BLEU: what a run costs, and what its weights gain on the test set."""

import json
from argparse import Namespace
from pathlib import Path

import numpy as np

import workbench
from benchmarks.measure import WORKBENCH, report, run
from benchmarks.workloads import Workload
from translation.engine.metrics.bootstrap import Resampled
from translation.engine.metrics.significance import paired_bootstrap

SYSTEMS = ("pb-distance", "nb-graph")
TEST_SEEDS = (101, 102, 103)  # of MERT, and used by no run


def tuned_joint(data: Workload, arguments: Namespace) -> None:
    """A run for each system and seed. With `--keep`, a run that has its checkpoint there costs nothing."""
    for system in arguments.systems or SYSTEMS:
        untuned = _test_bleu(data, system, None)
        for seed in range(1, arguments.seeds + 1):
            weights = data / f"{system}-{seed}.json"
            command = [*WORKBENCH, "tune", *data.text("train"), "--method", "joint", "--objective", system]
            command += ["--mert", *data.text("mert"), "--dev", *data.text("dev"), "--seed", seed]
            cost = run([*command, "--checkpoint", weights.with_suffix(".checkpoint")], weights)
            result = json.loads(weights.read_text())
            outcome = f"test {untuned.score:.2f}; it kept its start"
            if result["chosen"] > 1:
                gain = paired_bootstrap(_test_bleu(data, system, weights), untuned)
                on_test = f"{gain.difference:+.2f} ({gain.low:+.2f} to {gain.high:+.2f})"
                outcome = f"dev {result['gain']['value']:+.2f}; test {untuned.score:.2f} {on_test}"
            report(data, "command", f"tune joint to {system}, seed {seed}", cost, outcome)


def _test_bleu(data: Workload, system: str, weights: Path | None) -> Resampled:
    """The mean over TEST_SEEDS, on the whole test set and on each resample."""
    text, (source, reference) = data.text("train"), data.text("test")
    links = workbench.align(*text, weights=weights)
    found = []
    for seed in TEST_SEEDS:
        built = workbench.train(*text, links, system=system, mert=data.text("mert"), seed=seed)
        found.append(workbench.score(built.translate(source), reference, tokenize="none")["bleu"].resampled)
    scores, samples, sentences = zip(*found, strict=True)
    return Resampled(float(np.mean(scores)), np.mean(samples, axis=0), sentences[0])
