"""How one side of a system's text is tokenised, cased and tagged."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import compress
from typing import Any

from translation.engine.common_form import is_lowercase
from translation.engine.evalset import EvalSet
from translation.engine.model import Factored, Hypotheses, TrainingSide
from translation.engine.settings import SystemSettings
from translation.engine.truecasing import Truecaser
from workbench.core import store
from workbench.core.compute.arrays import Array, row_numbers
from workbench.core.corpus import Corpus
from workbench.core.progress import note
from workbench.core.tagging.analyser import Analyser
from workbench.core.tokenising import TOKENISER_VERSION, detokenize, lowercaser, tokenize_lines


@dataclass(frozen=True, eq=False)
class Preprocessing:
    language: str
    lowercase: bool
    analyser: Analyser | None  # where the system uses tags
    tokeniser: int = TOKENISER_VERSION  # the version that cut the training text
    truecaser: Truecaser | None = None

    @classmethod
    def learn(cls, side: TrainingSide, settings: SystemSettings) -> "Preprocessing":
        """Tags come from the text's factors, or else from a treebank, or else from induced classes."""
        words, tags, lemmas = side.text
        lowercase = is_lowercase(compress(words.words, words.counts))
        truecaser = Truecaser.learn(words, side.language) if settings.truecase and not lowercase else None
        if truecaser and not truecaser.common_words:  # a script without case
            truecaser = None
        words = truecaser.truecased(words) if truecaser else words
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
        return cls(side.language, lowercase, analyser, side.tokeniser, truecaser)

    @classmethod
    def from_stored(cls, record: Mapping[str, Any], arrays: Mapping[str, Array]) -> "Preprocessing":
        analyser = record["annotator"] and Analyser.from_stored(record["annotator"], arrays)
        casing = store.part("truecaser", arrays)
        truecaser = Truecaser.from_arrays(casing, record["language"]) if casing else None
        return cls(record["language"], record["lowercase"], analyser, record.get("tokeniser", 1), truecaser)

    def to_stored(self) -> tuple[dict[str, Any], Mapping[str, Array]]:
        record, arrays = self.analyser.to_stored() if self.analyser else (None, {})
        if self.truecaser:
            arrays = {**arrays, **store.prefixed("truecaser", self.truecaser.to_arrays())}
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

    def text_of(self, sentences: EvalSet) -> Factored:
        """The source of a set, as the system is to be given it."""
        return Factored(
            Corpus.from_lines(map(self.cased, sentences.source)), sentences.tags, sentences.lemmas
        )

    def truecased(self, text: Corpus) -> Corpus:
        return self.truecaser.truecased(text) if self.truecaser else text

    def as_modelled(self, lines: Sequence[str]) -> list[str]:
        """Tokenised lines in the case that the models have."""
        cased = list(map(self.cased, lines))
        return list(self.truecased(Corpus.from_lines(cased)).lines()) if self.truecaser else cased

    def restored(self, found: Hypotheses, source: Corpus) -> Hypotheses:
        """The translations of `source`, with the first capitals that truecasing took away."""
        if self.truecaser is None:
            return found
        return replace(found, words=self.truecaser.restored(found.words, source, row_numbers(found.lists)))

    def tokenize(self, raw_lines: Sequence[str]) -> Factored:
        return Factored(
            Corpus.from_lines(tokenize_lines(raw_lines, self.language, self.lowercase, self.tokeniser))
        )

    def detokenize(self, text: Corpus) -> list[str]:
        return [detokenize(text.sentence(row), self.language, self.tokeniser) for row in range(len(text))]

    def prepare(self, text: Factored, settings: SystemSettings) -> Factored:
        """The text as the models see it. Its own factors serve if the training text had some too."""
        text = text._replace(words=self.truecased(text.words))
        if self.analyser is None:
            return Factored(text.words)
        words, tags, lemmas = text if self.analyser.source == "factors" else Factored(text.words)
        if tags is None:
            tags = self.analyser.tags(words)
        if lemmas is None and settings.factored:
            lemmas = self.analyser.lemmas(words, tags)
        return Factored(words, tags, lemmas if settings.factored else None)
