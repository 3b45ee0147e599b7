"""The neural aligner's AER on the test gold of eight language pairs, beside the joint aligner's."""

import argparse
import os
import subprocess
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import numpy as np

from alignment.engine.links import Gold, Links
from alignment.engine.neural.background import Background
from alignment.engine.neural.cache import Identity
from alignment.engine.neural.catalogue import LABSE, PUBLISHED, Published
from alignment.engine.neural.conversion import convert
from alignment.engine.neural.download import download
from alignment.engine.neural.model import NeuralModel
from alignment.engine.scores import matches
from benchmarks.gold_pairs import NAMES, XL_WA, GoldPair, parse_links, read_gold_pair
from benchmarks.workloads import write_lines

TAUGHT_PAIRS = 100
PEERS = Path(__file__).parent / "peers" / "neural_aligners.py"


def report(name: str, links: Sequence[Links], pairs: Sequence[GoldPair]) -> None:
    """The last column counts the links that a person would have to add or remove."""
    found = [matches(each, pair.test.links) for each, pair in zip(links, pairs, strict=True)]
    rates = [each.scores().aer for each in found]
    changes = sum(int(each.errors.sum()) for each in found[: len(XL_WA)])
    cells = " | ".join(f"{rate:.1f}" for rate in rates)
    print(f"| {name} | {cells} | {np.mean(rates):.2f} | {changes:,} |", flush=True)


def first_pairs(gold: Gold) -> Gold:
    return Gold(gold.text.select(range(TAUGHT_PAIRS)), gold.links.first_rows(TAUGHT_PAIRS))


def accalign(python: Path, pair: GoldPair) -> Links:
    with TemporaryDirectory() as folder:
        sides = {"source": pair.test.text.source, "target": pair.test.text.target}
        files = [write_lines(Path(folder, name), list(side.lines())) for name, side in sides.items()]
        done = subprocess.run([python, PEERS, "accalign", *files], capture_output=True, text=True, check=True)
    return parse_links(done.stdout.splitlines())


@contextmanager
def unquantised(encoder: Published) -> Iterator[None]:
    """Use another cache, which holds the encoder with exact arithmetic."""
    with TemporaryDirectory() as cache, patch.dict(os.environ, WORKBENCH_ENCODER_CACHE=cache):
        Identity.of(encoder).folder.mkdir()
        convert(download(encoder.name, encoder.revision), Identity.of(encoder).folder, quantised=False)
        yield


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.neural_accuracy", description=__doc__)
    parser.add_argument("--torch", type=Path, metavar="PYTHON", help="with transformers, to run AccAlign")
    parser.add_argument("--exact", action="store_true", help="also run LaBSE without quantising")
    arguments = parser.parse_args()
    pairs = [read_gold_pair(name) for name in NAMES]
    backgrounds = [Background.train(pair.corpus) for pair in pairs]

    def score(name: str, models: Sequence, taught: bool = False) -> None:
        links = [
            (model.taught(first_pairs(pair.development)) if taught else model).align(pair.test.text)
            for model, pair in zip(models, pairs, strict=True)
        ]
        report(f"{name}, {TAUGHT_PAIRS} gold pairs" if taught else name, links, pairs)

    print(f"| Aligner | {' | '.join(NAMES)} | Mean | Changes on XL-WA |\n|{'---|' * (len(NAMES) + 3)}")
    for taught in (False, True):
        score("joint", [background.joint for background in backgrounds if background], taught)
    for encoder in PUBLISHED:
        alone = NeuralModel.pretrained(encoder.name)
        models = [NeuralModel(alone.encoder, background) for background in backgrounds]
        for taught in (False, True):
            score(encoder.short_name, models, taught)
            score(f"{encoder.short_name}, no corpus", [alone] * len(pairs), taught)
        if arguments.exact and encoder == LABSE:
            with unquantised(encoder):
                score(f"{encoder.short_name}, not quantised", models)
    if arguments.torch:
        report("AccAlign", [accalign(arguments.torch, pair) for pair in pairs], pairs)


if __name__ == "__main__":
    main()
