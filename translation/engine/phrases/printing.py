"""Printing into a buffer of bytes, for kernels. Python would take a minute for the lines of a large table.

Each step writes at the position `at`, and gives the position after what it wrote. Unsigned indices and
divisions spare numba its checks for negative numbers, which would cost more than the work.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numba import int64, uint64

from workbench.core.compute.arrays import Array, offsets_of
from workbench.core.compute.kernels import step

DIGITS = 6  # significant ones, as in C's %g
LONGEST_NUMBER = 20  # bytes, for a float or an integer
TEN = np.uint64(10)
POWERS_OF_TEN = 10.0 ** np.arange(308)
ZERO, POINT, MINUS, SPACE, EXPONENT = map(ord, "0.- e")


class Spellings(NamedTuple):
    """Word w is `text[offsets[w]:offsets[w + 1]]`, in UTF-8 and with a space after it."""

    text: Array  # uint8
    offsets: Array  # int64

    @classmethod
    def of(cls, words: Sequence[str]) -> "Spellings":
        encoded = [f"{word} ".encode() for word in words]
        return cls(np.frombuffer(bytearray().join(encoded), np.uint8), offsets_of(list(map(len, encoded))))

    def size_of(self, words: Array) -> int:
        """The bytes that these words take."""
        return int((self.offsets[words + 1] - self.offsets[words]).sum())


@step(_nrt=False, forceinline=True)
def put_bytes(buffer: Array, at: int, text: Array, start: int, stop: int) -> int:
    """`text` may be an earlier part of the buffer itself."""
    for index in range(start, stop):
        buffer[uint64(at)] = text[uint64(index)]
        at += 1
    return at


@step(_nrt=False, forceinline=True)
def put_word(buffer: Array, at: int, spellings: Spellings, word: int) -> int:
    return put_bytes(buffer, at, spellings.text, spellings.offsets[word], spellings.offsets[word + 1])


@step(_nrt=False)
def put_decimal(buffer: Array, at: int, value: int, decimals: int) -> int:
    """A number from 0 up, with a point before its last `decimals` digits: 25 with 3 is 0.025."""
    rest = uint64(value)
    digits = decimals + 1
    while value >= POWERS_OF_TEN[digits]:
        digits += 1
    place = end = at + digits + (decimals > 0)
    for digit in range(digits):
        place -= 1
        buffer[uint64(place)] = uint64(ZERO) + rest % TEN
        rest //= TEN
        if digit + 1 == decimals:
            place -= 1
            buffer[uint64(place)] = POINT
    return end


@step(_nrt=False)
def put_float(buffer: Array, at: int, value: float) -> int:
    """A number from 0 to 999,999 as %g prints it. One far too small for Moses's floats is 0."""
    if value < 1e-300:
        return put_decimal(buffer, at, int64(0), int64(0))
    exponent = math.floor(math.log10(value))
    mantissa = uint64(np.rint(value * POWERS_OF_TEN[DIGITS - 1 - exponent]))
    if mantissa >= POWERS_OF_TEN[DIGITS]:  # it was rounded up to the next power of ten
        mantissa, exponent = mantissa // TEN, exponent + 1
    scientific = exponent < -4
    decimals = DIGITS - 1 - (0 if scientific else exponent)
    while decimals > 0 and mantissa % TEN == 0:
        mantissa, decimals = mantissa // TEN, decimals - 1
    at = put_decimal(buffer, at, int64(mantissa), decimals)
    if not scientific:
        return at
    buffer[at], buffer[at + 1], buffer[at + 2] = EXPONENT, MINUS, ZERO
    return put_decimal(buffer, at + 2 + (exponent > -10), -exponent, int64(0))  # two digits at least
