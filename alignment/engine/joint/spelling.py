"""What spelling says about words, in any language: their stems, and which pairs look like cognates."""

import unicodedata
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from alignment.engine.generative.cells import PairTable
from workbench.core.compute.arrays import Array, offsets_of
from workbench.core.compute.kernels import kernel, step
from workbench.core.compute.threads import map_rows

LONGEST = 62  # letters that are compared; a word's letters are the bits of one integer
SHORTEST_MATCH = 3
LATIN = dict(
    zip(
        "абвгґдеєжзиіјклљмнњопрстћуфхцчџшщыэюяђαβγδεζηθικλμνξοπρστυφχψωłøđı",
        "abvggdeezziijkllmnnoprstcufhccdssyeuadabgdezitiklmnxoprstyfhpolodi",
        strict=True,
    )
)


class _PlainLetters(dict[int, str]):
    """A table for `str.translate` that works each character out when it is first met."""

    def __missing__(self, code: int) -> str:
        parts = (part for part in unicodedata.normalize("NFKD", chr(code)) if not unicodedata.combining(part))
        self[code] = "".join(str(unicodedata.decimal(part, LATIN.get(part, part))) for part in parts)
        return self[code]


_PLAIN = _PlainLetters()


def plain(word: str) -> str:
    """A lower-case word without accents, with ASCII digits, and with Greek and Cyrillic in Latin letters."""
    return word if word.isascii() else word.translate(_PLAIN) or word


def stem(word: str, letters: int) -> str:
    """A plain word's beginning. An ideograph counts as two letters, and numbers stay whole."""
    if not word.isalpha() and any(map(str.isdigit, word)):
        return word
    return word[: letters // 2 if _is_ideograph(word[0]) else letters]


@cache
def _is_ideograph(character: str) -> bool:
    return unicodedata.name(character, "").startswith("CJK")


class Cognates(NamedTuple):
    """The few word pairs that are spelled alike."""

    pairs: Array  # their numbers, ascending
    likeness: Array  # float32: 1 for equal plain words, falling to 0 when they share only half their letters

    @classmethod
    def among(cls, table: PairTable, source_words: Sequence[str], target_words: Sequence[str]) -> "Cognates":
        words = [word[:LONGEST] for word in (*source_words, *target_words)]
        code_points = np.frombuffer("".join(words).encode("utf-32-le"), "<u4")
        alphabet, letters = np.unique(code_points, return_inverse=True)
        letters, offsets = letters.astype(np.uint32), offsets_of([len(word) for word in words])

        def compare(first: int, last: int) -> tuple[Array, Array]:
            likeness = np.empty(table.offsets[last] - table.offsets[first], np.float32)
            _compare(table, letters, offsets, first, last, np.zeros(len(alphabet), np.int64), likeness)
            alike = np.flatnonzero(likeness > 0)
            return table.offsets[first] + alike, likeness[alike]

        pairs, likeness = zip(*map_rows(compare, table.offsets), strict=True)
        return cls(np.concatenate(pairs), np.concatenate(likeness))

    def likeness_of(self, pairs: Array) -> Array:
        """For any pairs of the table."""
        if not len(self.pairs):
            return np.zeros(len(pairs), np.float32)
        places = np.searchsorted(self.pairs, pairs).clip(max=len(self.pairs) - 1)
        return np.where(self.pairs[places] == pairs, self.likeness[places], np.float32(0))


@kernel
def _compare(
    table: PairTable, letters: Array, offsets: Array, first: int, last: int, places: Array, result: Array
) -> None:
    """Grade the pairs of the source words from `first` to `last`, by their longest common subsequences.

    `letters` and `offsets` spell the source words and then the target words. The method is Crochemore and
    others' (2001), with a bit for each letter of the source word: `places` has the bits at which each letter
    of the alphabet stands, and the bits that `unmatched` loses are as many as the subsequence is long.
    """
    source_words = len(table.offsets) - 1
    for word in range(first, last):
        length = offsets[word + 1] - offsets[word]
        for place in range(length):
            places[letters[offsets[word] + place]] |= 1 << place
        for pair in range(table.offsets[word], table.offsets[word + 1]):
            other = source_words + table.targets[pair]
            unmatched = everything = (1 << length) - 1
            for letter in range(offsets[other], offsets[other + 1]):
                matches = unmatched & places[letters[letter]]
                unmatched = ((unmatched + matches) | (unmatched - matches)) & everything
            longer = max(length, offsets[other + 1] - offsets[other])
            result[pair - table.offsets[first]] = _grade(everything - unmatched, longer)
        for place in range(length):
            places[letters[offsets[word] + place]] = 0


@step
def _grade(matched: int, longer: int) -> float:
    common = 0
    while matched:
        matched &= matched - 1  # clears the lowest bit
        common += 1
    if common == longer:
        return 1.0
    return max(0.0, 2 * common / (longer + 1) - 1) if common >= SHORTEST_MATCH else 0.0
