"""The bilingual dictionary that a text's links give."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from alignment.engine.links import Links
from workbench.core.compute.arrays import Array
from workbench.core.compute.sorting import number_pairs
from workbench.core.corpus import Bitext, Corpus
from workbench.core.languages import fold_case, lowercase

EXAMPLE_WORDS = 12  # the best example is a sentence of about this length: it has context, and reads quickly


class DictionaryEntry(NamedTuple):
    source: str
    target: str
    links: int  # how often the two words are linked
    target_given_source: float  # their share of the source word's links
    source_given_target: float


@dataclass(frozen=True, eq=False)
class Dictionary:
    """Every two words that are linked somewhere, numbered from the most often linked to the least."""

    text: Bitext  # with the words as the entries spell them
    links: Links
    entry_of_link: Array
    # An item for each entry:
    source: Array  # ids of `text.source.words`
    target: Array
    counts: Array
    target_given_source: Array
    source_given_target: Array

    def __len__(self) -> int:
        return len(self.counts)

    def entries(self, numbers: Array) -> Iterator[DictionaryEntry]:
        return map(
            DictionaryEntry,
            map(self.text.source.words.__getitem__, self.source[numbers].tolist()),
            map(self.text.target.words.__getitem__, self.target[numbers].tolist()),
            self.counts[numbers].tolist(),
            self.target_given_source[numbers].tolist(),
            self.source_given_target[numbers].tolist(),
        )

    def find(self, word: str = "", side: str = "either", min_count: int = 1) -> Array:
        """The entries with so many links and, on that side, a word that starts with `word` in any case.

        Those with the whole word come first. `side` is "source", "target" or "either".
        """
        wanted, frequent = fold_case(word), self.counts >= min_count
        if not wanted:
            return np.flatnonzero(frequent)
        whole, begun = np.zeros((2, len(self)), bool)
        sides = {"source": (self.text.source, self.source), "target": (self.text.target, self.target)}
        for name, (text, ids) in sides.items():
            if side in (name, "either"):
                spellings = text.folded_words
                whole |= np.array([own == wanted for own in spellings], bool)[ids]
                begun |= np.array([own.startswith(wanted) for own in spellings], bool)[ids]
        return np.append(np.flatnonzero(whole & frequent), np.flatnonzero(begun & ~whole & frequent))

    def examples(self, entry: int) -> Array:
        """The pairs in which an entry's words are linked, the easiest to read first."""
        rows = np.unique(self.links.rows[np.flatnonzero(self.entry_of_link == entry)])
        return rows[np.argsort(np.abs(self.text.source.lengths[rows] - EXAMPLE_WORDS), kind="stable")]

    def places(self, entry: int, row: int) -> tuple[list[int], list[int]]:
        """The source and the target tokens of a pair that are linked as this entry."""
        span = slice(self.links.offsets[row], self.links.offsets[row + 1])
        own = self.entry_of_link[span] == entry
        source, target = self.links.source[span][own], self.links.target[span][own]
        return np.unique(source).tolist(), np.unique(target).tolist()

    def tsv_lines(self, numbers: Array) -> Iterator[str]:
        """These entries' fields between tabs, which no token holds."""
        return (
            f"{source}\t{target}\t{count}\t{forward:.6g}\t{backward:.6g}"
            for source, target, count, forward, backward in self.entries(numbers)
        )


def build_dictionary(
    text: Bitext, links: Links, keep_case: bool = False, languages: tuple[str, str] = ("", "")
) -> Dictionary:
    """Count the links between each two words. Possible links count like Sure ones.

    Unless `keep_case`, words that differ only in case are one word, in its commonest spelling. `languages`
    matter only where they have their own rules of case, as Turkish does.
    """
    if not keep_case:
        text = Bitext(_merge_case(text.source, languages[0]), _merge_case(text.target, languages[1]))
    source = text.source.tokens[text.source.offsets[links.rows] + links.source]
    target = text.target.tokens[text.target.offsets[links.rows] + links.target]
    distinct = number_pairs(source, target)
    entry_source, entry_target = source[distinct.examples], target[distinct.examples]
    forward = distinct.counts / np.bincount(source)[entry_source]
    backward = distinct.counts / np.bincount(target)[entry_target]
    # By count, each word's own translations also stand in the order of their probability.
    order = np.lexsort((-forward * backward, -distinct.counts))
    return Dictionary(
        text=text,
        links=links,
        entry_of_link=np.argsort(order).astype(np.int32)[distinct.numbers],
        source=entry_source[order],
        target=entry_target[order],
        counts=distinct.counts[order],
        target_given_source=forward[order],
        source_given_target=backward[order],
    )


def _merge_case(side: Corpus, language: str) -> Corpus:
    lowered = {word: lowercase(word, language) for word in side.words}
    capitalised = np.array([word != lowered[word] for word in side.words], bool)
    # A later spelling replaces an earlier one, so the commonest wins, and among equals the lower case.
    rarest_first = (side.words[word] for word in np.lexsort((~capitalised, side.counts)).tolist())
    spelling = {lowered[word]: word for word in rarest_first}
    return side.map_words(lambda word: spelling[lowered[word]])
