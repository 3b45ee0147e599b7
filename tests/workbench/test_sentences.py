import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from workbench.core.languages import base_language, closest_codes, fold_case, lowercase
from workbench.core.sentences import Sentence, sentences_of

PIECES = [*"aIİıiΣßẞ.,'’ \t\u00a0\x01\x1c\u200f日😀", "I\u0307", "z\u0307", " ", " ", "'s", "..."]


@settings(max_examples=300)
@given(st.lists(st.sampled_from(PIECES), max_size=14).map("".join), st.sampled_from(["en", "tr", None]))
def test_each_token_covers_its_own_characters_whatever_its_case(raw, language):
    dropped = dict.fromkeys([0x01, 0x200F] if language else [])
    [cased], [lower] = sentences_of([raw], language), sentences_of([raw], language, lowercase=True)
    assert [raw[token.start : token.end].translate(dropped) for token in cased] == cased.words
    assert [token[1:] for token in lower] == [token[1:] for token in cased]
    assert all(left.end <= right.start for left, right in zip(cased, cased.tokens[1:], strict=False))


def test_a_word_that_is_not_there_moves_no_other():
    assert [token[1:] for token in Sentence.located("A b", ["a", "x", "b"])] == [(0, 1), (1, 1), (2, 3)]


def test_turkish_has_two_letters_i():
    assert lowercase("İyi iyi IŞIK ışık", "tur") == "iyi iyi ışık ışık"
    assert lowercase("I", "en") == "i"
    assert fold_case("İI") == fold_case("İI".lower()) == fold_case("iı")


@pytest.mark.parametrize(
    ("code", "base"),
    [
        ("eng", "en"),
        ("fre", "fr"),
        ("zho_Hant", "zh"),
        ("cmn", "zh"),
        ("lvs_Latn", "lv"),
        ("x1", "x1"),
        ("", ""),
    ],
)
def test_a_language_has_one_base_code(code, base):
    assert base_language(code) == base


@pytest.mark.parametrize(
    ("wanted", "found", "chosen"),
    [
        ("zh-Hant", ["zh-CN", "zh-TW"], ["zh-TW"]),
        ("zh-Hant", ["zh-CN"], []),
        ("zh", ["zh-TW"], ["zh-TW"]),
        ("eng", ["de", "EN-GB", "en-US"], ["en-US", "EN-GB"]),
    ],
)
def test_a_language_takes_the_variants_in_its_script(wanted, found, chosen):
    assert closest_codes(wanted, found) == chosen
