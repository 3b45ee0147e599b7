from collections import Counter, defaultdict

import numpy as np
import pytest

from tests.translation.phrases.examples import decode, factored, random_text, train
from translation.engine.phrases.features import REORDERING
from translation.engine.search.nbest import COPIED, COPY_PENALTY
from workbench.core.corpus import Corpus


def derivations(words, table, limit, taken=()):
    """Every sequence of (start, stop, unit) that covers the words within the distortion limit."""
    free = sorted(set(range(len(words))) - {at for start, stop, _ in taken for at in range(start, stop)})
    if not free:
        yield taken
    for start in free:
        for stop in range(start + 1, len(words) + 1):
            near = abs(start - (taken[-1][1] if taken else 0)) <= limit
            if (
                near
                and set(range(start, stop)) <= set(free)
                and (start == free[0] or stop - free[0] <= limit)
            ):
                copy = [{"target": words[start:stop], "scores": {}, "count": 0}] * (stop == start + 1)
                for unit in table.get(tuple(words[start:stop]), copy):
                    yield from derivations(words, table, limit, (*taken, (start, stop, unit)))


def features_of(derivation):
    """All but the language models."""
    features, last = Counter(), (0, 0, {"scores": {}})
    for start, stop, unit in derivation:
        orientation = "monotone" if start == last[1] else "swap" if stop == last[0] else "discontinuous"
        features.update({name: np.log(p) for name, p in unit["scores"].items() if name not in REORDERING})
        for name, owner in ((f"backward_{orientation}", unit), (f"forward_{orientation}", last[2])):
            features[name] += np.log(owner["scores"].get(name, 1))
        features.update(word_penalty=-len(unit["target"]), phrase_penalty=1, distortion=-abs(start - last[1]))
        features.update(
            seen_once=unit["count"] == 1, seen_twice=unit["count"] == 2, copied=unit["count"] == 0
        )
        last = start, stop, unit
    return features


def best_by_trying_all(model, words, weights):
    """The best score of each translation."""
    table = defaultdict(list)
    for unit in map(model.describe, range(model.statistics()["units"])):
        table[tuple(unit["source"])].append(unit)
    every = list(derivations(words, table, model.settings.distortion_limit))
    lines = [" ".join(word for *_, unit in derivation for word in unit["target"]) for derivation in every]
    text = factored(lines)
    scores = weights["lm"] * model.lm.score(text.words)
    if model.tag_lm:
        scores += weights["tag_lm"] * model.tag_lm.score(text.tags)
    best, weights = {}, weights | {"copied": COPY_PENALTY}
    for line, score, derivation in zip(lines, scores, every, strict=True):
        total = score + sum(weights.get(name, 0) * value for name, value in features_of(derivation).items())
        best[line] = max(total, best.get(line, -np.inf))
    return best


@pytest.mark.parametrize(
    ("system", "limit", "line"),
    [
        ("pb-distance", 0, "a1 b1 c2 a2 d1"),
        ("pb-distance", 2, "a1 b1 new a2 d1"),
        ("pb-msd", 3, "b1 new a1 old c2"),
        ("pb-msd", 4, "one a2 two three d1 four"),
        ("pb-msd", 20, "d1 a1 a2 c2"),
        ("pbf-msd", 3, "a1 b1 c2 a2"),
    ],
)
def test_a_wide_beam_finds_the_n_best_of_an_exhaustive_search(system, limit, line):
    choices = {"distortion_limit": limit, "beam": 20_000, "max_phrase_length": 2, "rare_count": 0}
    model = train(*random_text(4, 22), system=system, count_features=True, **choices)
    weights = np.random.default_rng(limit).uniform(-0.3, 1, len(model.default_weights))
    best = best_by_trying_all(model, line.split(), dict(zip(model.default_weights, weights, strict=True)))
    found = decode(model, factored([line]), 30, weights)
    assert found.scores == pytest.approx(sorted(best.values(), reverse=True)[:30], abs=1e-4)
    assert found.scores == pytest.approx([best[line] for line in found.words.lines()], abs=1e-4)
    assert len(set(found.words.lines())) == 30


def test_units_and_order_tell_how_a_translation_was_made():
    model, words = train(*random_text(5)), ["c2", "a1", "new", "b1", "d1"]
    found = decode(model, factored([" ".join(words)]), 40)
    for row in range(40):
        source = iter(found.order[found.order_offsets[row] : found.order_offsets[row + 1]])
        target = iter(found.words.sentence(row))
        for unit, source_length, target_length in found.units[
            found.unit_offsets[row] : found.unit_offsets[row + 1]
        ]:
            pair = {"source": ["new"], "target": ["new"]} if unit == COPIED else model.describe(unit)
            assert [words[next(source)] for _ in range(source_length)] == pair["source"]
            assert [next(target) for _ in range(target_length)] == pair["target"]


@pytest.mark.parametrize("system", ["pb-msd", "pbf-msd"])
@pytest.mark.parametrize("links", [[(0, 0)], []])
@pytest.mark.parametrize("lines", [[], [""], ["", "||| <s> NULL </s>", "q1"]])
def test_unknown_words_pass_through_and_empty_lines_stay_empty(system, links, lines):
    model = train(["a1", ""], ["x1", ""], [links, []], system=system)
    assert list(decode(model, factored(lines)).words.lines()) == lines


@pytest.mark.parametrize(("beam", "limit"), [(1, 20), (1, 1), (30, 6)])
def test_a_long_line_is_covered_once_with_any_beam(beam, limit):
    source, target, links = random_text(6)
    words = (" ".join(source).split() * 10)[:1000]
    found = decode(
        train(source, target, links, beam=beam, distortion_limit=limit), factored([" ".join(words)]), 3
    )
    assert np.array_equal(np.sort(found.order.reshape(-1, 1000)), [range(1000)] * len(found.scores))


def test_the_table_limit_follows_the_weights():
    model = train(["a1"] * 3, ["x1", "x1", "y1"], [[(0, 0)]] * 3, table_limit=1)
    decoder = model.decoder(factored(["a1"])._replace(words=Corpus.from_lines(["a1"], known=["unused"])))
    direct = np.array([name == "phrase_direct" for name in model.default_weights], float)
    assert [list(decoder.decode(sign * direct, 5).words.lines()) for sign in (1, -1)] == [["x1"], ["y1"]]
