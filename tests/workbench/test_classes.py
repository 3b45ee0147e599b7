import math
import random
from collections import Counter
from itertools import pairwise

import pytest

from workbench.core.corpus import Corpus
from workbench.core.store import sharing_work
from workbench.core.tagging.classes import word_classes


def objective(corpus, classes):
    sentences = ([-1, *(classes[word] for word in corpus.ids(row)), -1] for row in range(len(corpus)))
    pairs = Counter(pair for sentence in sentences for pair in pairwise(sentence))
    sizes = Counter(classes[word] for word in corpus.tokens)
    return sum(n * math.log(n) for n in pairs.values()) - 2 * sum(n * math.log(n) for n in sizes.values())


@pytest.mark.parametrize("seed", range(3))
def test_no_single_move_improves_the_classes(seed):
    rng = random.Random(seed)
    corpus = Corpus.from_sentences(rng.choices("aabcdefghij", k=rng.randint(1, 8)) for _ in range(40))
    classes = word_classes(corpus, 4).tolist()
    moved = ([*classes[:word], to, *classes[word + 1 :]] for word in range(len(classes)) for to in range(4))
    assert max(objective(corpus, other) for other in moved) == pytest.approx(objective(corpus, classes))


def test_words_that_stand_in_the_same_places_share_a_class():
    kinds = [["the", "a"], ["cat", "dog", "hen"], ["runs", "eats", "sits"]]
    rng = random.Random(0)
    corpus = Corpus.from_sentences([rng.choice(kind) for kind in kinds] for _ in range(100))
    classes = dict(zip(corpus.words, word_classes(corpus, 3).tolist(), strict=True))
    assert sorted(number for kind in kinds for number in {classes[word] for word in kind}) == [0, 1, 2]


@pytest.mark.parametrize("lines", [[], [""], ["a"], ["a a a", "", "b"]])
@pytest.mark.parametrize("count", [1, 50])
def test_tiny_texts_and_unused_words_get_classes_in_range(lines, count):
    corpus = Corpus.from_lines(lines, known=["unused"])
    assert [0 <= number < count for number in word_classes(corpus, count)] == [True] * len(corpus.words)


def test_classes_are_kept_for_later_runs(tmp_path):
    corpus = Corpus.from_lines(["a b c", "a c"])
    with sharing_work(tmp_path):
        assert word_classes(corpus, 2).tolist() == word_classes(corpus, 2).tolist()
    assert len(list(tmp_path.iterdir())) == 1
