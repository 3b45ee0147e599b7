"""Faults that are planted in practice and check items, and what counts as finding one."""

import random
from collections.abc import Mapping, Sequence

from annotation.campaigns.planting import MIN_WORDS, Word, rewritten, words_of
from annotation.engine.schemes import Scheme
from annotation.kinds.errors.answers import Mark
from workbench.core.sentences import Sentence

FAULTS = ("extra", "missing", "reordering")  # automatic classes, which a scheme's categories may claim
POINTED = 3  # tokens: a tag of at most this length points at a word


def claimed_faults(scheme: Scheme) -> dict[str, str]:
    """The category of each fault that can be planted."""
    if scheme.severities and not scheme.categories:
        return {"extra": "", "reordering": ""}
    return {node.automatic: path for path, node in scheme.by_path.items() if node.automatic in FAULTS}


def with_fault(
    sentence: Sentence, fault: str, category: str, strangers: Sequence[Word], chance: random.Random
) -> tuple[Sentence, Mark]:
    """The sentence with one fault, and its mark. An extra word is the longest new one of `strangers`.

    A missing word is marked on the reference, which `sentence` must then be.
    """
    words = words_of(sentence)
    place = max(range(len(sentence)), key=lambda index: len(sentence[index].text))
    if fault == "missing":
        del words[place]
    elif fault == "reordering":
        far = [other for other in range(len(words)) if abs(other - place) >= MIN_WORDS // 2]
        word, place = words.pop(place), chance.choice(far)
        words.insert(place, word)
    else:
        texts = [origin[index].text for origin, index in strangers]
        strangest = max(texts, key=lambda text: (text not in sentence.words, len(text)))
        place = chance.randrange(1, len(words))
        words.insert(place, strangers[texts.index(strangest)])
    mark = Mark(
        side="reference" if fault == "missing" else "output", start=place, end=place + 1, category=category
    )
    return rewritten(sentence, words), mark


def finds(tags: Sequence[Mark], planted: Mark, sides: Mapping[str, Sentence]) -> bool:
    """Whether a short tag points at the planted fault. Its category is free: people may fairly differ.

    A long tag finds nothing, and nor do short ones that cover most of the sentence: both need no reading.
    """
    pointed = [tag for tag in tags if tag.end - tag.start <= POINTED]
    for side in {tag.side for tag in pointed if tag.touches(planted)}:
        covered = {word for tag in pointed if tag.side == side for word in range(tag.start, tag.end)}
        if 3 * len(covered) <= 2 * len(sides[side]):
            return True
    return False
