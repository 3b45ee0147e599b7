"""The second path of a factored system, for words that training showed seldom or never.

Lemmas are translated to lemmas and tags to tags, over the same source phrase. The target words are then
generated from their lemma and tag, so a form can come out that was never linked to the source word.
"""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from translation.engine.phrases.candidates import PhraseCandidates, TextPhrases
from translation.engine.phrases.options import best_of_groups
from translation.engine.phrases.translation_step import TranslationStep
from translation.engine.search.trie import ABSENT
from translation.engine.settings import SystemSettings
from workbench.core.compute.arrays import Array, offsets_of, row_numbers, select_rows
from workbench.core.compute.sorting import number_pairs
from workbench.core.corpus import Corpus
from workbench.core.store import part, prefixed

LONGEST = 3  # words on a side of a lemma or tag phrase
LEMMA_CHOICES = 10  # translations of a lemma phrase that are expanded
FORM_CHOICES = 8  # forms that a lemma can take

FORM = np.dtype([("word", np.int32), ("tag", np.int32), ("direct", np.float32), ("inverse", np.float32)])


def combine(*factors: Corpus | None) -> Corpus:
    """A text whose ids tell tokens apart by all of the given factors. It has no spelling."""
    first, *others = (factor for factor in factors if factor is not None)
    tokens = first.tokens
    for other in others:
        tokens = number_pairs(tokens, other.tokens).numbers
    return Corpus(tokens.astype(np.int32, copy=False), first.offsets, [])


def learn_generation(words: Corpus, tags: Corpus, lemmas: Corpus) -> tuple[Array, Array]:
    """Each lemma's commonest forms, with ln p(word | lemma, tag) and ln p(lemma, tag | word); and offsets.

    A last lemma with one empty form stands for no word.
    """
    analyses = combine(lemmas, tags)
    _, first, counts = np.unique(combine(analyses, words).tokens, return_index=True, return_counts=True)
    forms = np.empty(len(first), FORM)
    forms["word"], forms["tag"] = words.tokens[first], tags.tokens[first]
    forms["direct"] = np.log(counts / analyses.counts[analyses.tokens[first]])
    forms["inverse"] = np.log(counts / words.counts[forms["word"]])
    by_lemma = offsets_of(np.bincount(lemmas.tokens[first], minlength=len(lemmas.words)))
    best, offsets = best_of_groups(counts.astype(np.float32), by_lemma, FORM_CHOICES)
    return np.append(forms[best], np.array((ABSENT, ABSENT, 0, 0), FORM)), np.append(offsets, len(best) + 1)


@dataclass(frozen=True, eq=False)
class LemmaPath:
    lemmas: TranslationStep
    tags: TranslationStep
    forms: Array  # as `learn_generation` gives them
    form_offsets: Array

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Array]) -> "LemmaPath":
        lemmas, tags = (TranslationStep.from_arrays(part(name, arrays)) for name in ("lemmas", "tags"))
        return cls(lemmas, tags, arrays["forms"], arrays["form_offsets"])

    def to_arrays(self) -> dict[str, Array]:
        steps = prefixed("lemmas", self.lemmas.to_arrays()) | prefixed("tags", self.tags.to_arrays())
        return {**steps, "forms": self.forms, "form_offsets": self.form_offsets}

    def translate(
        self, phrases: TextPhrases, wanted: Array, lemmas: Corpus, tags: Corpus, settings: SystemSettings
    ) -> PhraseCandidates:
        """Candidates for the `wanted` phrases. Units and translation scores are the lemma step's."""
        found = self.lemmas.look_up(np.where(wanted, self.lemmas.numbers(phrases, lemmas), ABSENT), settings)
        by_phrase = offsets_of(np.bincount(found.phrases))
        likely = found.scores["phrase_direct"] + found.scores["lexical_direct"]
        rows, forms = self._generate(found, best_of_groups(likely, by_phrase, LEMMA_CHOICES)[0])
        source_tags = self.tags.numbers(phrases, tags)[found.phrases[rows]]
        agreed, tag_scores = self._score_tags(source_tags, forms["tag"], settings)
        rows, forms = rows[agreed], forms[agreed]
        words = forms[forms["word"] != ABSENT]
        scores = {name: column[rows] for name, column in found.scores.items()} | {
            "tag_direct": tag_scores,
            "generation_direct": forms["direct"].sum(axis=1),
            "generation_inverse": forms["inverse"].sum(axis=1),
            "generated": np.ones(len(rows)),
        }
        return PhraseCandidates(
            phrases=found.phrases[rows],
            units=found.units[rows],
            lengths=found.lengths[rows],
            words=words["word"],
            tags=words["tag"],
            tallies=found.tallies[rows],
            scores=scores,
            reordering=found.reordering,
        )

    def _generate(self, found: PhraseCandidates, rows: Array) -> tuple[Array, Array]:
        """Every way to give these candidates' lemmas a form: the candidate, and a row of LONGEST forms."""
        lemmas = _padded(found, len(self.form_offsets) - 2)
        chosen = np.empty((len(rows), 0), np.int64)
        for column in lemmas.T:
            forms, offsets = select_rows(self.form_offsets, column[rows])
            repeated = row_numbers(offsets)
            rows, chosen = rows[repeated], np.column_stack((chosen[repeated], forms))
        return rows, self.forms[chosen]

    def _score_tags(self, sources: Array, targets: Array, settings: SystemSettings) -> tuple[Array, Array]:
        """Which pairs of a source tag phrase and a row of target tags are known, and their scores."""
        distinct, groups = np.unique(sources, return_inverse=True)
        known = self.tags.look_up(distinct, settings)
        shape = (len(distinct) + 1, *[len(self.tags.target.words) + 1] * LONGEST)
        known_keys = np.ravel_multi_index((known.phrases, *_padded(known, ABSENT).T + 1), shape)
        keys = np.ravel_multi_index((groups, *targets.T + 1), shape)
        agreed, order = np.isin(keys, known_keys), np.argsort(known_keys)
        return agreed, known.scores["phrase_direct"][order[np.searchsorted(known_keys[order], keys[agreed])]]


def _padded(found: PhraseCandidates, filler: int) -> Array:
    """The candidates' words in rows of LONGEST."""
    rows = np.full((len(found.lengths), LONGEST), filler)
    rows[np.arange(LONGEST) < found.lengths[:, None]] = found.words
    return rows
