import random
from collections import Counter
from functools import cache
from itertools import product

import numpy as np
import pytest

from alignment.engine.formats.sentences import read_gold
from alignment.engine.joint.levels import LevelledText
from alignment.engine.joint.lexicon import count_levels
from alignment.engine.joint.model import JointModel, joint_posteriors
from alignment.engine.joint.spelling import plain, stem
from alignment.engine.links import Gold, Links
from alignment.engine.methods import align
from alignment.engine.scores import score_links
from alignment.engine.settings import AlignSettings
from tests.alignment.toy_language import SOURCE_WORDS, TARGET_WORDS, toy_gold
from workbench.core.compute.threads import using_threads
from workbench.core.corpus import Bitext


@pytest.fixture(scope="module")
def model():
    return JointModel.train(toy_gold(300).text)


@pytest.fixture
def brief_lessons(monkeypatch):
    monkeypatch.setattr("alignment.engine.joint.network.MOST_STEPS", 5)


def cells_of(model, source, target):
    return [link[:2] for link in model.align(Bitext.from_lines([source], [target])).row(0)]


def same(one, other):
    return one.digest == other.digest and np.array_equal(one.confidence, other.confidence)


def test_new_sentences_get_their_right_links(model):
    text, links = toy_gold(50, seed=1)
    found = model.align(text)
    assert found.digest == links.digest
    assert 0.5 <= found.confidence.min() <= found.confidence.max() <= 1


def test_letter_case_is_ignored(model):
    text = toy_gold(20, seed=1).text
    shouted = Bitext(text.source.map_words(str.upper), text.target.map_words(str.title))
    assert same(model.align(shouted), model.align(text))


@pytest.mark.parametrize("order", [(0, 1), (1, 0)])
def test_unseen_words_are_linked_by_their_stems(model, order):
    source = " ".join(f"{word}s" for word in SOURCE_WORDS[:2])
    target = " ".join(f"{TARGET_WORDS[word]}em" for word in order)
    assert cells_of(model, source, target) == list(enumerate(order))


def test_unseen_words_are_linked_by_their_spelling(model):
    assert cells_of(model, "Ivanov München", "Иванов munchen") == [(0, 0), (1, 1)]
    assert cells_of(model, "Ivanov München", "munchen Иванов") == [(0, 1), (1, 0)]


@pytest.mark.parametrize(
    ("word", "stems"),
    [
        ("dalībvalstīm", ["dalib", "dal"]),
        ("москва", ["moskv", "mos"]),
        ("科学家", ["科学", "科"]),
        ("１９９６年", ["1996年", "1996年"]),
        ("\u0301", ["\u0301", "\u0301"]),
    ],
)
def test_stems_suit_the_script(word, stems):
    assert [stem(plain(word), letters) for letters in (5, 3)] == stems


@cache
def common_letters(one, other):
    if not one or not other:
        return 0
    if one[0] == other[0]:
        return 1 + common_letters(one[1:], other[1:])
    return max(common_letters(one[1:], other), common_letters(one, other[1:]))


def test_likeness_and_stem_pairs_equal_their_definitions():
    rng = random.Random(0)
    words = ["".join(rng.choices("abc", k=rng.choice([1, 2, 4, 6, 9, 62]))) for _ in range(40)]
    text = LevelledText(Bitext.from_lines([" ".join(words[:25])], [" ".join(words[15:])]))
    pairs = list(product(text.text.source.words, text.text.target.words))
    for (one, other), found in zip(pairs, text.cognates.likeness_of(np.arange(len(pairs))), strict=True):
        common = common_letters(one, other)
        grade = max(0, 2 * common / (max(len(one), len(other)) + 1) - 1) * (common >= 3)
        assert found == pytest.approx(1 if one == other else grade)
    counts = count_levels(text.levels, np.ones(len(pairs), np.float32), discount=False)
    for level, own, letters in zip(text.levels[1:], counts[1:], (5, 3), strict=True):
        sources = np.repeat(level.source.words, np.diff(level.pairs.offsets))
        stems = list(zip(sources, np.array(level.target.words)[level.pairs.targets], strict=True))
        assert dict(zip(stems, own.pairs, strict=True)) == Counter(
            (s[:letters], t[:letters]) for s, t in pairs
        )
        assert len(set(stems)) == len(stems)


@pytest.mark.usefixtures("brief_lessons")
def test_results_are_the_same_on_any_threads_and_from_a_saved_model(tmp_path):
    text, gold = toy_gold(1600).text, toy_gold(10, seed=1, link_article=True)
    with using_threads(1):
        first = align(text, AlignSettings(threshold=0.02), gold)
    with using_threads(3):
        second = align(text, AlignSettings(threshold=0.02), gold)
    first.model.save(tmp_path / "model")
    assert same(first.links, second.links)
    again = JointModel.load(tmp_path / "model").align(text, 0.02)
    assert again.digest == first.links.digest
    assert np.allclose(again.confidence, first.links.confidence, atol=1e-5)


def test_posteriors_include_the_links_and_less_likely_ones():
    text = Bitext.from_lines(["a b c", "b a", "d"], ["x y", "y z x", "x w"])
    posteriors = joint_posteriors(text)
    assert posteriors.confidence.min() < 0.5
    assert same(posteriors.where(posteriors.confidence >= 0.5), align(text, AlignSettings()).links)


def test_gold_links_teach_a_convention(model):
    taught = model.taught(toy_gold(60, seed=1, link_article=True))
    text, links = toy_gold(50, seed=2, link_article=True)
    assert score_links(model.align(text), links).aer > 5
    assert score_links(taught.align(text), links).aer < 0.5


@pytest.mark.parametrize("rows", [[], [[]], [[(0, 0, False)]], [[(0, 3), (3, 0)]]])
def test_no_gold_or_one_careless_pair_changes_no_link(model, rows):
    gold = Gold(toy_gold(len(rows)).text, Links.from_rows(rows))
    text = toy_gold(50, seed=2).text
    assert model.taught(gold).align(text).digest == model.align(text).digest


def test_cross_validation_cannot_profit_from_copies_of_a_pair(model):
    text = toy_gold(5, seed=1).text
    rng = random.Random(0)
    noise = Links.from_rows([[(i, i + rng.randint(0, 1)) for i in range(n)] for n in text.source.lengths])
    copies = np.arange(5).repeat(40)
    gold = Gold(text.select(copies), noise.select(copies))
    assert score_links(model.taught(gold).align(gold.text), gold.links).aer < 10
    assert model.cross_validate(gold).aer > 30


ODD_PAIRS = [
    ("", "a"),
    ("a", ""),
    ("a " * 1001, "b"),
    ("a", "b"),
    ("a " * 200, "b " * 200),
    ("| NULL <s>", "|||"),
]


@pytest.mark.parametrize("pairs", [[], ODD_PAIRS[:3], ODD_PAIRS[3:4], ODD_PAIRS])
@pytest.mark.usefixtures("brief_lessons")
def test_odd_pairs_keep_their_rows_and_links_stay_in_range(model, pairs):
    text = Bitext.from_lines([pair[0] for pair in pairs], [pair[1] for pair in pairs])
    own = Gold(text, Links.from_rows([(0, 0)] * bool(source and target) for source, target in pairs))
    for gold, saved in product([None, own, toy_gold(2)], [None, model]):
        links = align(text, AlignSettings(threshold=0.001), gold, model=saved).links
        assert (np.diff(links.offsets) > 0).tolist() == text.alignable.tolist()
        assert (links.source < text.source.lengths[links.rows]).all()
        assert (links.target < text.target.lengths[links.rows]).all()


def test_two_thousand_real_pairs_align_well_and_better_with_gold(data):
    folder = data / "hansards-en-fr"
    gold = read_gold(*(folder / f"gold-dev.{ending}" for ending in ("en", "fr", "links")))
    text = Bitext.read(folder / "mert.en", folder / "mert.fr") + Bitext.read(
        folder / "dev.en", folder / "dev.fr"
    )
    _, scores, model, *_ = align(text, AlignSettings(), gold)
    untaught = JointModel(model.levels, model.source, model.target)
    assert scores.aer < score_links(untaught.align(gold.text), gold.links).aer < 7
