"""Cutting a long line into what an encoder reads well: its sentences, and windows over any too long."""

from itertools import pairwise
from typing import NamedTuple

import regex

LONGEST_UNCUT = 40  # words
SHORTEST_SENTENCE = 6  # words; a full stop sooner than this likelier ends a number or an abbreviation
OVERLAP = 128  # the subwords that neighbouring windows share, at least
STOP = regex.compile(r"\p{Sentence_Terminal}+")
CLOSING = regex.compile(r"[\p{Sentence_Terminal}\p{Close_Punctuation}\p{Final_Punctuation}]+")


def sentences_in(words: tuple[str, ...]) -> list[tuple[str, ...]]:
    """A paragraph's sentences. Read as one, its words blur, which can double the error rate.

    A wrong cut costs only some context, so the rule is simple: after a stop and any closing marks.
    """
    if len(words) <= LONGEST_UNCUT:
        return [words]
    cuts, stopped = [0], False
    for place, word in enumerate(words[: len(words) - SHORTEST_SENTENCE + 1]):
        if stopped and not CLOSING.fullmatch(word):
            stopped = False
            if place - cuts[-1] >= SHORTEST_SENTENCE:
                cuts.append(place)
        stopped = stopped or bool(STOP.fullmatch(word))
    return [words[start:stop] for start, stop in pairwise([*cuts, len(words)])]


class Window(NamedTuple):
    """A run of a sentence's subwords that is encoded as one, and the part of it whose vectors are kept."""

    start: int
    stop: int
    keep_start: int
    keep_stop: int


def windows(length: int, room: int) -> list[Window]:
    """Evenly spread windows of at most `room` subwords. Two neighbours split their overlap in the middle."""
    if length <= room:
        return [Window(0, length, 0, length)]
    overlap = min(OVERLAP, room // 2)
    count = -((overlap - length) // (room - overlap))
    starts = [number * (length - room) // (count - 1) for number in range(count)]
    cuts = [0, *((starts[number - 1] + room + starts[number]) // 2 for number in range(1, count)), length]
    return [Window(start, start + room, *cuts[number : number + 2]) for number, start in enumerate(starts)]
