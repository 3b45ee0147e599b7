"""A sentence is its raw string, with its tokens as character ranges of it.

Models work on tokens. People read, and exports carry, the raw string. Ranges count code points.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

from workbench.core.text import split_tokens


class Token(NamedTuple):
    text: str  # as models see it, so perhaps in lower case where the raw string is not
    start: int
    end: int  # exclusive


@dataclass(frozen=True)
class Sentence:
    raw: str
    tokens: tuple[Token, ...]
    document: str = ""
    domain: str = ""

    @classmethod
    def from_tokens(cls, words: Sequence[str], document: str = "", domain: str = "") -> Self:
        """Text that came tokenised is its own raw string."""
        return cls.located(" ".join(words), words, document, domain)

    @classmethod
    def from_tokenized_line(cls, line: str, document: str = "", domain: str = "") -> Self:
        return cls.located(line, split_tokens(line), document, domain)

    @classmethod
    def located(cls, raw: str, words: Sequence[str], document: str = "", domain: str = "") -> Self:
        """Find each of a tokeniser's words in the raw string that they came from, whatever their case."""
        tokens, end = [], 0
        lowered = "".join(character.lower()[0] for character in raw)  # as long as `raw`, unlike raw.lower()
        for word in words:
            start = lowered.find("".join(character.lower()[0] for character in word), end)
            start, end = (end, end) if start < 0 else (start, start + len(word))
            tokens.append(Token(word, start, end))
        return cls(raw, tuple(tokens), document, domain)

    @property
    def words(self) -> list[str]:
        return [token.text for token in self.tokens]

    def __len__(self) -> int:
        return len(self.tokens)

    def __getitem__(self, index: int) -> Token:
        return self.tokens[index]
