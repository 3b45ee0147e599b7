"""How one side of a system's text is tokenised, cased and tagged."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import compress
from typing import Any, NamedTuple

from translation.engine.common_form import is_lowercase
from translation.engine.model import Factored
from translation.engine.settings import SystemSettings
from workbench.core.compute.arrays import Array
from workbench.core.corpus import Corpus
from workbench.core.progress import note
from workbench.core.tagging.analyser import Analyser
from workbench.core.tokenising import TOKENISER_VERSION, detokenize, lowercaser, tokenize_lines


class Treebank(NamedTuple):
    name: str
    lines: Sequence[str]  # CoNLL-U


class Side(NamedTuple):
    """One side of a training text, with whatever the user has to tag it by."""

    text: Factored
    language: str = ""
    treebank: Treebank | None = None
    tokeniser: int = TOKENISER_VERSION  # the version that cut the text


@dataclass(frozen=True, eq=False)
class Preprocessing:
    language: str
    lowercase: bool
    analyser: Analyser | None  # where the system uses tags
    tokeniser: int = TOKENISER_VERSION  # the version that cut the training text

    @classmethod
    def learn(cls, side: Side, settings: SystemSettings) -> "Preprocessing":
        """Tags come from the text's factors, or else from a treebank, or else from induced classes."""
        words, tags, lemmas = side.text
        lowercase = is_lowercase(compress(words.words, words.counts))
        if not settings.uses_tags:
            analyser = None
            if side.treebank:
                note(f"{settings.system} uses no tags, so {side.treebank.name} is not read.")
        elif tags is not None and lemmas is not None:
            analyser = Analyser.from_factors(words, tags, lemmas, side.language)
        elif side.treebank:
            analyser = Analyser.from_treebank(
                side.treebank.lines, side.treebank.name, side.language, lowercase, side.tokeniser
            )
        else:
            analyser = Analyser.induce(words, side.language)
        return cls(side.language, lowercase, analyser, side.tokeniser)

    @classmethod
    def from_stored(cls, record: Mapping[str, Any], arrays: Mapping[str, Array]) -> "Preprocessing":
        analyser = record["annotator"] and Analyser.from_stored(record["annotator"], arrays)
        return cls(record["language"], record["lowercase"], analyser, record.get("tokeniser", 1))

    def to_stored(self) -> tuple[dict[str, Any], Mapping[str, Array]]:
        record, arrays = self.analyser.to_stored() if self.analyser else (None, {})
        return {
            "language": self.language,
            "lowercase": self.lowercase,
            "annotator": record,
            "tokeniser": self.tokeniser,
        }, arrays

    def summary(self) -> dict[str, Any]:
        tags = self.analyser and {"source": self.analyser.source, "description": self.analyser.description}
        return {"language": self.language, "lowercase": self.lowercase, "tags": tags}

    def cased(self, text: str) -> str:
        """The text in lower case, if the system knows no other."""
        return lowercaser(self.language, self.tokeniser)(text) if self.lowercase else text

    def tokenize(self, raw_lines: Sequence[str]) -> Factored:
        return Factored(
            Corpus.from_lines(tokenize_lines(raw_lines, self.language, self.lowercase, self.tokeniser))
        )

    def detokenize(self, text: Corpus) -> list[str]:
        return [detokenize(text.sentence(row), self.language, self.tokeniser) for row in range(len(text))]

    def prepare(self, text: Factored, settings: SystemSettings) -> Factored:
        """The text with the factors that the system uses. Its own serve if the training text had some too."""
        if self.analyser is None:
            return Factored(text.words)
        words, tags, lemmas = text if self.analyser.source == "factors" else Factored(text.words)
        if tags is None:
            tags = self.analyser.tags(words)
        if lemmas is None and settings.factored:
            lemmas = self.analyser.lemmas(words, tags)
        return Factored(words, tags, lemmas if settings.factored else None)
