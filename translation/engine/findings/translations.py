"""A translation that is linked to its source: all that the analysis keeps of the aligner's work."""

import unicodedata
import zlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
import regex

from alignment.engine.links import Links
from workbench.core import store
from workbench.core.compute.arrays import Array, row_numbers
from workbench.core.corpus import Bitext, Corpus
from workbench.core.languages import fold_case
from workbench.core.tagging.lemmas import dictionary_for, dictionary_lemma

HASH_BITS = 32
STEM_LETTERS = 6  # stand in for the lemma in a language that has no dictionary
UNKNOWN_LETTERS = 4
LETTERS = regex.compile(r"\p{L}[\p{L}\p{M}]*")  # `str.isalpha` rejects marks, such as Hindi's vowel signs
NO_SCRIPT, DIGITS = "", "digits"


def lemma_of(word: str, language: str) -> str:
    """What the forms of a word have in common, as far as can be told without its sentence."""
    if language and dictionary_for(language) and LETTERS.fullmatch(word):
        return fold_case(dictionary_lemma(word, language))
    return fold_case(word)[:STEM_LETTERS] if word.isalpha() else fold_case(word)


def family_of(word: str, language: str) -> str:
    """Its lemma. For a name, or another word that the dictionary lacks, its beginning stands in."""
    import simplemma

    name = language and dictionary_for(language)
    if name and word.isalpha() and not simplemma.is_known(word, name):
        return fold_case(word)[:UNKNOWN_LETTERS]
    return lemma_of(word, language)


def script_of(word: str) -> str:
    """Such as LATIN or CJK. In a mixed word it is the one that comes last in Unicode."""
    if any(map(str.isdecimal, word)):
        return DIGITS
    letter = max(filter(str.isalpha, word), default="")
    return unicodedata.name(letter, "").partition(" ")[0] if letter else NO_SCRIPT


def hashes(words: Iterable[str]) -> Array:
    """An int64 of HASH_BITS bits for each word, by which texts with their own word ids are compared."""
    return np.array([zlib.crc32(word.encode()) for word in words], np.int64)


@dataclass(frozen=True, eq=False)
class Words:
    """A text's tokens, with what is known of each word. It is stored, so that no page needs a dictionary."""

    tokens: Corpus
    # For each word id:
    spellings: Array  # the hash of the word without its case
    lemmas: Array  # the hash of its lemma
    families: Array  # the hash of its `family_of`, by which renderings are told apart
    scripts: Array  # the hash of its script
    sizes: Array  # its bytes in UTF-8, which measure length fairly across scripts; 0 for punctuation

    @classmethod
    def of(cls, tokens: Corpus, language: str) -> Self:
        """`language` may be "" if it is not known."""
        words = tokens.words
        sizes = [len(word.encode()) if any(map(str.isalnum, word)) else 0 for word in words]
        return cls(
            tokens,
            spellings=hashes(map(fold_case, words)),
            lemmas=hashes(lemma_of(word, language) for word in words),
            families=hashes(family_of(word, language) for word in words),
            scripts=hashes(map(script_of, words)),
            sizes=np.array(sizes, np.int32),
        )

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Array]) -> Self:
        return cls(Corpus.from_arrays(arrays, "text"), **store.part("known", arrays))

    def to_arrays(self) -> dict[str, Array]:
        known = {
            name: getattr(self, name) for name in ("spellings", "lemmas", "families", "scripts", "sizes")
        }
        return self.tokens.to_arrays("text") | store.prefixed("known", known)

    def __len__(self) -> int:
        return len(self.tokens)

    @cached_property
    def rows(self) -> Array:
        """The line of each token."""
        return row_numbers(self.tokens.offsets)

    @cached_property
    def is_word(self) -> Array:
        """For each token, whether it has a letter or a digit."""
        return self.per_token(self.sizes > 0)

    @cached_property
    def line_sizes(self) -> Array:
        """For each line, the bytes of its words, and one more for each token."""
        return self.sum_by_line(self.per_token(self.sizes + 1))

    def in_script(self, *scripts: str) -> Array:
        """For each token, whether it is in one of these."""
        return self.per_token(np.isin(self.scripts, hashes(scripts)))

    def keys(self, by_token: Array) -> Array:
        """From a hash for each token, a key that holds its line's number above that."""
        return (self.rows.astype(np.int64) << HASH_BITS) | by_token

    def beside(self, by_token: Array, step: int) -> Array:
        """For each token, the value of the one `step` further on in its line, or 0."""
        earlier, later = slice(None, -abs(step)), slice(abs(step), None)
        own, other = (earlier, later) if step > 0 else (later, earlier)
        moved = np.zeros_like(by_token)
        moved[own] = by_token[other] * (self.rows[own] == self.rows[other])
        return moved

    def per_token(self, by_word: Array) -> Array:
        """From a value for each word id, one for each token."""
        return by_word[self.tokens.tokens]

    def sum_by_line(self, by_token: Array) -> Array:
        return np.bincount(self.rows, by_token, minlength=len(self))

    def spelt(self, positions: Iterable[int]) -> list[str]:
        """The words at these places in the whole text."""
        return [self.tokens.words[self.tokens.tokens[position]] for position in positions]


class Support(NamedTuple):
    """How well each token of one side is matched on the other. Each is a float32 up to 1."""

    posterior: Array  # the sum of its links' posteriors
    confidence: Array  # that of its best link
    likeness: Array  # its greatest cosine with a word of the other side; without an encoder, its confidence


@dataclass(frozen=True, eq=False)
class LinkedTranslation:
    """An output or a reference."""

    words: Words
    links: Links  # with their confidence
    of_source: Support
    of_target: Support
    partners: Array  # for each source token, the place in this text of its best linked word, or -1
    too_long: Array  # for each line, whether the aligner left it out

    @classmethod
    def of(cls, text: Bitext, words: Words, links: Links, of_source: Support, of_target: Support) -> Self:
        assert links.confidence is not None
        sources = text.source.offsets[links.rows] + links.source
        targets = text.target.offsets[links.rows] + links.target
        # Articles and endings are linked as surely as the word that they lean on, so length counts too.
        weights = links.confidence * np.log1p(words.per_token(words.sizes)[targets])
        order = np.lexsort((-weights, sources))
        best = order[np.unique(sources[order], return_index=True)[1]]
        best = best[weights[best] > 0]
        partners = np.full(len(text.source.tokens), -1, np.int32)
        partners[sources[best]] = targets[best]
        too_long = ~text.alignable & (text.source.lengths > 0) & (text.target.lengths > 0)
        return cls(words, links, of_source, of_target, partners, too_long)

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Array]) -> Self:
        return cls(
            words=Words.from_arrays(store.part("words", arrays)),
            links=Links.from_arrays(store.part("links", arrays)),
            of_source=Support(*arrays["of_source"]),
            of_target=Support(*arrays["of_target"]),
            partners=arrays["partners"],
            too_long=arrays["too_long"],
        )

    def to_arrays(self) -> dict[str, Array]:
        return {
            **store.prefixed("words", self.words.to_arrays()),
            **store.prefixed("links", self.links.to_arrays()),
            "of_source": np.stack(self.of_source),
            "of_target": np.stack(self.of_target),
            "partners": self.partners,
            "too_long": self.too_long,
        }

    @cached_property
    def speaks(self) -> Array:
        """For each line, whether it has a linked translation, against which others can be measured."""
        return (self.words.tokens.lengths > 0) & ~self.too_long

    @cached_property
    def renderings(self) -> Array:
        """For each source token, the hash of its partner's family, or -1."""
        return np.append(self.words.per_token(self.words.families), -1)[self.partners]

    def pairs(self, row: int) -> list[tuple[int, int]]:
        """A line's links, as source and target positions."""
        return [(link.source, link.target) for link in self.links.row(row)]
