import math
import random
from dataclasses import replace
from functools import cache

import numpy as np
import pytest

from alignment.engine.generative.ibm1 import FLOOR, ibm1_lexicon
from alignment.engine.links import Links
from translation.engine.lm.automaton import score_sentences
from translation.engine.lm.model import LanguageModel
from translation.engine.model import Factored
from translation.engine.search.nbest import COPIED, COPY_PENALTY
from translation.engine.settings import SystemSettings
from translation.engine.tuples.graph import chain, input_graph
from translation.engine.tuples.model import TupleModel
from translation.engine.tuples.training import train_tuple_model
from workbench.core import store
from workbench.core.compute.threads import using_threads
from workbench.core.corpus import Bitext, Corpus

SYSTEMS = ["nb-monotone", "nb-smr", "nb-graph"]
UNSEEN = ("d0 n1 a1 v0 d1 n2 a2", "D0 A1 N1 V0 D1 A2 N2")  # no training phrase has these nouns and adjectives


def tagged(lines):
    """A word's tag is its first letter."""
    words = Corpus.from_lines(lines)
    return Factored(words, words.map_words(lambda word: word[0]))


def toy_corpus(noise):
    """Adjectives follow nouns in the source only. Noise drops links and changes translations."""
    draw = random.Random(1)
    for _ in range(200):
        source, order = [], []
        for verb in ([f"v{draw.randrange(3)}"], []):
            noun, adjective = draw.sample(range(5), 2)
            phrase = [f"d{draw.randrange(2)}", f"n{noun}", f"a{adjective}"][: draw.choice((2, 3, 3))]
            order += [len(source) + n for n in (0, 2, 1) if n < len(phrase)]
            order += [len(source) + len(phrase)] * len(verb)
            source += phrase + verb
        target = [source[s].upper() + "x" * (draw.random() < noise) for s in order]
        yield (
            " ".join(source),
            " ".join(target),
            [(s, t) for t, s in enumerate(order) if draw.random() >= noise],
        )


def train(pairs, system, only_for=None, **changes):
    source, target = tagged(pair[0] for pair in pairs), tagged(pair[1] for pair in pairs)
    settings = SystemSettings(system=system, smr_classes=4, **changes)
    tag_lm = LanguageModel.train(target.tags, 3) if settings.uses_tags else None
    if not settings.uses_tags:
        source, target = Factored(source.words), Factored(target.words)
    links = Links.from_rows(pair[2] for pair in pairs)
    return train_tuple_model(
        source, target, links, settings, LanguageModel.train(target.words, 3), tag_lm, only_for
    )


@cache
def toy_model(system, noise=0.0):
    return train(list(toy_corpus(noise)), system)


def decode(model, lines, n_best=1):
    return model.decoder(tagged(lines)).decode(np.array(list(model.default_weights.values())), n_best)


def paths(graph, node=0):
    """Every list of edges from a node to the end."""
    edges = range(graph.edges[node], graph.edges[node + 1])
    return [[edge, *rest] for edge in edges for rest in paths(graph, graph.goals[edge])] or [[]]


def segmentations(words, table):
    """Every list of tuples, or of words to copy, that reads these words."""
    if not words:
        yield []
        return
    sides = [table.source.sentence(row) for row in range(len(table.source))]
    choices = [(row, len(side)) for row, side in enumerate(sides) if side == words[: len(side)]]
    for unit, length in choices + ([] if words[:1] in sides else [(words[0], 1)]):
        yield from ([unit, *rest] for rest in segmentations(words[length:], table))


def slow_translation(model, units):
    """The words and the features that a list of tuples and copied words has, whatever its path."""
    scorers, table = model.scorers, model.scorers.table
    features = dict.fromkeys(model.default_weights, 0.0)
    words, tags, ids = [], [], []
    for unit in units:
        copied = isinstance(unit, str)
        words += [unit] if copied else table.target.sentence(unit)
        tags += ["?"] if copied or table.tags is None else table.tags.sentence(unit)
        ids.append(table.ngrams.unknown if copied else table.ids[unit])
        for name, value in ({"words": 1, "tuples": 1} if copied else model.describe(unit)["scores"]).items():
            features[name] += value
    total = np.zeros(1)
    score_sentences(table.ngrams, np.array(ids, np.int32), np.array([0, len(ids)]), total)
    features["tuple_model"] = total[0]
    features["language_model"] = scorers.lm.score(Corpus.from_sentences([words]))[0]
    if scorers.tag_lm:
        features["tag_model"] = scorers.tag_lm.score(Corpus.from_sentences([tags]))[0]
    return " ".join(words), features


def exhaustive(model, line, weights):
    """The best score of each translation."""
    text, best = tagged([line]), {}
    matches = [rules.apply(getattr(text, factor)) for factor, rules in model.rules.items()]
    graph = input_graph(len(text.words.tokens), matches) if matches else chain(len(text.words.tokens))
    for edges in paths(graph):
        read = [text.words.sentence(0)[position] for position in graph.positions[edges]]
        for units in segmentations(read, model.scorers.table):
            words, features = slow_translation(model, units)
            if matches:
                features["rules"], features["distortion"] = graph.features[edges].sum(axis=0)
                features["source_tag_model"] = model.scorers.source_tag_lm.score(
                    tagged([" ".join(read)]).tags
                )[0]
            score = weights @ list(features.values()) + COPY_PENALTY * sum(isinstance(u, str) for u in units)
            best[words] = max(score, best.get(words, -math.inf))
    return best


@pytest.mark.parametrize("system", ["nb-monotone", "nb-graph"])
@pytest.mark.parametrize("seed", range(2))
def test_a_wide_beam_gives_the_n_best_of_exhaustive_search(system, seed):
    model = train(list(toy_corpus(0.15)), system, tuple_beam=10_000, tuple_limit=4)
    weights = np.random.default_rng(seed).normal(0.4, 0.5, len(model.default_weights))
    lines = ["d0 n1 a2 v0", "n3 a3 new n0 a1", "v1", "a0 n0 a4"]
    found = model.decoder(tagged(lines)).decode(weights, 30)
    outputs = list(found.words.lines())
    for row, line in enumerate(lines):
        own, expected = slice(*found.lists[row : row + 2]), exhaustive(model, line, weights)
        assert found.scores[own] == pytest.approx(sorted(expected.values(), reverse=True)[:30], abs=1e-3)
        assert found.scores[own] == pytest.approx([expected[output] for output in outputs[own]], abs=1e-3)
        assert len(set(outputs[own])) == len(outputs[own])


@pytest.mark.parametrize("system", ["nb-smr", "nb-graph"])
def test_reordering_carries_over_to_unseen_pairs_of_words(system):
    found = decode(toy_model(system), ["v0", UNSEEN[0]])
    assert list(found.words.lines()) == ["V0", UNSEEN[1]]
    assert found.order.tolist() == [0, 0, 2, 1, 3, 4, 6, 5]


def test_the_monotone_system_reorders_only_inside_tuples_and_knows_embedded_words():
    model = toy_model("nb-monotone")
    assert list(decode(model, ["d0 n1 a2", "d0 n1 a1"]).words.lines()) == ["D0 A2 N1", "D0 N1 A1"]
    assert model.statistics()["embedded_words"] == 5


@pytest.mark.parametrize("system", SYSTEMS)
def test_units_and_order_spell_out_each_hypothesis(system):
    model, lines = toy_model(system, 0.15), [UNSEEN[0], "", "n1 new a2 N1"]
    found = decode(model, lines, 5)
    for hypothesis, row in enumerate(np.repeat(range(3), np.diff(found.lists))):
        order = found.order[slice(*found.order_offsets[hypothesis : hypothesis + 2])]
        source, target = (
            [lines[row].split(" ")[position] for position in order],
            found.words.sentence(hypothesis),
        )
        assert sorted(order) == list(range(len(lines[row].split())))
        for unit, m, n in found.units[slice(*found.unit_offsets[hypothesis : hypothesis + 2])]:
            described = (
                {"source": target[:1], "target": source[:1]} if unit == COPIED else model.describe(unit)
            )
            assert (described["source"], described["target"]) == (source[:m], target[:n])
            source, target = source[m:], target[n:]
        assert source == target == []


@pytest.mark.parametrize("system", SYSTEMS)
def test_odd_lines_translate(system):
    lines = ["", "<s> ||| NULL </s>", " ".join([UNSEEN[0]] * 150), "n1 " * 300, ""]
    found = decode(toy_model(system), lines)
    assert sorted(found.words.sentence(1)) == sorted(lines[1].split())
    assert found.words.lengths.tolist() == [0, 4, 1050, 300, 0]
    assert len(decode(toy_model(system), []).words) == 0
    assert list(decode(toy_model(system), [""], 3).words.lines()) == [""]


@pytest.mark.parametrize("system", SYSTEMS)
@pytest.mark.parametrize(("links", "expected"), [([], "a b"), ([(0, 0)], "A b")])
def test_a_corpus_of_one_word_trains(system, links, expected):
    assert list(decode(train([("a", "A", links), ("", "", [])], system), ["a b"]).words.lines()) == [expected]


def test_repeated_words_do_not_multiply_paths():
    swaps = ("a a a", "A A A", [(0, 2), (1, 0), (2, 1)]), ("a a", "A A", [(0, 1), (1, 0)])
    long = ("a " * 60, "B", [(s, 0) for s in range(60)])
    model = train([*swaps * 40, long], "nb-graph", rule_probability=0)
    assert len(decode(model, ["a " * 100]).order) == 100


@pytest.mark.parametrize("system", SYSTEMS)
def test_filtering_storing_and_threads_change_no_result(system, tmp_path):
    model, lines = toy_model(system, 0.15), [UNSEEN[0], "n1 a2 new"] * 10
    filtered = train(list(toy_corpus(0.15)), system, only_for=tagged(lines))
    store.save(tmp_path / "model", "model", *model.to_stored())
    stored = store.load(tmp_path / "model", "model")
    opened = TupleModel.from_stored(*stored, model.settings, model.scorers.lm, model.scorers.tag_lm)
    with using_threads(1):
        expected = decode(model, lines, 10)
    assert len(filtered.scorers.table.source) < len(model.scorers.table.source)
    for other in (filtered, opened):
        with using_threads(2):
            found = decode(other, lines, 10)
        assert list(found.words.lines()) == list(expected.words.lines())
        assert np.array_equal(found.features, expected.features)
        assert other.statistics() == model.statistics()


def test_the_narrowest_beam_still_reaches_the_end():
    model = toy_model("nb-graph", 0.15)
    narrow = replace(model, settings=replace(model.settings, tuple_beam=1))
    assert sorted(decode(narrow, [UNSEEN[0]]).order) == list(range(7))


def test_pruning_keeps_the_commonest_tuples_and_statistics_count_them_all():
    pairs = [("a", target, [(0, 0)]) for target in "XYYZZZ"]
    model = train(pairs, "nb-monotone", tuple_limit=2)
    assert sorted(decode(model, ["a"], 10).words.lines()) == ["Y", "Z"]
    assert (model.statistics()["units"], model.statistics()["source_sides"]) == (3, 1)


def test_a_tuple_carries_its_commonest_tags():
    source, words = tagged(["a"] * 4), Corpus.from_lines(["A"] * 4)
    target = Factored(words, Corpus.from_lines(["V", "N", "N", "J"]))
    models = LanguageModel.train(words), LanguageModel.train(target.tags)
    links = Links.from_rows([[(0, 0)]] * 4)
    model = train_tuple_model(source, target, links, SystemSettings(system="nb-graph"), *models)
    assert list(model.scorers.table.tags.lines()) == ["N"]


def test_lexicon_scores_are_ibm1s():
    model, pairs = toy_model("nb-monotone", 0.15), list(toy_corpus(0.15))
    lexicon = ibm1_lexicon(Bitext.from_lines((pair[0] for pair in pairs), (pair[1] for pair in pairs)))
    table = model.scorers.table
    cells = dict(
        zip(
            zip(lexicon.table.sources(), lexicon.table.targets, strict=True),
            lexicon.probabilities,
            strict=True,
        )
    )
    for unit in range(len(table.source)):
        source, target = table.source.ids(unit), table.target.ids(unit)
        p = np.array([cells.get((s, t), (FLOOR, FLOOR)) for s in source for t in target]).reshape(
            len(source), -1, 2
        )
        forward = (p[..., 0].sum(axis=0) + lexicon.target_null[target]) / (len(source) + 1)
        reverse = (p[..., 1].sum(axis=1) + lexicon.source_null[source]) / (len(target) + 1)
        scores = model.describe(unit)["scores"]
        expected = np.log(forward).sum(), np.log(reverse).sum()
        assert (scores["target_lexicon"], scores["source_lexicon"]) == pytest.approx(expected, abs=1e-4)
