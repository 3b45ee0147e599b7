import numpy as np
import pytest

from tests.translation.phrases.examples import decode, factored, train
from translation.engine.phrases.factors import learn_generation
from workbench.core.corpus import Corpus

# Tag 1 is singular and 2 plural. "gato2" is unseen, and its translation "cat2" was never linked.
SOURCE = ["gato1", "perro1", "perro2", "perro2", "hay1", "gato1 negro1", "perro2 blanco2"]
TARGET = ["cat1", "dog1", "dog2", "dog2", "cat2", "black1 cat1", "white1 dog2"]
LINKS = [[(0, 0)]] * 4 + [[]] + [[(0, 1), (1, 0)]] * 2


def translate(line, n_best=1, **choices):
    model = train(SOURCE, TARGET, LINKS, **choices)
    return model, decode(model, factored([line]), n_best)


def test_an_unseen_form_is_generated_from_its_lemma_and_tag():
    model, found = translate("gato2", 5, system="pbf-distance")
    assert list(found.words.lines()) == ["cat2", "cat1"]  # "blanco2" showed that a 2 can become a 1
    features = dict(zip(model.default_weights, found.features[0], strict=True))
    assert (features["generated"], features["generation_direct"]) == (1, 0)
    assert features["tag_lm"] == pytest.approx(model.tag_lm.score(factored(["cat2"]).tags)[0])
    unit = model.describe(found.units[0, 0])
    assert (unit["factor"], unit["source"], unit["target"]) == ("lemmas", ["gato"], ["cat"])


def test_the_plain_system_copies_that_form():
    assert list(translate("gato2", system="pb-distance")[1].words.lines()) == ["gato2"]


def test_lemma_phrases_of_several_words_carry_their_reordering():
    _, found = translate("gato2 negro2", system="pbf-msd", distortion_limit=0)
    assert list(found.words.lines()) == ["black1 cat2"]
    assert found.units[:, 1:].tolist() == [[2, 2]]


def test_only_rare_words_take_the_lemma_path():
    for rare_count, expected in ((0, {"dog2"}), (3, {"dog2", "dog1"})):
        model = train(
            [*SOURCE, "uno2"], [*TARGET, "one1"], [*LINKS, [(0, 0)]], system="pbf-msd", rare_count=rare_count
        )
        assert set(decode(model, factored(["perro2"]), 5).words.lines()) == expected


def test_generation_scores_are_relative_frequencies_in_both_directions():
    words, tags, lemmas = (
        Corpus.from_lines([line]) for line in ("is is are saw saw", "V V V V N", "be be be see saw")
    )
    forms, offsets = learn_generation(words, tags, lemmas)
    assert offsets.tolist() == [0, 2, 3, 4, 5]
    assert [words.words[word] for word in forms["word"][:4]] == ["is", "are", "saw", "saw"]
    assert np.exp(forms["direct"][:4]) == pytest.approx([2 / 3, 1 / 3, 1, 1])
    assert np.exp(forms["inverse"][:4]) == pytest.approx([1, 1, 1 / 2, 1 / 2])
