"""How the metrics read text: which tokeniser cuts it into words, and whether case counts."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain, islice
from typing import Self

import regex

from workbench.core.languages import base_language
from workbench.core.options import Settings, option
from workbench.core.tokenising import CHINESE

AUTO = "auto"
# Japanese, Thai, Lao, Khmer, Burmese, Tibetan and Dzongkha, which put no spaces between words.
SCORED_BY_CHARACTER = frozenset({"ja", "th", "lo", "km", "my", "bo", "dz"})
SAMPLE_LINES = 2000  # enough to tell a script
HAN = regex.compile(r"\p{Han}")
OTHER_UNSPACED = regex.compile(r"[\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}]")
WORD = regex.compile(r"[\p{L}\p{M}]+")


@dataclass(frozen=True)
class ScoreSettings(Settings):
    tokenize: str = option(
        AUTO,
        "How scores cut text into words: 13a or intl for raw text, none for tokenised text, zh for Chinese, "
        "char for other scripts without spaces. auto goes by the language, or else by the references' script",
        choices=[AUTO, "13a", "none", "zh", "char", "intl"],
        advanced=False,
    )
    lowercase: bool = option(False, "Compare without case", advanced=False)
    language: str = option("", "The code of the references' language, such as ja", advanced=False)

    def settled(self, references: Sequence[Sequence[str]]) -> Self:
        """These settings, with a tokeniser in place of `auto`."""
        if self.tokenize != AUTO:
            return self
        return replace(self, tokenize=default_tokenizer(self.language, references))


def default_tokenizer(language: str, references: Sequence[Sequence[str]]) -> str:
    """BLEU's tokeniser for raw text: `zh` or `char` if words are not parted by spaces, and else `13a`."""
    code = base_language(language)
    if code in CHINESE:
        return "zh"
    if code in SCORED_BY_CHARACTER:
        return "char"
    sample = " ".join(islice(chain(*references), SAMPLE_LINES))
    sample, han = HAN.subn(" ", sample)
    sample, others = OTHER_UNSPACED.subn(" ", sample)
    if han + others <= len(WORD.findall(sample)):  # a name or a quotation in a text that has spaces
        return "13a"
    return "char" if 10 * others > han else "zh"  # Japanese has far more kana than that, and Chinese none
