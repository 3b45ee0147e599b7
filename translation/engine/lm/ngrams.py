"""A backoff model as plain lists of n-grams: what estimation and ARPA files give, and automata are made of.

A vocabulary of `size` words has the ids below `size`. The three marks follow them, so no word is reserved.
"""

from typing import NamedTuple

from workbench.core.compute.arrays import Array

UNKNOWN, START, END = range(3)  # add the vocabulary's size
MARKS = ("<unk>", "<s>", "</s>")
MAX_ORDER = 6


class NgramLevel(NamedTuple):
    """The n-grams of one order. The unigrams are all the ids, in order, with the context 0."""

    context: Array  # int32: the row, one level down, of the n-gram without its last word
    word: Array  # int32
    log_p: Array  # float32, natural; NaN asks for the backed-off probability
    backoff: Array  # float32, natural log
