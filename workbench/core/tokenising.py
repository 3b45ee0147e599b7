"""From raw text to tokens and back, in any language."""

import unicodedata
from collections.abc import Iterable, Sequence
from itertools import pairwise

import regex

from workbench.core import languages
from workbench.core.languages import base_language

TOKENISER_VERSION = 1
CHINESE = frozenset({"zh", "zho", "chi", "cmn", "yue"})
UNSPACED = CHINESE | {"ja", "jpn"}
RIGHT_TO_LEFT_LANGUAGES = frozenset(
    {"ar", "arc", "arz", "ckb", "dv", "fa", "he", "iw", "ks", "prs", "ps", "sd", "syr", "ug", "ur", "yi"}
)
RIGHT_TO_LEFT_SCRIPTS = frozenset({"adlm", "arab", "hebr", "nkoo", "rohg", "syrc", "thaa"})

CLOSERS = {'"': '"', "'": "'", "„": '“”"', "‚": "‘’", "“": "”", "‘": "’", "«": "»", "»": "«", "”": "”"}
OPENING = regex.compile(r"[\p{Ps}¿¡/]+")
CLOSING = regex.compile(r"[\p{Pe}\p{Terminal_Punctuation}…%’/]+")
FRENCH_SPACED = frozenset("?!:;%«»")
CONTRACTION = regex.compile(r"['’]\p{L}+")
ELISION = regex.compile(r".*\p{L}['’]")
IDEOGRAPHIC = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}ー\u3000-\u303f\uff00-\uff65]")


def tokenize_lines(
    lines: Iterable[str], language: str, lowercase: bool = False, version: int = TOKENISER_VERSION
) -> list[str]:
    """Each line's tokens, joined by single spaces. Only white space and control characters are changed."""
    code = base_language(language)
    if code in CHINESE:
        import rjieba

        tokenised = (" ".join(" ".join(rjieba.cut(line)).split()) for line in lines)
    else:
        from workbench.core.moses_tokenizer import tokenizer_for

        tokenised = (tokenizer_for(code).tokenize_line(line) for line in lines)
    return [languages.lowercase(line, language) for line in tokenised] if lowercase else list(tokenised)


def detokenize(tokens: Sequence[str], language: str) -> str:
    """The tokens as running text. Only the spaces between them are decided: no character is changed."""
    code = base_language(language)
    spaced = [not _are_joined(left, right, code) for left, right in pairwise(tokens)]
    spaced = [False, *spaced, False]  # spaced[n] is the gap before token n
    for position, opens in _quotation_marks(tokens):
        if not (code == "fr" and tokens[position] in FRENCH_SPACED):
            spaced[position + opens] = False
    return "".join(" " * space + token for space, token in zip(spaced, tokens, strict=False))


def _are_joined(left: str, right: str, code: str) -> bool:
    ideographic = bool(IDEOGRAPHIC.match(left[-1:])) + bool(IDEOGRAPHIC.match(right))
    if ideographic >= (1 if code in UNSPACED else 2):
        return True
    if code == "fr" and right in FRENCH_SPACED:
        return False
    return bool(
        (OPENING.fullmatch(left) and left not in CLOSERS)
        or CLOSING.fullmatch(right)
        or (len(left) == 1 and unicodedata.category(left) == "Sc" and right[:1].isdigit())
        or (code == "en" and CONTRACTION.fullmatch(right))
        or (code in ("fr", "it") and ELISION.fullmatch(left))
    )


def _quotation_marks(tokens: Sequence[str]) -> Iterable[tuple[int, bool]]:
    """The position of each quotation mark, and whether it opens a quotation."""
    opened: list[str] = []
    for position, token in enumerate(tokens):
        if opened and len(token) == 1 and token in CLOSERS[opened[-1]]:
            opened.pop()
            yield position, False
        elif token in CLOSERS:
            is_possessive = token == "'" and position > 0 and tokens[position - 1].endswith("s")
            is_closed_later = any(closer in tokens[position + 1 :] for closer in CLOSERS[token])
            opens = is_closed_later or not (is_possessive or token in "»”" or position == len(tokens) - 1)
            if opens:
                opened.append(token)
            yield position, opens


def is_right_to_left(language: str = "", text: str = "") -> bool:
    """Whether to set a text from right to left: by most of its letters, or without any by its language."""
    directions = [unicodedata.bidirectional(character) for character in text]
    leftward, rightward = directions.count("R") + directions.count("AL"), directions.count("L")
    if leftward or rightward:
        return leftward > rightward
    code, *subtags = languages.subtags(language)
    if script := next((subtag for subtag in subtags if len(subtag) == 4), None):
        return script in RIGHT_TO_LEFT_SCRIPTS
    return code in RIGHT_TO_LEFT_LANGUAGES
