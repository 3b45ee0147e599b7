import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sacremoses import MosesTokenizer

from workbench.core.moses_tokenizer import tokenizer_for
from workbench.core.text import read_lines
from workbench.core.tokenising import detokenize, is_right_to_left, tokenize_lines

CASES = [
    (
        "en",
        'Mr. Smith said: "It\'s $5,300.50 (or 3%)."',
        'Mr. Smith said : " It \'s $ 5,300.50 ( or 3 % ) . "',
    ),
    ("en-GB", "They don’t like the States' “plan”...", "They don ’t like the States ' “ plan ” ..."),
    ("en", "DOTMULTI & NULL", "DOTMULTI & NULL"),
    ("fr_CA", "L'homme dit « oui » !", "L' homme dit « oui » !"),
    ("es", "¿Que\u0301 dice la Directiva 2004/18/CE?", "¿ Que\u0301 dice la Directiva 2004 / 18 / CE ?"),
    ("de", "Er sagt „ja“, sie »nein«.", "Er sagt „ ja “ , sie » nein « ."),
    ("uk", "Це м'яч.", "Це м'яч ."),
    ("fa", "می\u200cخواهم؟", "می\u200cخواهم ؟"),
    ("ko", "한국어 문장입니다.", "한국어 문장입니다 ."),
    ("zh-CN", "我们喜欢北京。", "我们 喜欢 北京 。"),
    ("ja", "日本のコーヒーです。", "日本 の コーヒー です 。"),
    ("tha", "ฉันชอบกินข้าว", "ฉัน ชอบ กิน ข้าว"),
    ("eng_Latn", "It's late.", "It 's late ."),
    ("ca", "Ell col·labora.", "Ell col·labora ."),
    ("fi", "EU:n jäsen: Suomi", "EU:n jäsen : Suomi"),
    ("he", 'צה"ל בארה"ב', 'צה"ל בארה"ב'),
    ("zh", "花了1,000美元。", "花 了 1,000 美元 。"),
    ("zh", "在12:30见", "在 12:30 见"),
    ("zh", "在café见👩\u200d👧", "在 café 见 👩\u200d👧"),
    ("zh", "我們在臺灣學習。", "我們 在 臺灣 學習 。"),
    ("zh-Hant", "我們在臺灣學習。", "我們 在 臺灣 學習 。"),
    ("unheard-of", "Hi 👩\u200d👧!", "Hi 👩\u200d👧 !"),
    ("en", "", ""),
]


@pytest.mark.parametrize(("language", "raw", "tokens"), CASES)
def test_text_is_tokenised_and_restored(language, raw, tokens):
    assert tokenize_lines([raw], language) == [tokens]
    assert detokenize(tokens.split(), language) == raw


def test_direction_marks_hide_no_full_stop():
    assert tokenize_lines(["نعم.\u200f", "\u202bכן.\u202c"], "ar") == ["نعم .", "כן ."]


@pytest.mark.parametrize(
    ("language", "raw", "tokens"),
    [
        ("ja", "日本のコーヒー", "日 本 の コーヒー"),
        ("tr", "IŞIK", "işik"),
        ("eng", "It's", "it's"),
        ("zh", "1,000", "1 , 000"),
    ],
)
def test_the_first_version_cuts_as_it_did(language, raw, tokens):
    assert tokenize_lines([raw], language, lowercase=True, version=1) == [tokens]


PIECES = [*"aZé5.,'’`-( \u00a0\x01日", " ", " ", " ", "No", "Mr", "s", " the ", " The ", ".."]


@settings(max_examples=400)
@given(st.lists(st.sampled_from(PIECES), max_size=16).map("".join), st.sampled_from(["en", "fr", "lv"]))
def test_tokenising_runs_apart_changes_nothing(line, language):
    assert tokenize_lines([line], language) == [" ".join(tokenizer_for(language, 2).tokenize_whole(line))]


@pytest.mark.parametrize("language", ["en", "lv"])
def test_real_text_is_tokenised_as_moses_does(data, language):
    lines = read_lines(data / "acquis-en-lv" / f"mert.{language}")
    moses = MosesTokenizer(language)
    assert tokenize_lines(lines, language) == [" ".join(moses.tokenize(line, escape=False)) for line in lines]


@pytest.mark.parametrize(
    ("language", "text", "expected"),
    [
        ("ar_EG", "", True),
        ("az-Arab", "123", True),
        ("sd-Deva", "", False),
        ("en", "", False),
        ("xx", "PC שלום עולם", True),
        ("ar", "buckwalter", False),
    ],
)
def test_direction_follows_the_letters_or_else_the_language(language, text, expected):
    assert is_right_to_left(language, text) is expected


@pytest.mark.parametrize("language", ["en", "zh"])
def test_the_command_writes_one_line_for_each_line(command, language):
    text = "\ufeffOne,\u2028two\r\n\n\tA\x0c<B>"
    result = command("tokenize", "--language", language, "--lowercase", stdin=text)
    assert result == (0, "one , two\n\na < b >\n", "")
