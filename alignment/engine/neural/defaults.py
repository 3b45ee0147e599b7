"""The default weights: a logistic model over the features, the same for every language.

`python -m benchmarks.fit_neural` writes defaults.json. It holds a set for each published encoder, for use
alone and for use with a corpus.
"""

import json
from functools import cache
from pathlib import Path

import numpy as np

from alignment.engine.neural.catalogue import LABSE, MINILM
from alignment.engine.neural.features import CandidateCells
from workbench.core.compute.arrays import Array

FILE = Path(__file__).with_name("defaults.json")


def set_name(encoder_digest: str, with_corpus: bool) -> str:
    """Any other encoder takes MiniLM's weights, which trust the encoder less than LaBSE's do."""
    encoder = LABSE if encoder_digest == LABSE.digest else MINILM
    return f"{encoder.short_name} {'with a corpus' if with_corpus else 'alone'}"


def logistic(log_odds: Array) -> Array:
    return (1 + np.tanh(log_odds / 2)) / 2


def default_log_odds(found: CandidateCells, weight_set: str) -> Array:
    """For each candidate, the log odds that it is a link."""
    return found.features @ _weights(weight_set, found.names)


@cache
def _weights(weight_set: str, names: tuple[str, ...]) -> Array:
    """A feature that the set leaves out has no weight. It is there for gold links to teach."""
    weights = json.loads(FILE.read_text(encoding="utf-8"))[weight_set]
    return np.array([weights.get(name, 0) for name in names], np.float32)
