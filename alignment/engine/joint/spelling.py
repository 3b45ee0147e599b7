"""What spelling says about words, in any language: their stems, and which pairs look like cognates."""

import unicodedata
from collections.abc import Sequence
from functools import cache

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


def likeness(table: PairTable, source_words: Sequence[str], target_words: Sequence[str]) -> Array:
    """For each pair, 1 if its plain words are equal, falling to 0 when they share only half their letters."""
    words = [word[:LONGEST] for word in (*source_words, *target_words)]
    alphabet, letters = np.unique(
        np.frombuffer("".join(words).encode("utf-32-le"), "<u4"), return_inverse=True
    )
    offsets = offsets_of([len(word) for word in words])
    result = np.zeros(len(table.targets), np.float32)
    letters = letters.astype(np.uint32)

    def compare(first: int, last: int) -> None:
        _compare(table, letters, offsets, first, last, np.zeros(len(alphabet), np.int64), result)

    map_rows(compare, table.offsets)
    return result


@kernel
def _compare(
    table: PairTable, letters: Array, offsets: Array, first: int, last: int, places: Array, result: Array
) -> None:
    """Find longest common subsequences, bit-parallel. The target words follow the source words."""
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
            result[pair] = _grade(everything - unmatched, max(length, offsets[other + 1] - offsets[other]))
        for place in range(length):
            places[letters[offsets[word] + place]] = 0


@step
def _grade(matched: int, longer: int) -> float:
    common = 0
    while matched:
        matched &= matched - 1
        common += 1
    if common == longer:
        return 1.0
    return max(0.0, 2 * common / (longer + 1) - 1) if common >= SHORTEST_MATCH else 0.0
