"""Fit the neural aligner's default weights on the development gold of eight language pairs.

Prints the AER of each pair under weights that were fitted on the other seven. No test link is used.
"""

import argparse
import json
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from alignment.engine.link_keys import found_in, keys_of, links_of, pack
from alignment.engine.links import Gold, Links
from alignment.engine.neural import defaults
from alignment.engine.neural.background import Background
from alignment.engine.neural.catalogue import PUBLISHED
from alignment.engine.neural.encoder import Encoder
from alignment.engine.neural.entry import NeuralSettings
from alignment.engine.neural.reading import read_pairs
from alignment.engine.scores import score_links
from benchmarks.gold_pairs import NAMES, read_gold_pair
from workbench.core.compute.arrays import Array

WEIGHTS = {False: 36, True: 44}  # how many are kept, without a corpus and with one
LINKS_PER_PAIR = 2000  # every language pair counts as if it had this many Sure links
PENALTY = 1.0  # on the squared weights


class Examples(NamedTuple):
    """The candidates of one language pair's gold."""

    names: list[str]
    features: Array  # [cell, name], with the two views of a sided feature added up
    keys: Array
    gold: Links

    @classmethod
    def of(cls, gold: Gold, encoder: Encoder, background: Background | None) -> "Examples":
        found = list(read_pairs(gold.text, encoder, background, lambda pair: pair.candidates))
        names = list(dict.fromkeys(found[0].names))
        adding = (np.array(found[0].names)[:, None] == np.array(names)).astype(float)
        keys = [pack(np.array(row), cells.source, cells.target) for row, cells in enumerate(found)]
        features = np.concatenate([cells.features for cells in found]) @ adding
        return cls(names, features, np.concatenate(keys), gold.links)

    @property
    def sure(self) -> Array:
        return found_in(self.keys, keys_of(self.gold.where(self.gold.sure)))

    @property
    def importance(self) -> Array:
        """A Possible link is neither right nor wrong, so it has none."""
        possible = found_in(self.keys, keys_of(self.gold)) & ~self.sure
        return ~possible * (LINKS_PER_PAIR / self.gold.sure.sum())

    def aer(self, weights: dict[str, float]) -> float:
        log_odds = self.features @ np.array([weights.get(name, 0) for name in self.names])
        kept = defaults.logistic(log_odds) >= NeuralSettings().threshold
        return score_links(links_of(self.keys[kept], len(self.gold)), self.gold).aer


def fit(examples: Sequence[Examples], count: int) -> dict[str, float]:
    """Logistic regression, from which the least significant feature is dropped until `count` are left."""
    names = np.array(examples[0].names)
    features = np.concatenate([each.features for each in examples])
    sure = np.concatenate([each.sure for each in examples])
    importance = np.concatenate([each.importance for each in examples])
    weights, covariance = _newton(features, sure, importance, np.zeros(len(names)))
    kept = np.ones(len(names), bool)
    while kept.sum() > count:
        droppable = np.flatnonzero(kept & (names != "bias"))
        worst = droppable[np.argmin(weights[droppable] ** 2 / covariance.diagonal()[droppable])]
        kept[worst] = False
        # The other weights take over what they can of the dropped one's work.
        shares = covariance[worst] / covariance[worst, worst]
        weights, covariance = (
            weights - shares * weights[worst],
            covariance - np.outer(shares, covariance[worst]),
        )
    weights, _ = _newton(features[:, kept], sure, importance, weights[kept])
    return dict(zip(names[kept].tolist(), weights.round(3).tolist(), strict=True))


def _newton(features: Array, sure: Array, importance: Array, weights: Array) -> tuple[Array, Array]:
    """The best weights, and their covariance."""
    while True:
        linked = defaults.logistic(features @ weights)
        curvature = (features.T * (importance * linked * (1 - linked))) @ features
        covariance = np.linalg.inv(curvature + PENALTY * np.eye(len(weights)))
        change = covariance @ (features.T @ (importance * (sure - linked)) - PENALTY * weights)
        weights = weights + change
        if np.abs(change).max() < 1e-3:
            return weights, covariance


def main() -> None:
    argparse.ArgumentParser("python -m benchmarks.fit_neural", description=__doc__).parse_args()
    pairs = [read_gold_pair(name) for name in NAMES]
    backgrounds = [Background.train(pair.corpus) for pair in pairs]
    fitted = {}
    for model in PUBLISHED:
        encoder = Encoder.open(model.name)
        for with_corpus, count in WEIGHTS.items():
            examples = [
                Examples.of(pair.development, encoder, background if with_corpus else None)
                for pair, background in zip(pairs, backgrounds, strict=True)
            ]
            name = defaults.set_name(model.digest, with_corpus)
            fitted[name] = fit(examples, count)
            left_out = [
                each.aer(fit([other for other in examples if other is not each], count)) for each in examples
            ]
            cells = (f"{pair} {aer:.1f}" for pair, aer in zip(NAMES, left_out, strict=True))
            print(f"{name}: {', '.join(cells)}; mean {np.mean(left_out):.2f}", flush=True)
    defaults.FILE.write_text(json.dumps(fitted, indent=1) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
