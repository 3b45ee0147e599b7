"""A translation step: a phrase table with the training text that spells its phrases."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from translation.engine.phrases.candidates import PhraseCandidates, TextPhrases
from translation.engine.phrases.features import REORDERING, TRANSLATION
from translation.engine.phrases.scoring import (
    pair_counts,
    reordering_scores,
    span_positions,
    translation_scores,
)
from translation.engine.phrases.table import PhraseTable
from translation.engine.search.trie import ABSENT
from translation.engine.settings import SystemSettings
from workbench.core.compute.arrays import Array, row_numbers
from workbench.core.corpus import Corpus
from workbench.core.store import part, prefixed


@dataclass(frozen=True, eq=False)
class TranslationStep:
    table: PhraseTable
    source: Corpus  # one factor of each side: words, lemmas or tags
    target: Corpus
    tags: Array  # of the target's tokens, if the step gives them too; otherwise empty

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Array]) -> "TranslationStep":
        source, target = Corpus.from_arrays(arrays, "source"), Corpus.from_arrays(arrays, "target")
        return cls(PhraseTable.from_arrays(part("table", arrays)), source, target, arrays["tags"])

    def to_arrays(self) -> dict[str, Array]:
        texts = self.source.to_arrays("source") | self.target.to_arrays("target")
        return {**texts, **prefixed("table", self.table.to_arrays()), "tags": self.tags}

    def numbers(self, phrases: TextPhrases, factor: Corpus) -> Array:
        """The table's number for each phrase of a text, or ABSENT, given the factor that this step reads."""
        spans, longest = self.table.find(factor.renumber(self.source.words)), self.table.longest
        found = spans[np.minimum(phrases.lengths, longest) - 1, phrases.starts]
        return np.where(phrases.lengths <= longest, found, ABSENT)

    def look_up(self, numbers: Array, settings: SystemSettings) -> PhraseCandidates:
        """All translations of these phrases, in order. A candidate's phrase is an index into `numbers`."""
        rows, offsets = self.table.rows(numbers)
        entries = self.table.entries.take(rows)
        positions = span_positions(entries["target"], entries["target_length"])
        used = np.zeros(len(self.table.tallies), bool)
        used[entries["tally"]] = True
        return PhraseCandidates(
            phrases=row_numbers(offsets),
            units=rows,
            lengths=entries["target_length"],
            words=self.target.tokens.take(positions),
            tags=self.tags.take(positions) if len(self.tags) else self.tags,
            tallies=(np.cumsum(used, dtype=np.int32) - 1)[entries["tally"]],
            scores=translation_scores(self.table, entries, offsets, settings),
            reordering=reordering_scores(self.table.tallies[used]),
        )

    def describe(self, row: int, settings: SystemSettings) -> dict[str, Any]:
        """An entry's `source` and `target` words, its `count`, and its `scores` as probabilities."""
        wanted = np.array([row], self.table.offsets.dtype)  # another type would have all offsets converted
        phrase = np.searchsorted(self.table.offsets, wanted, "right") - 1
        found, index = self.look_up(phrase, settings), row - self.table.offsets[phrase[0]]
        scores = {name: found.scores[name][index] for name in TRANSLATION}
        if settings.lexicalised:
            scores |= zip(REORDERING, found.reordering[found.tallies[index]], strict=True)
        entry = self.table.entries[row : row + 1]
        source, target = (
            [text.words[word] for word in text.tokens[span_positions(entry[side], entry[f"{side}_length"])]]
            for side, text in (("source", self.source), ("target", self.target))
        )
        return {
            "source": source,
            "target": target,
            "count": int(pair_counts(self.table, entry)[0]),
            "scores": {name: float(np.exp(np.float64(score))) for name, score in scores.items()},
        }
