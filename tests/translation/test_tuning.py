from itertools import combinations, pairwise

import numpy as np
import pytest
import sacrebleu
from hypothesis import given
from hypothesis import strategies as st

from translation.engine.model import Hypotheses
from translation.engine.settings import SystemSettings
from translation.engine.tuning.bleu import References, bleu, corpus_bleu
from translation.engine.tuning.line_search import LineSearch, SortedDirection
from translation.engine.tuning.loop import tune_weights
from translation.engine.tuning.pool import Pool
from workbench.core.compute.arrays import offsets_of, row_numbers
from workbench.core.compute.threads import using_threads
from workbench.core.corpus import Corpus

LINE = st.lists(st.sampled_from(["a", "b", "<s>"]), max_size=9).map(" ".join)


class ListDecoder:
    """Ranks fixed candidates. Feature 0 counts wrong words, 1 is constant, the rest are noise."""

    def __init__(self, sentences=30, candidates=25, seed=0):
        random = np.random.default_rng(seed)
        truth = random.integers(20, size=(sentences, 1, 12))
        wrong = random.random((sentences, candidates, 12)) < 0.3
        self.words = np.where(wrong, 20, truth).astype(np.int32)
        self.references = References([[" ".join(map(str, row)) for row in truth[:, 0]]])
        self.features = random.integers(-4, 5, size=(sentences, candidates, 4)).astype(np.float32)
        self.features[..., 0], self.features[..., 1] = -wrong.sum(axis=2), 3

    def decode(self, weights, n_best=1):
        order = np.argsort(-self.features @ weights, axis=1, kind="stable")[:, :n_best, None]
        features = np.take_along_axis(self.features, order, 1).reshape(-1, 4)
        tokens = np.take_along_axis(self.words, order, 1).ravel()
        words = Corpus(tokens, offsets_of([12] * len(features)), [str(word) for word in range(21)])
        lists = offsets_of([order.shape[1]] * len(order))
        return Hypotheses(lists, words, features, features @ weights, None, None, None, None)

    def pool(self, weights, n_best):
        found = self.decode(weights, n_best)
        return Pool.of(found, weights, self.references.statistics(found.words, found.lists))


@given(st.lists(st.tuples(st.lists(LINE | st.just("a z b"), min_size=1), LINE, LINE), min_size=1, max_size=4))
def test_statistics_and_bleu_equal_sacrebleus(sentences):
    lists, *references = zip(*sentences, strict=True)
    hypotheses = [line for own in lists for line in own]
    repeated = [[line for line, own in zip(lines, lists, strict=True) for _ in own] for lines in references]
    ours = References(references).statistics(Corpus.from_lines(hypotheses), offsets_of(list(map(len, lists))))
    peer = sacrebleu.BLEU(tokenize="none")
    assert ours.tolist() == peer._extract_corpus_statistics(hypotheses, repeated)
    assert 100 * bleu(ours.sum(axis=0)) == pytest.approx(peer.corpus_score(hypotheses, repeated).score)


@pytest.mark.parametrize("seed", range(12))
def test_the_line_search_finds_what_trying_every_crossing_finds(seed):
    random = np.random.default_rng(seed)
    weights, reach = random.normal(size=4), [0.3, 50.0][seed % 2]
    vector = np.eye(4)[seed % 4] if seed < 8 else random.normal(size=4)
    pool = ListDecoder(8, 10, seed).pool(weights, 10)
    scores, slopes = weights @ pool.features, vector @ pool.features
    crossings = {
        round((scores[a] - scores[b]) / (slopes[b] - slopes[a]), 6)
        for start, stop in pairwise(pool.lists)
        for a, b in combinations(range(start, stop), 2)
        if slopes[a] != slopes[b]
    }
    edges = sorted([-reach, reach, *(at for at in crossings if abs(at) < reach)])
    best = max(pool.bleu(weights + (left + right) / 2 * vector) for left, right in pairwise(edges))

    step, score = LineSearch(pool, np.arange(8), weights).best_step(
        SortedDirection.along(pool, vector), reach
    )
    assert score == pytest.approx(best)
    assert pool.bleu(weights + step * vector) == pytest.approx(best)


def test_merging_keeps_each_hypothesis_once():
    decoder, weights = ListDecoder(), np.array([1.0, 0, 0.3, 0.1])
    first, second = decoder.pool(weights, 5), decoder.pool(np.ones(4), 5)

    def rows(pool):
        return list(map(tuple, np.column_stack((row_numbers(pool.lists), pool.features.T, pool.statistics))))

    assert sorted(rows(first.merged(second))) == sorted({*rows(first), *rows(second)})
    assert len(first) < len(first.merged(second)) < len(first) + len(second)


@pytest.mark.parametrize("optimizer", ["mert", "simplex"])
def test_tuning_finds_the_telling_feature_on_any_number_of_threads(optimizer):
    decoder, first = ListDecoder(), np.array([0.1, 0.2, 1.0, -1.0])
    settings = SystemSettings(optimizer=optimizer, n_best=8, restarts=4)
    results = []
    for threads in (1, 3):
        with using_threads(threads):
            results.append(tune_weights(decoder, decoder.references, first, settings))
    weights, rounds, statistics = results[0]
    assert corpus_bleu(statistics) == rounds[-1].after
    assert np.array_equal(weights, results[1].weights)
    assert weights[0] > 2 * np.abs(weights[2:]).max()
    assert 100 * decoder.pool(weights, 1).bleu(weights) > rounds[0].decoded + 20


def test_tuning_stops_when_decoding_brings_nothing_new():
    decoder = ListDecoder(candidates=3)
    assert len(tune_weights(decoder, decoder.references, np.ones(4), SystemSettings(rounds=50)).rounds) < 10


def test_weights_that_rerank_well_but_decode_badly_are_not_kept():
    class Treacherous(ListDecoder):
        def decode(self, weights, n_best=1):
            return super().decode(weights if np.array_equal(weights, first) else -np.eye(4)[0], n_best)

    decoder, first = Treacherous(), np.full(4, 0.25)
    weights, rounds, _ = tune_weights(decoder, decoder.references, first, SystemSettings(rounds=2, n_best=8))
    assert (weights.tolist(), rounds) == (first.tolist(), [])
