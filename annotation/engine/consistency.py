"""Words that are linked to each other in some sentence pairs, and left apart in others."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple


class AnnotatedPair(NamedTuple):
    key: int
    source: Sequence[str]
    target: Sequence[str]
    links: Iterable[Sequence[int]]


class Inconsistency(NamedTuple):
    """Two words without their case, and the keys of the sentence pairs that hold both."""

    source: str
    target: str
    linked: list[int]
    apart: list[int]

    @property
    def habit(self) -> float:
        """The chance that the next pair links them, by Laplace's rule, so that few cases count for less."""
        return (len(self.linked) + 1) / (len(self.linked) + len(self.apart) + 2)


def inconsistencies(pairs: Sequence[AnnotatedPair]) -> list[Inconsistency]:
    """First come the words that are nearly always linked, where leaving them apart is likely a slip.

    Words count as linked in a pair if any of their occurrences there are.
    """
    linked_in: dict[tuple[str, str], set[int]] = defaultdict(set)
    source_in: dict[str, set[int]] = defaultdict(set)
    target_in: dict[str, set[int]] = defaultdict(set)
    for pair in pairs:
        source, target = ([word.casefold() for word in side] for side in (pair.source, pair.target))
        for link in pair.links:
            linked_in[source[link[0]], target[link[1]]].add(pair.key)
        for words, found_in in ((source, source_in), (target, target_in)):
            for word in words:
                found_in[word].add(pair.key)
    found = [
        Inconsistency(source_word, target_word, sorted(linked), sorted(apart))
        for (source_word, target_word), linked in linked_in.items()
        if (apart := (source_in[source_word] & target_in[target_word]) - linked)
    ]
    return sorted(found, key=lambda own: (-own.habit, own.source, own.target))
