from collections import Counter, defaultdict
from itertools import combinations

import numpy as np
import pytest

from tests.translation.phrases.examples import decode, factored, random_text, train
from translation.engine.phrases.lexical import score_sides
from translation.engine.phrases.model import PhraseModel
from translation.engine.phrases.scoring import FALLBACK_DISCOUNTS, discounts
from workbench.core import store
from workbench.core.compute.threads import using_threads
from workbench.core.errors import InputError
from workbench.core.text import read_lines

TEXT = ["a1 b1 c2 new d2 a2", "", "d1 d1 b2"]


def consistent_pairs(source, target, links, longest):
    """Count every pair of spans that holds a link, and that no link leaves."""
    counts = Counter()
    for source_line, target_line, row in zip(source, target, links, strict=True):
        words, others = source_line.split(), target_line.split()
        for start, stop in combinations(range(len(words) + 1), 2):
            for first, after in combinations(range(len(others) + 1), 2):
                inside = {(start <= i < stop, first <= j < after) for i, j in row} - {(False, False)}
                if inside == {(True, True)} and max(stop - start, after - first) <= longest:
                    counts[tuple(words[start:stop]), tuple(others[first:after])] += 1
    return counts


def described(model):
    units = [model.describe(unit) for unit in range(model.statistics()["units"])]
    return {(tuple(unit["source"]), tuple(unit["target"])): unit for unit in units}


def assert_same(one, other):
    assert list(one.words.lines()) == list(other.words.lines())
    assert np.array_equal(one.features, other.features)
    assert np.array_equal(one.order, other.order)


@pytest.mark.parametrize("longest", [1, 3, 10])
def test_the_table_counts_exactly_the_consistent_pairs(longest, monkeypatch):
    monkeypatch.setattr("translation.engine.phrases.table.TOKENS_PER_PART", 16)
    text = random_text(longest)
    model, expected = train(*text, max_phrase_length=longest), consistent_pairs(*text, longest)
    assert {pair: unit["count"] for pair, unit in described(model).items()} == expected
    assert model.statistics()["source_sides"] == len({source for source, _ in expected})


def test_smoothed_scores_follow_kneser_ney():
    text = random_text(0, 150)
    counts = consistent_pairs(*text, 3)
    seen = Counter(counts.values())
    y = seen[1] / (seen[1] + 2 * seen[2])
    by_source, by_target = defaultdict(list), defaultdict(list)
    for (source, target), count in counts.items():
        by_source[source].append(count)
        by_target[target].append(count)
    for (source, target), unit in described(
        train(*text, max_phrase_length=3, phrase_smoothing="kneser-ney")
    ).items():
        k = min(unit["count"], 3)
        discount = k - (k + 1) * y * seen[k + 1] / seen[k]
        kept = (
            unit["count"]
            - discount
            + discount * len(by_source[source]) * len(by_target[target]) / len(counts)
        )
        assert unit["scores"]["phrase_direct"] == pytest.approx(kept / sum(by_source[source]), rel=1e-5)
        assert unit["scores"]["phrase_inverse"] == pytest.approx(kept / sum(by_target[target]), rel=1e-5)


@pytest.mark.parametrize("seen", [[0, 0, 0, 0, 0, 0], [0, 9, 0, 1, 1, 0], [0, 9, 1, 50, 1, 0]])
def test_unusable_counts_of_counts_give_fixed_discounts(seen):
    assert discounts(np.array(seen)) is FALLBACK_DISCOUNTS


@pytest.mark.parametrize("name", ["lex.f2e", "lex.e2f"])
def test_word_probabilities_equal_those_of_moses(data, moses_text, name):
    text, links = moses_text if name == "lex.f2e" else (part.swapped() for part in moses_text)
    table = {(word, given): float(p) for word, given, p in map(str.split, read_lines(data / "moses" / name))}
    expected = []
    for row in range(len(text)):
        source = text.source.sentence(row)
        for position, word in enumerate(text.target.sentence(row)):
            linked = [source[link.source] for link in links.row(row) if link.target == position]
            expected.append(np.mean([table[word, given] for given in linked or ["NULL"]]))
    scores = score_sides(text.source, text.target, links).target_scores
    assert np.exp(scores) == pytest.approx(expected, abs=2e-7)


@pytest.mark.parametrize("system", ["pb-msd", "pbf-msd"])
def test_a_model_for_one_text_translates_it_as_the_whole_model_does(system, tmp_path):
    text, wanted = random_text(1), factored(TEXT)
    whole = train(*text, system=system)
    with store.sharing_work(tmp_path):
        filtered = train(*text, only_for=wanted, system=system)
    assert len(filtered.surface.table.entries) < len(whole.surface.table.entries)
    assert filtered.statistics() == whole.statistics()
    assert_same(decode(filtered, wanted, 50), decode(whole, wanted, 50))


@pytest.mark.parametrize("system", ["pb-distance", "pbf-msd"])
def test_a_saved_model_translates_alike(system, tmp_path):
    model = train(*random_text(2), system=system)
    store.save(tmp_path / "model", "model", *model.to_stored())
    opened = PhraseModel.from_stored(
        *store.load(tmp_path / "model", "model"), model.settings, model.lm, model.tag_lm
    )
    assert_same(decode(opened, factored(TEXT), 20), decode(model, factored(TEXT), 20))


def test_threads_change_nothing():
    text, found = random_text(3), []
    for threads in (1, 3):
        with using_threads(threads):
            found.append(decode(train(*text), factored(text[0]), 5))
    assert_same(*found)


def test_a_link_past_the_sentence_is_refused():
    with pytest.raises(InputError, match="Pair 2 has a link past"):
        train(["a1", "a1"], ["x1", "x1"], [[(0, 0)], [(0, 1)]])
