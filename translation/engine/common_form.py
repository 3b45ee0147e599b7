"""The form of a test set, to which every translation of it is brought, and the form that judges see."""

import html
import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple, Self

from translation.engine.metrics.settings import ScoreSettings, default_tokenizer
from workbench.core.sentences import Sentence
from workbench.core.text import split_tokens
from workbench.core.tokenising import TOKENISER_VERSION, detokenize, lowercaser, tokenize_lines

COMMON_STOPS = (".", "。")
OTHER_STOPS = (
    "।",
    "॥",
    "۔",
    "።",
    "։",
    "။",
    "។",
)  # Devanagari (two), Urdu, Ethiopic, Armenian, Burmese, Khmer
FULL_STOPS = COMMON_STOPS + OTHER_STOPS
MOSES_ESCAPE = re.compile("&(?:amp|apos|quot|lt|gt|#124|#91|#93);")


class Text(NamedTuple):
    """An output or a reference, as it came."""

    lines: Sequence[str]
    tokenized: bool


class CommonForm(NamedTuple):
    """How a test set's translations are scored. It follows from the set alone, so no score ever changes."""

    language: str
    tokenized: bool  # or else raw
    lowercase: bool
    tokenizer: str  # BLEU's
    version: int = TOKENISER_VERSION  # of our own tokeniser, when the set was uploaded

    @classmethod
    def of(
        cls,
        references: Sequence[Sequence[str]],
        language: str,
        tokenized: bool,
        lowercased: bool = False,
        version: int = TOKENISER_VERSION,
    ) -> Self:
        """The form of a set with these references. `lowercased` says that it was lowered on request."""
        tokenizer = default_tokenizer(language, references)
        caseless = bool(references) and (lowercased or is_lowercase(references[0]))
        if tokenized and tokenizer == "13a":
            tokenizer = "none"
        return cls(language, tokenized, caseless, tokenizer, version)

    @property
    def score_settings(self) -> ScoreSettings:
        return ScoreSettings(self.tokenizer, self.lowercase)

    def reference(self, lines: Sequence[str]) -> Text:
        """One of the set's references. A raw source may come with tokenised ones."""
        return Text(lines, self.tokenized or looks_tokenized(lines, otherwise=False))

    def lines(self, lines: Sequence[str], tokenized: bool) -> list[str]:
        """Lines as the metrics read them. `tokenized` says what they are now."""
        lines = self.readable(lines, tokenized)
        if self.tokenized and not tokenized:
            lines = self._tokenize(lines)
        return self._lower(lines) if self.lowercase else lines

    def readable(self, lines: Sequence[str], tokenized: bool) -> list[str]:
        """Lines as people read them: raw ones as they are, and tokens joined if the set is raw."""
        if not tokenized:
            return list(lines)
        lines = [MOSES_ESCAPE.sub(lambda found: html.unescape(found[0]), line) for line in lines]
        return lines if self.tokenized else [self._join(line) for line in lines]

    def tokens(self, lines: Sequence[str], tokenized: bool, ignore_case: bool = False) -> list[list[str]]:
        """The tokens of the lines as scored. `ignore_case` lowers them afterwards, so that none moves."""
        lines = self.lines(lines, tokenized)
        if not self.tokenized:
            lines = self._tokenize(lines)
        return list(map(split_tokens, self._lower(lines) if ignore_case else lines))

    def respaced(self, line: str) -> str:
        """A raw line with the spaces that it would have if it had come as tokens."""
        return self._join(self._tokenize([line])[0])

    def _tokenize(self, lines: Sequence[str]) -> list[str]:
        return tokenize_lines(lines, self.language, version=self.version)

    def _join(self, tokens: str) -> str:
        return detokenize(split_tokens(tokens.replace(" @-@ ", "-")), self.language, version=self.version)

    def _lower(self, lines: Sequence[str]) -> list[str]:
        return list(map(lowercaser(self.language, self.version), lines))


class BlindForm(NamedTuple):
    """How some outputs are shown to judges: as raw text, unless that would give a system away."""

    language: str
    tokenized: bool  # the set and all of the outputs came as tokens, so there is no raw text to show
    lowercase: bool  # an output has no capitals, so none may have any
    respaced: bool  # only some came as tokens, so all are spaced by one detokeniser
    version: int = TOKENISER_VERSION

    @classmethod
    def of(cls, form: CommonForm, outputs: Sequence[Text]) -> Self:
        """For these outputs of a test set in this form."""
        tokenized = [output.tokenized for output in outputs]
        return cls(
            form.language,
            tokenized=form.tokenized and all(tokenized),
            lowercase=any(is_lowercase(output.lines) for output in outputs),
            respaced=any(tokenized) and not all(tokenized),
            version=form.version,
        )

    @property
    def description(self) -> str:
        """For researchers."""
        words = "Judges see the outputs' own tokens" if self.tokenized else "Judges see raw text"
        if self.respaced:
            words += ", spaced by one detokeniser because only some outputs are tokenised"
        if self.lowercase:
            words += ", and in lower case because an output has no capitals"
        return f"{words}."

    def sentence(self, line: str, tokenized: bool, document: str = "", domain: str = "") -> Sentence:
        """A line of an output or a reference. Case goes first, because it sways the tokeniser."""
        form = CommonForm(self.language, self.tokenized, self.lowercase, "none", self.version)
        raw = form.lines([line], tokenized)[0]
        if self.respaced:
            raw = form.respaced(raw)
        return Sentence.located(raw, form.tokens([raw], self.tokenized)[0], document, domain)


def is_lowercase(texts: Iterable[str]) -> bool:
    """Whether there are small letters and nothing to lower. `str.islower` would trip on a sign such as ℝ."""
    text = "".join(texts)
    return text == text.lower() != text.upper()


def looks_tokenized(lines: Sequence[str], otherwise: bool) -> bool:
    """Whether most final full stops stand alone. `otherwise` is the answer for a text with none."""
    ends = [line.rstrip()[-2:] for line in lines if line.rstrip().endswith(FULL_STOPS)]
    return 2 * sum(end.startswith(" ") for end in ends) > len(ends) if ends else otherwise


def has_other_stops(lines: Sequence[str]) -> bool:
    """Whether more lines end in one of OTHER_STOPS than in a common full stop."""
    ends = [line.rstrip()[-1:] for line in lines]
    return sum(end in OTHER_STOPS for end in ends) > sum(end in COMMON_STOPS for end in ends)
