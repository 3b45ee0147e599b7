"""Translations with faults put in on purpose, so that practice and check items have a known answer."""

import random
from collections.abc import Sequence
from typing import Any

from annotation.engine.schemes import Scheme

MIN_WORDS = 6
FAULTS = ("extra", "missing", "reordering")  # automatic classes, which a scheme's categories may claim


def can_spoil(tokens: Sequence[str]) -> bool:
    return len(set(tokens)) >= MIN_WORDS


def spoiled(tokens: Sequence[str], chance: random.Random) -> list[str]:
    """A plainly worse sentence: a third of the inner words are lost, and the others are shuffled."""
    inner = list(tokens[1:-1])
    return [tokens[0], *chance.sample(inner, 2 * len(inner) // 3), tokens[-1]]


def claimed_faults(scheme: Scheme) -> dict[str, str]:
    """The category of each fault that can be planted."""
    return {node.automatic: path for path, node in scheme.by_path.items() if node.automatic in FAULTS}


def plant(
    tokens: Sequence[str], fault: str, strangers: Sequence[str], chance: random.Random
) -> tuple[list[str], dict[str, Any]]:
    """The sentence with one fault, and where to mark it. An extra word is the longest new one of `strangers`.

    A missing word is marked on the reference, which `tokens` must then be.
    """
    words = list(tokens)
    place = max(range(len(words)), key=lambda index: len(words[index]))
    if fault == "missing":
        del words[place]
        return words, {"side": "reference", "start": place, "end": place + 1}
    if fault == "reordering":
        far = [other for other in range(len(words)) if abs(other - place) >= MIN_WORDS // 2]
        word, place = words.pop(place), chance.choice(far)
    else:
        word = max(strangers, key=lambda stranger: (stranger not in words, len(stranger)))
        place = chance.randrange(1, len(words))
    words.insert(place, word)
    return words, {"side": "output", "start": place, "end": place + 1}
