"""The outer loop of both optimisers: decode, merge the n-best lists, optimise on them, and again."""

from importlib import import_module
from typing import NamedTuple

import numpy as np

from translation.engine.model import Decoder
from translation.engine.settings import SystemSettings
from translation.engine.tuning.bleu import References, bleu
from translation.engine.tuning.pool import Pool, normalized
from translation.engine.tuning.starts import draw_starts
from workbench.core.arrays import Array
from workbench.core.progress import stage, steps


class Round(NamedTuple):
    decoded: float  # BLEU of the decoder's output under the weights that the round began with
    reranked: float  # BLEU of the merged lists under the weights that it ended with
    hypotheses: int  # in the merged lists


class Tuned(NamedTuple):
    weights: Array
    rounds: list[Round]


def tune_weights(decoder: Decoder, references: References, weights: Array, settings: SystemSettings) -> Tuned:
    """Tune from these weights. The result depends on the seed, and not on the number of threads."""
    optimizer = import_module(f"translation.engine.tuning.{settings.optimizer}")  # simplex loads SciPy
    random = np.random.default_rng(settings.seed)
    weights = normalized(weights)
    pool: Pool | None = None
    rounds: list[Round] = []
    for number in steps(range(1, settings.rounds + 1)):
        with stage(f"Tuning, round {number}: decoding", 0.8):
            found = decoder.decode(weights, settings.n_best)
        with stage(f"Tuning, round {number}: optimising", 0.2):
            fresh = Pool.of(found, weights, references.statistics(found.words, found.lists))
            pool = pool.merged(fresh) if pool else fresh
            optima = optimizer.optimize(pool, draw_starts(pool, weights, settings.restarts, random), random)
            weights = normalized(np.mean([normalized(optimum) for optimum in optima], axis=0))
        decoded = bleu(fresh.statistics[fresh.lists[:-1]].sum(axis=0))
        rounds.append(Round(100 * decoded, 100 * pool.bleu(weights), len(pool)))
        if number > 1 and _has_settled(*rounds[-2:]):
            break
    return Tuned(weights, rounds)


def _has_settled(before: Round, after: Round) -> bool:
    """Whether a round found neither a new hypothesis nor better weights."""
    return after.hypotheses == before.hypotheses and after.reranked <= before.reranked
