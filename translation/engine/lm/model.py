"""A language model with its vocabulary."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import repeat

import numpy as np

from translation.engine.lm.automaton import Automaton, build_automaton, score_sentences
from translation.engine.lm.kneser_ney import estimate
from workbench.core.compute.arrays import Array
from workbench.core.corpus import Corpus, pack_words, unpack_words


@dataclass(frozen=True, eq=False)
class LanguageModel:
    automaton: Automaton
    words: Sequence[str]  # by id; the marks have the ids after these
    fallback_orders: Sequence[int] = ()  # the orders whose counts gave no discounts, so fixed ones served

    @classmethod
    def train(cls, text: Corpus, order: int = 4, smoothing: str = "modified") -> "LanguageModel":
        """A Kneser-Ney model, `modified` or `unmodified`, of the words that occur. Empty rows are skipped."""
        seen = text.counts > 0
        words = [text.words[word] for word in np.flatnonzero(seen).tolist()]
        tokens = (np.cumsum(seen, dtype=np.int32) - 1)[text.tokens]
        levels, fallback_orders = estimate(tokens, text.offsets, len(words), order, smoothing)
        return cls(build_automaton(levels), words, fallback_orders)

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Array]) -> "LanguageModel":
        words = unpack_words(arrays["words"])
        return cls(Automaton.from_arrays(arrays), words, arrays["fallback_orders"].tolist())

    def to_arrays(self) -> dict[str, Array]:
        orders = np.array(self.fallback_orders, np.int64)
        return {**self.automaton.to_arrays(), "words": pack_words(self.words), "fallback_orders": orders}

    @property
    def order(self) -> int:
        return self.automaton.order

    @cached_property
    def _ids(self) -> dict[str, int]:
        return {word: number for number, word in enumerate(self.words)}

    def ids(self, words: Sequence[str]) -> Array:
        """The model's id of each word, or that of `<unk>`."""
        return np.fromiter(map(self._ids.get, words, repeat(self.automaton.unknown)), np.int32, len(words))

    def score(self, text: Corpus) -> Array:
        """The natural log probability of each sentence, with its end."""
        scores = np.zeros(len(text))
        score_sentences(self.automaton, self.ids(text.words)[text.tokens], text.offsets, scores)
        return scores
