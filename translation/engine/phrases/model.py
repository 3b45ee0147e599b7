"""A trained phrase-based model."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from translation.engine.lm.model import LanguageModel
from translation.engine.model import Factored
from translation.engine.phrases.candidates import PhraseCandidates, TextPhrases
from translation.engine.phrases.decoder import PhraseDecoder
from translation.engine.phrases.factors import LemmaPath, combine
from translation.engine.phrases.features import default_weights
from translation.engine.phrases.translation_step import TranslationStep
from translation.engine.settings import SystemSettings
from workbench.core.compute.arrays import Array
from workbench.core.store import part, prefixed


@dataclass(frozen=True, eq=False)
class PhraseModel:
    """Units are numbered through the surface step's entries, and then the lemma step's."""

    settings: SystemSettings
    surface: TranslationStep
    lemma_path: LemmaPath | None  # in a factored system, like `tag_lm`
    lm: LanguageModel
    tag_lm: LanguageModel | None

    @classmethod
    def from_stored(
        cls,
        record: Mapping[str, Any],
        arrays: Mapping[str, Array],
        settings: SystemSettings,
        lm: LanguageModel,
        tag_lm: LanguageModel | None = None,
    ) -> "PhraseModel":
        lemma_path = LemmaPath.from_arrays(part("lemma_path", arrays)) if record["factored"] else None
        return cls(settings, TranslationStep.from_arrays(part("surface", arrays)), lemma_path, lm, tag_lm)

    def to_stored(self) -> tuple[dict[str, Any], Mapping[str, Array]]:
        """The language models are left to the caller, who shares them."""
        arrays = prefixed("surface", self.surface.to_arrays())
        if self.lemma_path:
            arrays |= prefixed("lemma_path", self.lemma_path.to_arrays())
        return {"factored": self.lemma_path is not None}, arrays

    @property
    def default_weights(self) -> dict[str, float]:
        return default_weights(self.settings)

    def statistics(self) -> dict[str, Any]:
        table = self.surface.table
        counts = {"units": table.pairs, "source_sides": int(table.sources_by_length.sum())}
        if path := self.lemma_path:
            counts |= {"lemma_units": path.lemmas.table.pairs, "tag_units": path.tags.table.pairs}
        return counts

    def describe(self, unit: int) -> dict[str, Any]:
        """What `TranslationStep.describe` gives, and whether the pair's `factor` is words or lemmas."""
        surface_units = len(self.surface.table.entries)
        if self.lemma_path and unit >= surface_units:
            return {
                "factor": "lemmas",
                **self.lemma_path.lemmas.describe(unit - surface_units, self.settings),
            }
        return {"factor": "words", **self.surface.describe(unit, self.settings)}

    def decoder(self, source: Factored) -> PhraseDecoder:
        phrases, candidates, vocabulary = self.candidates(source)
        models = [(self.lm, vocabulary)]
        if self.lemma_path and self.tag_lm:
            models.append((self.tag_lm, self.lemma_path.tags.target.words))
        return PhraseDecoder(phrases, candidates, models, self.settings)

    def candidates(self, source: Factored) -> tuple[TextPhrases, PhraseCandidates, Sequence[str]]:
        """A text's phrases, all their translations, and the vocabulary that spells those."""
        phrases = TextPhrases.of(combine(*source), self.surface.table.longest)
        parts = [self.surface.look_up(self.surface.numbers(phrases, source.words), self.settings)]
        if self.lemma_path:
            parts.append(self._generated(self.lemma_path, source, phrases, phrases.words_without(parts)))
        unknown, copied = phrases.words_without(parts), source.words.renumber(self.surface.target.words)
        parts.append(
            PhraseCandidates.copies(unknown, copied.tokens[phrases.starts[unknown]], self._copied_tag)
        )
        return phrases, PhraseCandidates.join(parts), copied.words

    def _generated(
        self, path: LemmaPath, source: Factored, phrases: TextPhrases, unknown: Array
    ) -> PhraseCandidates:
        """The lemma path's candidates for the phrases that hold a rare or an `unknown` word."""
        assert source.lemmas is not None and source.tags is not None
        words = source.words.renumber(self.surface.source.words)
        counts = np.bincount(self.surface.source.tokens, minlength=len(words.words))
        rare = (counts[words.tokens] <= self.settings.rare_count) | np.isin(phrases.spans[0], unknown)
        found = path.translate(phrases, phrases.holding(rare), source.lemmas, source.tags, self.settings)
        return replace(found, units=found.units + len(self.surface.table.entries))

    @cached_property
    def _copied_tag(self) -> int | None:
        """The commonest tag of the target's rarest words, which unknown ones resemble most."""
        if not self.lemma_path:
            return None
        target = self.surface.target
        return int(
            np.bincount(self.surface.tags, 1 / target.counts[target.tokens] ** 2, minlength=1).argmax()
        )
