"""One tokenisation and casing for all translations of a text, so that form tells nothing of their makers."""

import html
import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from translation.engine.metrics.settings import ScoreSettings
from workbench.core.text import split_tokens
from workbench.core.tokenising import CHINESE, base_language, detokenize, tokenize_lines

FULL_STOPS = (".", "。")
MOSES_ESCAPE = re.compile("&(?:amp|apos|quot|lt|gt|#124|#91|#93);")


class CommonForm(NamedTuple):
    """The most that all of the translations and references can supply."""

    language: str
    tokenized: bool  # all came as tokens, which stay as they are; otherwise all become raw text
    lowercase: bool

    @property
    def key(self) -> str:
        return f"{'tokens' if self.tokenized else 'running'}-{'lower' if self.lowercase else 'cased'}"

    @property
    def score_settings(self) -> ScoreSettings:
        chinese = base_language(self.language) in CHINESE
        return ScoreSettings("zh" if chinese else "none" if self.tokenized else "13a", self.lowercase)

    def lines(self, lines: Sequence[str], tokenized: bool) -> list[str]:
        """Lines as the metrics read them. `tokenized` says what they are now."""
        if tokenized:
            lines = [MOSES_ESCAPE.sub(lambda found: html.unescape(found[0]), line) for line in lines]
        if tokenized and not self.tokenized:
            lines = [detokenize(split_tokens(line.replace(" @-@ ", "-")), self.language) for line in lines]
        return [line.lower() for line in lines] if self.lowercase else list(lines)

    def tokens(self, lines: Sequence[str], tokenized: bool) -> list[list[str]]:
        """Lines as people see them. Case goes first, because it sways the tokeniser."""
        lines = self.lines(lines, tokenized)
        return list(map(split_tokens, lines if self.tokenized else tokenize_lines(lines, self.language)))


def is_lowercase(texts: Iterable[str]) -> bool:
    """Whether there are small letters and nothing to lower. `str.islower` would trip on a sign such as ℝ."""
    text = "".join(texts)
    return text == text.lower() != text.upper()


def looks_tokenized(lines: Sequence[str], otherwise: bool) -> bool:
    """Whether most final full stops stand alone. `otherwise` is the answer for a text with none."""
    ends = [line.rstrip()[-2:] for line in lines if line.rstrip().endswith(FULL_STOPS)]
    return 2 * sum(end.startswith(" ") for end in ends) > len(ends) if ends else otherwise
