"""Moses's tokeniser, mended for the scripts that it breaks, and run only where a line has punctuation.

This is the one module that replaces parts of sacremoses, so pyproject.toml bounds that package's version.
"""

from functools import cache, lru_cache
from itertools import groupby

import regex
from sacremoses import MosesTokenizer

from workbench.core.segmenting import separate_words

INNER_APOSTROPHE = r"(?<=[\p{L}\p{M}])['’](?=\p{L})"
CURLY_APOSTROPHE = regex.compile(r"(?<=[\p{L}\p{M}])’(?=\p{L})")
APOSTROPHE_SPLITS = {"en": " ’", "fr": "’ ", "it": "’ "}  # as Moses splits the straight one
# Punctuation that spells a word: Catalan col·labora, and the Hebrew acronym צה"ל and loan sound ג׳.
SPELLING_MARK = r"""(?<=\p{Latin})·(?=\p{Latin})|(?<=\p{Hebrew})(?:["״”](?=\p{Hebrew})|׳)"""
SUFFIX_COLON = r"(?<=[\p{L}\p{Nd}]):(?=\p{Ll})"  # Finnish and Swedish EU:n
JAPANESE_UNIT = regex.compile(
    r"\p{Han}\p{M}*|\p{Hiragana}[\p{Hiragana}\p{M}]*|\p{Katakana}[\p{Katakana}\p{M}ー]*"
)
DOTS = regex.compile(r"\.{2,}")
HIDDEN_DOT = "\x01"  # Moses has removed control characters by the time it hides dots


class Tokenizer(MosesTokenizer):
    def __init__(self, language: str, version: int) -> None:
        super().__init__(language)
        self._separate = separate_words if version > 1 else _separate_by_script
        # Moses cuts at combining accents, at joiners (Persian, emoji) and between letters unknown to it.
        in_word = rf"[\p{{Alphabetic}}\p{{Nd}}\p{{M}}\p{{Cf}}\s.'`,-]|{INNER_APOSTROPHE}"
        if version > 1:
            in_word += f"|{SPELLING_MARK}" + (f"|{SUFFIX_COLON}" if language in ("fi", "sv") else "")
        self.PAD_NOT_ISALNUM = regex.compile(rf"(?!{in_word})\X"), r" \g<0> "
        self.NON_SPECIFIC_APOSTROPHE = regex.compile(rf"(?!{INNER_APOSTROPHE})'"), " ' "
        self._cached_run = lru_cache(1 << 17)(self._tokenize_run)

    def tokenize_line(self, line: str) -> str:
        """The same as `tokenize_whole`, but faster.

        No rule changes a word of letters alone, or sees more of it than whether it starts in lower case. So
        the runs of other words between them are tokenised apart, and each distinct run only once.
        """
        words = self._separate(line).split()
        tokens: list[str] = []
        end = 0
        for is_plain, group in groupby(words, str.isalpha):
            run = list(group)
            start, end = end, end + len(run)
            if is_plain:
                tokens += run
            else:
                following = "" if end == len(words) else "x" if words[end][0].islower() else "X"
                tokens += self._cached_run("x" if start else "", " ".join(run), following)
        return " ".join(tokens)

    def tokenize_whole(self, line: str) -> list[str]:
        """The line's tokens, with every rule applied to all of it."""
        return self._apply_rules(self._separate(line))

    def _apply_rules(self, line: str) -> list[str]:
        text = self.tokenize(line, escape=False, return_str=True)
        return CURLY_APOSTROPHE.sub(APOSTROPHE_SPLITS.get(self.lang, "’"), text).split()

    def _tokenize_run(self, before: str, run: str, after: str) -> list[str]:
        """`before` and `after` are one-letter words that stand in for the run's neighbours, or are empty."""
        tokens = self._apply_rules(f"{before} {run} {after}")
        return tokens[len(before) : len(tokens) - len(after)]

    # sacremoses hides dots as the word DOTMULTI, and so turns that word into a dot.
    def replace_multidots(self, text: str) -> str:
        return DOTS.sub(lambda dots: f" {HIDDEN_DOT * len(dots[0])} ", text)

    def restore_multidots(self, text: str) -> str:
        return text.replace(HIDDEN_DOT, ".")

    # sacremoses builds a set of all letters in each call of these two.
    def islower(self, text: str) -> bool:
        return text.islower()

    def isanyalpha(self, text: str) -> bool:
        return any(map(str.isalpha, text))


def _separate_by_script(line: str) -> str:
    """Each kanji is a token, and so is each run of hiragana or of katakana."""
    return line if line.isascii() else JAPANESE_UNIT.sub(r" \g<0> ", line)


@cache
def tokenizer_for(language: str, version: int) -> Tokenizer:
    return Tokenizer(language, version)
