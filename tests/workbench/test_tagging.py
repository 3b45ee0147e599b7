from itertools import pairwise, product

import numpy as np
import pytest

from workbench.core import store
from workbench.core.corpus import Corpus
from workbench.core.errors import InputError
from workbench.core.tagging.analyser import Analyser
from workbench.core.tagging.classes import word_classes
from workbench.core.tagging.conllu import read_treebank
from workbench.core.tagging.factors import split_factors
from workbench.core.tagging.features import window_features
from workbench.core.tagging.lemmas import dictionary_lemma
from workbench.core.tagging.tagger import Tagger, TagWeights
from workbench.core.text import read_lines

FACTORED = [
    "the|DET|the saw|NOUN|saw cuts|VERB|cut",
    "we|PRON|we saw|VERB|see the|DET|the houses|NOUN|house",
    "we|PRON|we walked|VERB|walk ||SYM||",
]


def row(number, form, lemma="_", tag="_", misc="_"):
    return "\t".join([str(number), form, lemma, tag, "_", "_", "_", "_", "_", misc])


TREEBANK = [
    "# text = Tom didn't e-mail del.",
    row(1, "Tom", "Tom", "PROPN"),
    row("2-3", "didn't"),
    row(2, "did", "do", "AUX"),
    row(3, "n't", "not", "PART"),
    row("3.1", "elided"),
    row(4, "e", "e", "NOUN", "SpaceAfter=No"),
    row(5, "-", "-", "PUNCT", "SpaceAfter=No"),
    row(6, "mail", "mail", "VERB"),
    row("7-8", "del", misc="SpaceAfter=No"),
    row(7, "de", "de", "ADP"),
    row(8, "el", "el", "DET"),
    row(9, ".", ".", "PUNCT"),
]


def from_factors():
    return Analyser.from_factors(*split_factors(Corpus.from_lines(FACTORED), "train.en"), "en")


def test_viterbi_equals_exhaustive_search():
    rng = np.random.default_rng(0)
    corpus = Corpus.from_lines(["a Bb a 3 c", "", "c", "Bb 3"])
    names = sorted({name for word in corpus.words for _, name in window_features(word)})
    table, transitions = rng.normal(size=(len(names), 3)), rng.normal(size=(3, 3)) * 3
    features, tags = np.indices(table.shape).reshape(2, -1)
    tagger = Tagger("XYZ", names, TagWeights.from_entries(features, tags, table.ravel(), transitions), False)

    def score(words, path):
        given = ((at + away, name) for at, word in enumerate(words) for away, name in window_features(word))
        seen = sum(table[names.index(name), path[at]] for at, name in given if 0 <= at < len(words))
        return seen + sum(transitions[pair] for pair in pairwise(path))

    for number in range(len(corpus)):
        words = corpus.sentence(number)
        best = max(product(range(3), repeat=len(words)), key=lambda path: score(words, path))
        assert tuple(tagger.tag(corpus).ids(number)) == best


def test_factors_teach_tags_and_lemmas_for_plain_text():
    text = Corpus.from_lines(["We saw the saw", "we jumped |"])
    analyser = from_factors()
    assert list(analyser.tags(text).lines()) == ["PRON VERB DET NOUN", "PRON VERB SYM"]
    assert list(analyser.lemmas(text).lines()) == ["we see the saw", "we jump |"]


@pytest.mark.parametrize("token", ["plain", "a|B", "a|B|c|d", "a||c"])
def test_a_token_without_three_factors_is_refused_with_its_line(token):
    with pytest.raises(InputError, match=r"train\.en, line 3: the token .* is not word\|POS\|lemma"):
        split_factors(Corpus.from_lines(["a|B|c", "", token]), "train.en")


def test_induced_tags_are_the_word_classes_and_cover_unseen_words():
    corpus = Corpus.from_lines(["a walking b", "a talking b", "b a walking"])
    analyser = Analyser.induce(corpus, "xx", 3)
    assert analyser.tags(corpus).tokens.tolist() == word_classes(corpus, 3)[corpus.tokens].tolist()
    new = Corpus.from_lines(["a stalking b", "😀"])
    assert analyser.tags(new).sentence(0) == analyser.tags(corpus).sentence(0)
    assert list(analyser.lemmas(new).lines()) == ["a stalking b", "😀"]
    assert "each word is its own lemma" in analyser.description


def test_dictionary_lemmas_keep_lower_case():
    assert [dictionary_lemma(word, "en_GB") for word in ("mice", "europe", "|")] == ["mouse", "europe", "|"]


def test_a_treebank_is_recut_into_our_tokens():
    words, tags, lemmas = read_treebank(TREEBANK, "t.conllu", "en", lowercase=True)
    assert words.sentence(0) == ["tom", "didn", "'t", "e-mail", "del", "."]
    assert tags.sentence(0) == ["PROPN", "AUX", "PART", "VERB", "ADP", "PUNCT"]
    assert lemmas.sentence(0) == ["tom", "", "", "", "de+el", "."]


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        (["# only a comment"], "t.conllu: it holds no sentence"),
        ([*TREEBANK, "", "1 word word NOUN"], "line 15: a word's line needs 10 columns"),
        ([row("one", "word", "word", "NOUN")], "line 1: 'one' is not a word's number"),
        ([row(1, "word")], "line 1: the word 'word' has no tag"),
        ([row(n, "word", "word", f"T{n}") for n in range(1, 200)], "199 different tags"),
    ],
)
def test_a_bad_treebank_is_refused_with_its_cause(lines, message):
    with pytest.raises(InputError, match=message):
        Analyser.from_treebank(lines, "t.conllu", "en")


def test_a_treebank_tagger_works_on_lower_case_text(data):
    lines = read_lines(data / "treebanks" / "es_gsd-ud-test.conllu.gz")
    analyser = Analyser.from_treebank(lines, "es.conllu", "es", lowercase=True)
    text = Corpus.from_lines(["los diputados del grupo tienen una propuesta ."])
    assert analyser.tags(text).sentence(0) == ["DET", "NOUN", "ADP", "NOUN", "VERB", "DET", "NOUN", "PUNCT"]
    assert analyser.lemmas(text).sentence(0)[:5] == ["el", "diputado", "de+el", "grupo", "tener"]
    assert analyser.accuracy > 85


@pytest.mark.parametrize(
    "make",
    [
        from_factors,
        lambda: Analyser.from_treebank(TREEBANK, "t.conllu", "en"),
        lambda: Analyser.from_treebank([row(1, "word", "word", "NOUN")], "t.conllu", "en"),
        lambda: Analyser.induce(Corpus.from_lines(["we saw Tom"]), "en"),
        lambda: Analyser.induce(Corpus.from_lines([]), "en"),
    ],
)
@pytest.mark.parametrize("lines", [[], [""], ["we saw Tom .", "", "unseen " * 1000]])
def test_a_stored_analyser_gives_the_same_results(make, lines, tmp_path):
    analyser, text = make(), Corpus.from_lines(lines)
    store.save(tmp_path / "analyser", "analyser", *analyser.to_stored())
    loaded = Analyser.from_stored(*store.load(tmp_path / "analyser", "analyser"))
    assert loaded.description == analyser.description
    assert loaded.tags(text).digest == analyser.tags(text).digest
    assert loaded.lemmas(text).digest == analyser.lemmas(text).digest
