"""Spans written as a label for each word: B-PER begins one, I-PER continues it, and O is outside."""

import re
from collections.abc import Collection, Sequence

import numpy as np

from alignment.engine.links import Links
from alignment.engine.using.carrying import LabelledSpan, carry_spans
from workbench.core.corpus import Corpus
from workbench.core.errors import InputError

OUTSIDE = "O"
LABEL = re.compile(r"O|[BIESLU](-.+)?")  # with the marks of BIOES and BILOU for a last and an only word
MISWRITTEN_LABEL = re.compile(r"[bi]-.+|[BIbi]_.+")
CONTINUING, CLOSING = "IEL", "ESLU"


def is_bio(labels: Collection[str]) -> bool:
    """Whether a file's distinct labels are meant to mark spans, rather than being tags of single words.

    `b-per` and `B_PER` are so meant, and must be refused: carried word by word, their spans would break.
    """
    if {"O", "o"}.intersection(labels) and any(map(MISWRITTEN_LABEL.fullmatch, labels)):
        return True
    return any(label.startswith(("B-", "I-", "S-", "U-")) for label in labels) or set(labels) <= set("BIO")


def require_bio(labels: Corpus, name: str) -> None:
    for number, label in enumerate(labels.words):
        if not LABEL.fullmatch(label):
            line = labels.rows_of(np.flatnonzero(labels.tokens == number))[0] + 1
            raise InputError.at(name, line, f"{label[:40]!r} is not a BIO label", "Write O, B-TYPE or I-TYPE")


def spans_of(labels: Sequence[str]) -> list[LabelledSpan]:
    """A span may also begin with I-, as in the CoNLL-2003 files. Its label keeps the hyphen."""
    spans: list[LabelledSpan] = []
    open_label = None
    for word, label in enumerate(labels):
        if label == OUTSIDE:
            open_label = None
            continue
        mark, kind = label[0], label[1:]
        start = spans.pop().start if mark in CONTINUING and kind == open_label else word
        spans.append(LabelledSpan(start, word + 1, kind))
        open_label = None if mark in CLOSING else kind
    return spans


def carry_bio(labels: Sequence[str], links: Links, row: int, target_length: int) -> list[str]:
    """The labels of one pair's target, in which every span begins with B."""
    carried = [OUTSIDE] * target_length
    if spans := spans_of(labels):
        for start, end, kind in carry_spans(spans, links, row, target_length):
            carried[start:end] = [f"B{kind}", *[f"I{kind}"] * (end - start - 1)]
    return carried
