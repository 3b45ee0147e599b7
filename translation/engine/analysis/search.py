"""Finding text as people type it in sentences that are split into tokens."""

import re
import unicodedata
from itertools import pairwise

from translation.engine.analysis.differences import Tokens


class TextSearch:
    """Ignores case, and the spaces that tokenisers put round punctuation and between Chinese words."""

    def __init__(self, text: str, whole_words: bool = False) -> None:
        text = " ".join(text.casefold().split())
        pattern = re.escape(text[:1])
        for earlier, letter in pairwise(re.findall(r" ?\S", text)):
            exact = _is_spaced(earlier[-1]) and _is_spaced(letter[-1])
            pattern += re.escape(letter) if exact else f" ?{re.escape(letter[-1])}"
        self._pattern = re.compile(rf"(?<!\S){pattern}(?!\S)" if whole_words else pattern)

    def finds(self, line: str) -> bool:
        """`line` is tokens joined by spaces."""
        return bool(self._pattern.search(line.casefold()))

    def places(self, tokens: Tokens) -> list[int]:
        """The tokens that the matches touch."""
        line = " ".join(tokens).casefold()
        spans = ([line.count(" ", 0, end) for end in found.span()] for found in self._pattern.finditer(line))
        return sorted({place for first, last in spans for place in range(first, last + 1)})


def _is_spaced(letter: str) -> bool:
    """Whether it belongs to a word in a script that has spaces between words."""
    return unicodedata.category(letter)[0] in "LMN" and unicodedata.east_asian_width(letter) not in ("W", "F")
