"""Integer corpora: tokenised text as one int32 array plus offsets."""

import hashlib
from array import array
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import count
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from workbench.core.compute.arrays import Array, digest, offsets_of, select_rows
from workbench.core.languages import fold_case
from workbench.core.text import (
    display_name,
    iter_lines,
    iter_pairs,
    require_one_standard_input,
    require_parallel,
    split_tokens,
)

MAX_TRAINING_WORDS = 200  # a pair with a longer side is left out of a translation system's training
MAX_ALIGNED_WORDS = 1_000  # a pair with a longer side gets no links
MIXER = np.uint64(0x9E3779B97F4A7C15)  # odd, with evenly spread bits
HASHED_ROWS = 20_000  # sentences hashed at a time, which bounds the memory that it takes


@dataclass(frozen=True, eq=False)
class Corpus:
    """One side of a text. Ids index `words`, and none is reserved: `<s>` and `NULL` are ordinary words."""

    tokens: Array  # int32: the word id of each token, sentence after sentence
    offsets: Array  # int64: sentence r is tokens[offsets[r] : offsets[r + 1]]
    words: Sequence[str]

    @classmethod
    def from_sentences(cls, sentences: Iterable[Sequence[str]], known: Sequence[str] = ()) -> "Corpus":
        """Number the words. Those in `known` keep their ids, and new ones follow as they first appear."""
        builder = _CorpusBuilder(known)
        for sentence in sentences:
            builder.add(sentence)
        return builder.corpus()

    @classmethod
    def from_lines(cls, lines: Iterable[str], known: Sequence[str] = ()) -> "Corpus":
        return cls.from_sentences(map(split_tokens, lines), known)

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Array], name: str) -> "Corpus":
        return cls(arrays[f"{name}.tokens"], arrays[f"{name}.offsets"], unpack_words(arrays[f"{name}.words"]))

    def to_arrays(self, name: str) -> dict[str, Array]:
        """The arrays to store, with `name` before each key."""
        words = pack_words(self.words)
        return {f"{name}.tokens": self.tokens, f"{name}.offsets": self.offsets, f"{name}.words": words}

    def __len__(self) -> int:
        return len(self.offsets) - 1

    @cached_property
    def lengths(self) -> Array:
        return np.diff(self.offsets)

    @cached_property
    def counts(self) -> Array:
        """How often each word occurs."""
        return np.bincount(self.tokens, minlength=len(self.words))

    @cached_property
    def digest(self) -> str:
        return digest(self.tokens, self.offsets, pack_words(self.words))

    @cached_property
    def fingerprints(self) -> Array:
        """A 64-bit hash of each sentence's words as they are spelt, to tell whether two texts differ."""
        return _sentence_hashes(self, self.words)

    @cached_property
    def folded_words(self) -> Sequence[str]:
        """`words` as they are compared when case is ignored."""
        return list(map(fold_case, self.words))

    @cached_property
    def identities(self) -> Array:
        """A 64-bit hash of each sentence's words, whatever their case.

        Equal ones have as many tokens, so links carry over from one to the other.
        """
        return _sentence_hashes(self, self.folded_words)

    @cached_property
    def wordings(self) -> Array:
        """A 64-bit hash of each sentence's characters, whatever their case and however they are cut.

        It is how a sentence is recognised in another upload, which another tokeniser may have cut.
        """
        folded = self.folded_words
        sizes = np.array(list(map(len, folded)), np.int64)
        characters = np.frombuffer("".join(folded).encode("utf-32-le"), "<u4")
        word_hashes = _joined_hashes(characters, np.ones(len(characters), np.int64), offsets_of(sizes))
        hashes = np.empty(len(self), np.uint64)
        for first in range(0, len(self), HASHED_ROWS):
            offsets = self.offsets[first : first + HASHED_ROWS + 1]
            tokens = self.tokens[offsets[0] : offsets[-1]]
            hashes[first : first + HASHED_ROWS] = _joined_hashes(
                word_hashes[tokens], sizes[tokens], offsets - offsets[0]
            )
        return hashes

    def rows_in(self, other: "Corpus") -> Array:
        """For each sentence, the first row of `other` that has the same wording, or -1."""
        return _first_rows(self.wordings, other.wordings)

    def ids(self, row: int) -> Array:
        """The word ids of one sentence."""
        return self.tokens[self.offsets[row] : self.offsets[row + 1]]

    def sentence(self, row: int) -> list[str]:
        return [self.words[token] for token in self.ids(row).tolist()]

    def lines(self) -> Iterator[str]:
        return (" ".join(self.sentence(row)) for row in range(len(self)))

    def positions_of(self, word: str) -> Array:
        """Where in `tokens` a word stands, whatever its case."""
        wanted = fold_case(word)
        matches = np.array([other == wanted for other in self.folded_words], bool)
        return np.flatnonzero(matches[self.tokens])

    def rows_of(self, positions: Array) -> Array:
        """The sentence that holds each of these places in `tokens`."""
        return np.searchsorted(self.offsets, positions, side="right") - 1

    def select(self, rows: ArrayLike) -> "Corpus":
        """These rows, with the same ids."""
        items, offsets = select_rows(self.offsets, rows)
        return Corpus(self.tokens[items], offsets, self.words)

    def compact(self) -> "Corpus":
        """The same text without the words that it does not use."""
        used = np.flatnonzero(self.counts)
        ids = np.cumsum(self.counts > 0, dtype=np.int32) - 1
        return Corpus(ids[self.tokens], self.offsets, [self.words[word] for word in used.tolist()])

    def keep(self, mask: Array) -> "Corpus":
        """The same rows and ids, with the sentences outside the mask made empty."""
        return Corpus(self.tokens[np.repeat(mask, self.lengths)], offsets_of(self.lengths * mask), self.words)

    def renumber(self, known: Sequence[str]) -> "Corpus":
        """The same text with the ids of `known`. An id from `len(known)` up is a word outside it."""
        return self.map_words(str, known)

    def map_words(self, change: Callable[[str], str], known: Sequence[str] = ()) -> "Corpus":
        """The text with each word changed, as by `str.lower`; words that become equal share an id."""
        changed = Corpus.from_sentences([list(map(change, self.words))], known)
        return Corpus(changed.tokens[self.tokens], self.offsets, changed.words)

    def __add__(self, other: "Corpus") -> "Corpus":
        """Both texts, one after the other. This one's ids stay."""
        other = other.renumber(self.words)
        offsets = np.concatenate((self.offsets, other.offsets[1:] + self.offsets[-1]))
        return Corpus(np.concatenate((self.tokens, other.tokens)), offsets, other.words)


@dataclass(frozen=True, eq=False)
class Bitext:
    """Sentence pairs."""

    source: Corpus
    target: Corpus

    @classmethod
    def from_lines(cls, source: Iterable[str], target: Iterable[str]) -> "Bitext":
        return cls(Corpus.from_lines(source), Corpus.from_lines(target))

    @classmethod
    def read(cls, source: Path | str, target: Path | str, encoding: str = "utf-8") -> "Bitext":
        """Two files of tokenised text, of any size. Memory holds four bytes for a token, and no lines."""
        require_one_standard_input([source, target])
        text = cls.from_lines(iter_lines(source, encoding), iter_lines(target, encoding))
        require_parallel([(display_name(source), len(text.source)), (display_name(target), len(text.target))])
        return text

    @classmethod
    def read_pairs(cls, path: Path | str, encoding: str = "utf-8") -> "Bitext":
        """Like `read`, for one file of `source ||| target`."""
        return cls.from_pairs(iter_pairs(path, encoding))

    @classmethod
    def from_pairs(cls, pairs: Iterable[tuple[str, str]]) -> "Bitext":
        """From a tokenised source and target line for each pair."""
        source, target = _CorpusBuilder(), _CorpusBuilder()
        for source_line, target_line in pairs:
            source.add(split_tokens(source_line))
            target.add(split_tokens(target_line))
        return cls(source.corpus(), target.corpus())

    def __len__(self) -> int:
        return len(self.source)

    def __add__(self, other: "Bitext") -> "Bitext":
        return Bitext(self.source + other.source, self.target + other.target)

    @property
    def digest(self) -> str:
        return self.source.digest + self.target.digest

    @cached_property
    def identities(self) -> Array:
        """What `Corpus.identities` is for a sentence, for each pair."""
        return self.source.identities * MIXER + self.target.identities

    def rows_in(self, other: "Bitext") -> Array:
        """For each pair, the first row of `other` that is the same pair whatever its case, or -1."""
        return _first_rows(self.identities, other.identities)

    @cached_property
    def usable(self) -> Array:
        """Which pairs a translation system can be trained on: no side is empty or over-long."""
        return self._has_words(MAX_TRAINING_WORDS)

    @cached_property
    def alignable(self) -> Array:
        """Which pairs can be aligned. Aligners take longer ones than systems do."""
        return self._has_words(MAX_ALIGNED_WORDS)

    def _has_words(self, most: int) -> Array:
        source, target = self.source.lengths, self.target.lengths
        return (source > 0) & (source <= most) & (target > 0) & (target <= most)

    def select(self, rows: ArrayLike) -> "Bitext":
        return Bitext(self.source.select(rows), self.target.select(rows))

    def keep(self, mask: Array) -> "Bitext":
        """The same rows, with the pairs outside the mask made empty, as in `keep(usable)`."""
        return self if mask.all() else Bitext(self.source.keep(mask), self.target.keep(mask))

    def swapped(self) -> "Bitext":
        return Bitext(self.target, self.source)


class _CorpusBuilder:
    """Numbers words as their sentences come, into buffers that become the corpus's arrays without a copy."""

    def __init__(self, known: Sequence[str] = ()) -> None:
        self.ids = defaultdict(count(len(known)).__next__, zip(known, count()))
        self.tokens = array("i")
        self.offsets = array("q", [0])

    def add(self, sentence: Sequence[str]) -> None:
        self.tokens.fromlist(list(map(self.ids.__getitem__, sentence)))
        self.offsets.append(len(self.tokens))

    def corpus(self) -> Corpus:
        return Corpus(
            np.frombuffer(self.tokens, np.int32), np.frombuffer(self.offsets, np.int64), list(self.ids)
        )


def _sentence_hashes(text: Corpus, spellings: Iterable[str]) -> Array:
    """A uint64 for each sentence: the sum over its tokens of a hash of the word's spelling and its place."""
    digests = b"".join(hashlib.blake2b(word.encode(), digest_size=8).digest() for word in spellings)
    word_hashes = np.frombuffer(digests, "<u8")
    hashes = np.empty(len(text), np.uint64)
    for first in range(0, len(text), HASHED_ROWS):
        offsets = text.offsets[first : first + HASHED_ROWS + 1]
        places = np.arange(offsets[0], offsets[-1]) - np.repeat(offsets[:-1], np.diff(offsets))
        mixed = word_hashes[text.tokens[offsets[0] : offsets[-1]]] + places.astype(np.uint64) * MIXER
        # Shifting high bits down between multiplications makes every bit depend on both word and place.
        mixed = (mixed ^ (mixed >> np.uint64(32))) * MIXER
        running_sums = np.cumsum(np.append(np.uint64(0), mixed ^ (mixed >> np.uint64(29))))
        hashes[first : first + HASHED_ROWS] = np.diff(running_sums[offsets - offsets[0]])
    return hashes


def _joined_hashes(hashes: Array, sizes: Array, offsets: Array) -> Array:
    """The hash of each string that joins the pieces between two `offsets`, from their hashes and sizes.

    A string's hash is the sum of its characters, each times MIXER to the power of its place.
    """
    starts = offsets_of(sizes)
    places = starts[:-1] - np.repeat(starts[offsets[:-1]], np.diff(offsets))
    powers = np.power(MIXER, np.arange(places.max(initial=0) + 1, dtype=np.uint64))
    running_sums = np.cumsum(np.append(np.uint64(0), hashes * powers[places]))
    return np.diff(running_sums[offsets])


def _first_rows(sought: Array, among: Array) -> Array:
    """Where each of `sought` first stands in `among`, or -1."""
    if not len(among):
        return np.full(len(sought), -1, np.int64)
    distinct, first_rows = np.unique(among, return_index=True)
    places = np.searchsorted(distinct, sought).clip(max=len(distinct) - 1)
    return np.where(distinct[places] == sought, first_rows[places], -1)


def pack_words(words: Sequence[str]) -> Array:
    """Words as UTF-8 bytes, each ended by LF, which no token holds."""
    return np.frombuffer("\n".join([*words, ""]).encode(), np.uint8)


def unpack_words(packed: Array) -> list[str]:
    return packed.tobytes().decode().split("\n")[:-1]
