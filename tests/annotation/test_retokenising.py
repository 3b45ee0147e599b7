"""Correcting tokens. The oracle gives each old word a name, and follows the names through the edits."""

import random

import pytest

from annotation.engine.consistency import AnnotatedPair, inconsistencies
from annotation.engine.retokenising import SIDES, Edit, checked, corrected
from annotation.kinds.links.answers import stored_answer
from annotation.kinds.links.carrying import carried_answer
from workbench.core.errors import InputError
from workbench.core.sentences import Sentence, sentences_of


def random_edit(chance, lengths):
    """A split, a join or a new spelling. Few letters make words look alike, so that only places tell."""
    side = chance.choice(SIDES)
    start = chance.randrange(lengths[side])
    taken, given = chance.choice([(1, 1), (1, 2), (1, 3), (2, 1), (3, 1)])
    words = ["".join(chance.choices("abж字", k=chance.randint(1, 3))) for _ in range(given)]
    return Edit(side, start, min(start + taken, lengths[side]), words)


def followed(names, edit):
    """`names` has, for each token, the original words that it stands for."""
    merged = frozenset().union(*names[edit.start : edit.end])
    return [*names[: edit.start], *[merged] * len(edit.words), *names[edit.end :]]


def links_by_name(links, names):
    """What links should be: wherever two tokens stand for linked words, and Sure if any of those was."""
    return [
        [i, j, any(strengths)]
        for i, sources in enumerate(names["source"])
        for j, targets in enumerate(names["target"])
        if (strengths := [sure for source, target, sure in links if source in sources and target in targets])
    ]


@pytest.mark.parametrize("seed", range(4))
def test_no_link_ever_moves_to_another_word(seed):
    chance = random.Random(seed)
    for _ in range(150):
        sentences = {
            side: Sentence.from_tokens(chance.choices("ab", k=chance.randint(1, 7))) for side in SIDES
        }
        names = {side: [frozenset([word]) for word in range(len(sentences[side]))] for side in SIDES}
        cells = [(i, j) for i in range(len(names["source"])) for j in range(len(names["target"]))]
        links = [(*cell, chance.random() < 0.6) for cell in cells if chance.random() < 0.2]
        alone = {word for word in range(len(names["source"])) if all(link[0] != word for link in links)}
        answer = stored_answer(links, null_source=alone)
        for _ in range(5):
            edit = random_edit(chance, {side: len(names[side]) for side in SIDES})
            before = sentences[edit.side]
            after = sentences[edit.side] = corrected(before, edit)
            names[edit.side] = followed(names[edit.side], edit)
            answer = carried_answer(answer, edit)
            assert answer["links"] == links_by_name(links, names)
            assert answer["null_source"] == [at for at, own in enumerate(names["source"]) if own <= alone]
            assert after.words == [*before.words[: edit.start], *edit.words, *before.words[edit.end :]]
            assert [after.raw[token.start : token.end].replace(" ", "") for token in after] == after.words


@pytest.mark.parametrize(
    ("raw", "lowercase", "edit", "new_raw", "written"),
    [
        ("See 'General rules.", False, (1, 2, "' General"), None, ["See", "'", "General", "rules", "."]),
        ("A data  base.", False, (1, 3, "database"), None, ["A", "data  base", "."]),
        ("Teh cat, too", False, (0, 1, "The"), "The cat, too", ["The", "cat", ",", "too"]),
        (
            "The Comission met.",
            True,
            (1, 2, "commission"),
            "The Commission met.",
            ["The", "Commission", "met", "."],
        ),
        (
            "The Kommission met.",
            True,
            (1, 2, "commission"),
            "The Commission met.",
            ["The", "Commission", "met", "."],
        ),
        ("Hte EUORPE.", True, (0, 1, "the"), "The EUORPE.", ["The", "EUORPE", "."]),
        ("In EUORPE.", True, (1, 2, "europe"), "In EUROPE.", ["In", "EUROPE", "."]),
        ("Old MacDonald.", True, (1, 2, "mcdonald"), "Old McDonald.", ["Old", "McDonald", "."]),
        ("The WorldBank.", True, (1, 2, "World Bank"), None, ["The", "World", "Bank", "."]),
    ],
)
def test_the_raw_text_changes_only_with_the_letters(raw, lowercase, edit, new_raw, written):
    words = raw.replace(".", " .").replace(",", " ,").split()
    sentence = Sentence.located(raw, [word.lower() if lowercase else word for word in words])
    after = corrected(sentence, checked(Edit("source", *edit[:2], edit[2].split()), sentence))
    assert (after.raw, [after.raw[token.start : token.end] for token in after]) == (new_raw or raw, written)
    assert lowercase == (after.words == [word.lower() for word in after.words])


@pytest.mark.parametrize(
    ("edit", "problem"),
    [
        ((0, 2, ["x", "y"]), "join them first"),
        ((1, 1, ["x"]), "outside"),
        ((1, 3, ["x"]), "outside"),
        ((0, 1, []), "Type the right words"),
        ((0, 1, ["x\ny"]), "hold a space"),
        ((0, 1, ["a"]), "already"),
    ],
)
def test_an_edit_that_says_nothing_or_could_misplace_a_link_is_refused(edit, problem):
    with pytest.raises(InputError, match=problem):
        checked(Edit("source", *edit), sentences_of(["a b"], None)[0])


def test_words_that_are_joined_and_then_cut_elsewhere_keep_their_place_in_the_raw_text():
    sentence = Sentence.located("Thec at sat", ["thec", "at", "sat"])
    for edit in (Edit("source", 0, 2, ["thecat"]), Edit("source", 0, 1, ["the", "cat"])):
        sentence = corrected(sentence, checked(edit, sentence))
    assert [sentence.raw[token.start : token.end] for token in sentence] == ["The", "c at", "sat"]


def test_a_correction_is_lowered_as_its_language_was():
    sentence = Sentence.located("İstnbul Işk", ["istnbul", "ışk"])
    for place, typed in enumerate(["İstanbul", "Işık"]):
        sentence = corrected(sentence, checked(Edit("source", place, place + 1, [typed]), sentence, "tr"))
    assert (sentence.raw, sentence.words) == ("İstanbul Işık", ["istanbul", "ışık"])


def test_words_that_are_nearly_always_linked_come_first():
    pairs = [AnnotatedPair(key, ["The", "cat"], ["el", "gato"], [(0, 0), (1, 1)]) for key in range(3)]
    pairs += [
        AnnotatedPair(3, ["the", "cat"], ["el", "gato"], [(0, 0), (0, 1)]),
        AnnotatedPair(4, ["cat"], ["can"], []),
    ]
    assert inconsistencies(pairs) == [("cat", "gato", [0, 1, 2], [3]), ("the", "gato", [3], [0, 1, 2])]
