"""Tags and lemmas for any text: from its own factors, from a treebank, or from induced word classes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from workbench.core.compute.arrays import Array
from workbench.core.corpus import Corpus, pack_words, unpack_words
from workbench.core.errors import InputError
from workbench.core.progress import stage
from workbench.core.store import part, prefixed
from workbench.core.tagging.classes import word_classes
from workbench.core.tagging.conllu import read_treebank
from workbench.core.tagging.lemmas import dictionary_for, learn_lemmas, lemmatise
from workbench.core.tagging.tagger import Tagger
from workbench.core.tagging.training import count_tagger, crf_tagger
from workbench.core.tokenising import TOKENISER_VERSION

MAX_FACTOR_TAGS = 2000
MAX_TREEBANK_TAGS = 100  # a CRF's cost grows with the square of this
MAX_TREEBANK_TOKENS = 250_000
HELD_OUT_EVERY = 10  # sentences


@dataclass(frozen=True, eq=False)
class Analyser:
    """One language's tagger and lemmatiser. Tag ids are the same for every text."""

    source: str  # "factors", "treebank" or "induced"
    description: str  # says where tags and lemmas come from, for a system's page
    language: str
    tagger: Tagger
    learned_lemmas: Mapping[str, str]
    accuracy: float | None = None  # the percentage of right tags in a treebank's held-out sentences

    @classmethod
    def induce(cls, corpus: Corpus, language: str, classes: int = 50) -> "Analyser":
        """Take word classes for tags. An unseen word gets the class that suits its ending and neighbours."""
        names = [f"C{number}" for number in range(classes)]
        tags = Corpus(word_classes(corpus, classes)[corpus.tokens], corpus.offsets, names)
        lemmas = "lemmas come from simplemma" if dictionary_for(language) else "each word is its own lemma"
        description = f"Tags are {classes} word classes induced from the training text, and {lemmas}."
        return cls("induced", description, language, count_tagger(corpus, tags), {})

    @classmethod
    def from_factors(cls, words: Corpus, tags: Corpus, lemmas: Corpus, language: str) -> "Analyser":
        """Learn from a factored text to analyse plain text alike."""
        if not 0 < len(tags.words) <= MAX_FACTOR_TAGS:
            raise InputError(
                f"The factored text has {len(tags.words):,} different tags, and needs from 1 to "
                f"{MAX_FACTOR_TAGS:,}. Check that its factors are in the order word|POS|lemma."
            )
        description = f"Lemmas and {len(tags.words)} tags come from the training text's own factors."
        tagger = count_tagger(words, tags)
        return cls("factors", description, language, tagger, learn_lemmas(words, tags, lemmas))

    @classmethod
    def from_treebank(
        cls,
        lines: Sequence[str],
        name: str,
        language: str,
        lowercase: bool = False,
        version: int = TOKENISER_VERSION,
    ) -> "Analyser":
        """Train on the lines of a CoNLL-U file.

        `lowercase` and `version` say how the text to analyse is tokenised, as in `tokenize_lines`.
        """
        words, tags, lemmas = read_treebank(lines, name, language, lowercase, version)
        if not 0 < len(tags.words) <= MAX_TREEBANK_TAGS:
            cause = f"it has {len(tags.words):,} different tags, and needs from 1 to {MAX_TREEBANK_TAGS}"
            raise InputError.at(name, None, cause, "Put coarse tags, such as UPOS, in column 4")
        training, held_out = _split(words)
        with stage("Training a tagger", 1):
            tagger = crf_tagger(words.select(training), tags.select(training))
        description = f"Tags and lemmas are learned from {len(training):,} sentences of {name}."
        right = tagger.tag(words.select(held_out)).tokens == tags.select(held_out).tokens
        accuracy = 100 * float(right.mean()) if len(right) else None
        if accuracy is not None:
            description += f" Of {len(right):,} held-out tokens, {accuracy:.1f}% get the right tag."
        return cls("treebank", description, language, tagger, learn_lemmas(words, tags, lemmas), accuracy)

    @classmethod
    def from_stored(cls, record: Mapping[str, Any], arrays: Mapping[str, Array]) -> "Analyser":
        lemmas = dict(zip(unpack_words(arrays["forms"]), unpack_words(arrays["lemmas"]), strict=True))
        return cls(**record, tagger=Tagger.from_arrays(part("tagger", arrays)), learned_lemmas=lemmas)

    def to_stored(self) -> tuple[dict[str, Any], dict[str, Array]]:
        record = {name: getattr(self, name) for name in ("source", "description", "language", "accuracy")}
        return record, {
            "forms": pack_words(list(self.learned_lemmas)),
            "lemmas": pack_words(list(self.learned_lemmas.values())),
            **prefixed("tagger", self.tagger.to_arrays()),
        }

    def tags(self, corpus: Corpus) -> Corpus:
        """A tag for each token."""
        return self.tagger.tag(corpus)

    def lemmas(self, corpus: Corpus, tags: Corpus | None = None) -> Corpus:
        """A lemma for each token. Pass the text's tags where they are at hand, to spare tagging it again."""
        return lemmatise(corpus, tags or self.tags(corpus), self.learned_lemmas, self.language)


def _split(words: Corpus) -> tuple[Array, Array]:
    """The rows to train on, spread evenly over a treebank that is too large, and the rows held out."""
    rows = np.flatnonzero(words.lengths)
    is_held_out = np.arange(1, len(rows) + 1) % HELD_OUT_EVERY == 0
    training = rows[~is_held_out]
    tokens = words.lengths[training].sum()
    wanted = min(len(training), len(training) * MAX_TREEBANK_TOKENS // tokens + 1)
    return training[np.arange(wanted) * len(training) // wanted], rows[is_held_out]
