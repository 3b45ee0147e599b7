"""From raw text to tokens and back, in any language.

Stored corpora and systems keep the version of the tokeniser that made them, since new text must be cut as
their own was. Version 1 knows languages by two-letter codes, cuts Japanese by script and Thai not at all,
keeps direction marks, and has one lower case for all languages.
"""

import unicodedata
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from itertools import pairwise

import regex

from workbench.core import languages
from workbench.core.languages import base_language, subtags
from workbench.core.segmenting import SOUTH_EAST_ASIAN, chinese_words

TOKENISER_VERSION = 2

CHINESE = frozenset({"zh", "zho", "chi", "cmn", "yue"})
UNSPACED = CHINESE | {"ja", "jpn"}
TRADITIONAL_SUBTAGS = frozenset({"hant", "tw", "hk", "mo"})
# Marks of direction and byte order, which are no part of any word, and would hide a full stop before them.
INVISIBLE_MARKS = "\u061c\u200e\u200f\u202a\u202b\u202c\u202d\u202e\u2066\u2067\u2068\u2069\ufeff"
INVISIBLE_MARK = regex.compile(f"[{INVISIBLE_MARKS}]")
ZERO_WIDTH_SPACE = "\u200b"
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
SOUTH_EAST_ASIAN_PAIR = regex.compile(f"{SOUTH_EAST_ASIAN}{{2}}")


def tokenize_lines(
    lines: Iterable[str], language: str, lowercase: bool = False, version: int = TOKENISER_VERSION
) -> list[str]:
    """Each line's tokens, joined by single spaces.

    Only white space, control characters and direction marks are changed. Give the `version` of a stored
    corpus or system whose tokens these must match.
    """
    if version > 1:
        lines = map(_without_invisible_marks, lines)
    tokenised = map(_line_tokeniser(language, version), lines)
    return list(map(lowercaser(language, version), tokenised) if lowercase else tokenised)


def lowercaser(language: str, version: int = TOKENISER_VERSION) -> Callable[[str], str]:
    """The function by which a version of the tokeniser turns this language into lower case."""
    return partial(languages.lowercase, language=language) if version > 1 else str.lower


def _line_tokeniser(language: str, version: int) -> Callable[[str], str]:
    code = _rules_code(language, version)
    if code not in CHINESE:
        from workbench.core.moses_tokenizer import tokenizer_for  # slow to import

        return tokenizer_for(code, version).tokenize_line
    if version > 1:
        named = set(subtags(language))
        traditional = bool(named & TRADITIONAL_SUBTAGS) and "hans" not in named
        return lambda line: " ".join(chinese_words(line, traditional))
    import rjieba

    return lambda line: " ".join(" ".join(rjieba.cut(line)).split())


def _rules_code(language: str, version: int) -> str:
    return base_language(language) if version > 1 else subtags(language)[0]


def _without_invisible_marks(line: str) -> str:
    return line if line.isprintable() else INVISIBLE_MARK.sub("", line).replace(ZERO_WIDTH_SPACE, " ")


def detokenize(tokens: Sequence[str], language: str, version: int = TOKENISER_VERSION) -> str:
    """The tokens as running text. Only the spaces between them are decided: no character is changed."""
    code = _rules_code(language, version)
    spaced = [not _are_joined(left, right, code, version) for left, right in pairwise(tokens)]
    spaced = [False, *spaced, False]  # spaced[n] is the gap before token n
    for position, opens in _quotation_marks(tokens):
        if not (code == "fr" and tokens[position] in FRENCH_SPACED):
            spaced[position + opens] = False
    return "".join(" " * space + token for space, token in zip(spaced, tokens, strict=False))


def _are_joined(left: str, right: str, code: str, version: int) -> bool:
    if version > 1 and SOUTH_EAST_ASIAN_PAIR.fullmatch(left[-1:] + right[:1]):
        return True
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
    kinds = set(map(unicodedata.bidirectional, set(text)))
    if "L" in kinds and kinds.isdisjoint(("R", "AL")):
        return False  # most texts, and no letters need counting
    directions = list(map(unicodedata.bidirectional, text))
    leftward, rightward = directions.count("R") + directions.count("AL"), directions.count("L")
    if leftward or rightward:
        return leftward > rightward
    if script := next((subtag for subtag in subtags(language)[1:] if len(subtag) == 4), None):
        return script in RIGHT_TO_LEFT_SCRIPTS
    return not RIGHT_TO_LEFT_LANGUAGES.isdisjoint({base_language(language), subtags(language)[0]})
