"""A sentence is its raw string, with its tokens as character ranges of it.

Models work on tokens. People read, and exports carry, the raw string. Ranges count code points.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple, Self

from workbench.core.languages import DOT_ABOVE, fold_case
from workbench.core.text import split_tokens
from workbench.core.tokenising import INVISIBLE_MARKS, TOKENISER_VERSION, tokenize_lines

# What a word may have lost or gained since it stood in the raw string: the tokeniser drops control
# characters and direction marks, and lower-casing adds or removes the dot above an i.
UNSTABLE = "".join(chr(code) for code in range(32) if not chr(code).isspace()) + INVISIBLE_MARKS + DOT_ABOVE
FARTHEST_SKIP = 1000  # characters that may lie between two words, white space apart


class Token(NamedTuple):
    text: str  # as models see it, so perhaps in lower case where the raw string is not
    start: int
    end: int  # exclusive


# As `Token._make`, in half the time. A long document or an export builds many thousands.
make_token = partial(tuple.__new__, Token)


@dataclass(frozen=True)
class Sentence:
    """It has a length, and can be indexed and iterated, by its tokens. Their ranges never overlap."""

    raw: str
    tokens: tuple[Token, ...]
    document: str = ""
    domain: str = ""

    @classmethod
    def from_tokens(cls, words: Sequence[str], document: str = "", domain: str = "") -> Self:
        """Text that came tokenised is its own raw string."""
        tokens, start = [], 0
        for word in words:
            end = start + len(word)
            tokens.append(make_token((word, start, end)))
            start = end + 1
        return cls(" ".join(words), tuple(tokens), document, domain)

    @classmethod
    def located(cls, raw: str, words: Sequence[str], document: str = "", domain: str = "") -> Self:
        """Find each of a tokeniser's words in the raw string that they came from, whatever their case.

        A word that the string does not hold gets an empty range after the word before it.
        """
        tokens = _find_verbatim(raw, words) or _find_folded(raw, words)
        return cls(raw, tuple(tokens), document, domain)

    @property
    def words(self) -> list[str]:
        return [token.text for token in self.tokens]

    def __len__(self) -> int:
        return len(self.tokens)

    def __getitem__(self, index: int) -> Token:
        return self.tokens[index]

    def __iter__(self) -> Iterator[Token]:
        return iter(self.tokens)


def sentences_of(
    lines: Iterable[str], language: str | None, lowercase: bool = False, version: int = TOKENISER_VERSION
) -> list[Sentence]:
    """Raw lines as sentences. With None for a language the lines are tokenised already, and stay as they are.

    `lowercase` changes the tokens' text, never the raw string. `version` is as in `tokenize_lines`.
    """
    if language is None:
        return [Sentence.located(line, split_tokens(line.lower() if lowercase else line)) for line in lines]
    lines = list(lines)
    tokenised = tokenize_lines(lines, language, lowercase, version)
    return [Sentence.located(raw, split_tokens(line)) for raw, line in zip(lines, tokenised, strict=True)]


def _find_verbatim(raw: str, words: Sequence[str]) -> list[Token] | None:
    """The usual, quick case: the string is the words and white space, and lower case moves no character."""
    lowered = raw.lower()
    if len(lowered) != len(raw):
        return None
    tokens, end = [], 0
    for word in words:
        start = lowered.find(word.lower(), end)
        if start < 0 or (start > end and not lowered[end:start].isspace()):
            return None
        end = start + len(word)
        tokens.append(make_token((word, start, end)))
    return None if lowered[end:].strip() else tokens


def _find_folded(raw: str, words: Sequence[str]) -> list[Token]:
    """Seek the words with case and unstable characters taken out of both, and trace each find back."""
    pieces = [_fold(character) for character in raw]
    folded = "".join(pieces)
    origins = [
        place for place, piece in enumerate(pieces) for _ in piece
    ]  # in `raw`, of each folded character
    tokens: list[Token] = []
    cursor = end = 0  # the end of the last word in `folded`, and in `raw`
    for word, following in zip(words, [*words[1:], ""], strict=False):
        sought = _fold(word)
        if not sought:
            limit = end + FARTHEST_SKIP
            start = raw.find(word, end, limit)
            start, end = (
                (start, start + len(word)) if start >= 0 and not _fold(raw[end:start]).strip() else (end, end)
            )
        elif (found := _find_near(folded, sought, cursor)) < 0:
            start = end
        else:
            cursor = found + len(sought)
            leading = len(word) - len(word.lstrip(UNSTABLE))
            start = max(end, origins[found] - leading)
            end = max(start, origins[cursor - 1] + 1)
            while raw[end : end + 1] == DOT_ABOVE and not following.startswith(DOT_ABOVE):
                end += 1
        tokens.append(Token(word, start, end))
    return tokens


def _fold(text: str) -> str:
    return "".join(character for character in fold_case(text) if character not in UNSTABLE)


def _find_near(text: str, word: str, cursor: int) -> int:
    """Like `find`, but bounded, so that many words that are not there cost no more than a pass."""
    blank = cursor
    while text[blank : blank + 1].isspace():
        blank += 1
    return text.find(word, cursor, blank + FARTHEST_SKIP + len(word))
