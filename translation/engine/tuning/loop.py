"""The outer loop of both optimisers: decode, merge the n-best lists, optimise on them, and again."""

from importlib import import_module
from typing import NamedTuple

import numpy as np

from translation.engine.model import Decoder
from translation.engine.settings import SystemSettings
from translation.engine.tuning.bleu import References, corpus_bleu
from translation.engine.tuning.pool import Pool, normalized
from translation.engine.tuning.starts import draw_starts
from workbench.core.compute.arrays import Array
from workbench.core.progress import stage, tracked

TOLERANCE = 0.5  # BLEU points by which the last weights may trail earlier ones: less is the set's noise


class Round(NamedTuple):
    decoded: float  # BLEU of the decoder's output under the weights that the round began with
    reranked: float  # BLEU of the merged lists under the weights that it ended with
    after: float  # BLEU of the decoder's output under those
    hypotheses: int  # in the merged lists


class Optimum(NamedTuple):
    weights: Array
    rounds: list[Round]  # up to the one that gave the weights; none if the first weights stayed the best
    statistics: Array  # [sentence, BLEU's statistic] of the decoder's output under the weights


def tune_weights(
    decoder: Decoder, references: References, weights: Array, settings: SystemSettings
) -> Optimum:
    """Tune from these weights. The result depends on the seed, and not on the number of threads."""
    optimizer = import_module(f"translation.engine.tuning.{settings.optimizer}")  # simplex loads SciPy
    random = np.random.default_rng(settings.seed)
    tried, rounds = [normalized(weights)], list[Round]()
    with stage("Tuning: decoding", 1 / (settings.rounds + 1)):
        pool, statistics = _decode(decoder, references, tried[0], settings.n_best)
    outputs, score = [statistics], corpus_bleu(statistics)
    for number in tracked(range(1, settings.rounds + 1)):
        with stage(f"Tuning, round {number}: optimising", 0.3):
            optima = optimizer.optimize(pool, draw_starts(pool, tried[-1], settings.restarts, random), random)
            tried.append(normalized(np.mean([normalized(optimum) for optimum in optima], axis=0)))
        with stage(f"Tuning, round {number}: decoding", 0.7):
            is_last = number == settings.rounds
            fresh, statistics = _decode(decoder, references, tried[-1], 1 if is_last else settings.n_best)
        outputs.append(statistics)
        after = corpus_bleu(statistics)
        rounds.append(Round(score, 100 * pool.bleu(tried[-1]), after, len(pool)))
        pool = pool if is_last else pool.merged(fresh)
        if len(pool) == rounds[-1].hypotheses and after <= score:  # nothing new, and no gain
            break
        score = after
    kept = _round_to_keep(rounds)
    return Optimum(tried[kept], rounds[:kept], outputs[kept])


def _decode(decoder: Decoder, references: References, weights: Array, n_best: int) -> tuple[Pool, Array]:
    """The n-best lists, and the BLEU statistics of each one's first translation."""
    found = decoder.decode(weights, n_best)
    statistics = references.statistics(found.words, found.lists)
    return Pool.of(found, weights, statistics), statistics[found.lists[:-1]]


def _round_to_keep(rounds: list[Round]) -> int:
    """The latest that decodes about as well as any, since it saw the most. 0 is for the first weights."""
    scores = [rounds[0].decoded, *(found.after for found in rounds)]
    return max(number for number, score in enumerate(scores) if score >= max(scores) - TOLERANCE)
