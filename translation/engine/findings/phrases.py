"""Finding a word or phrase in a text, in any case and form, and what a translation made of it."""

from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from translation.engine.findings.translations import LinkedTranslation, Words, hashes
from workbench.core.compute.arrays import Array
from workbench.core.languages import fold_case

SAMPLED = 5  # occurrences of a rendering, among which its commonest spelling is sought
UNLINKED = "none"  # the key of the rendering that has no words


class Span(NamedTuple):
    """Tokens of one line, by their places in the whole text."""

    start: int
    stop: int


class Rendering(NamedTuple):
    """One way in which a phrase was translated. Forms of the same words count as one."""

    key: str
    text: str  # its commonest spelling; "" if nothing was linked
    spans: list[Span]  # the source's occurrences


class Index:
    """Where each word of a text stands."""

    def __init__(self, words: Words) -> None:
        self._words, self._rows = words, np.append(words.rows, -1)
        self._spellings, self._lemmas = (
            np.append(words.per_token(own), -1) for own in (words.spellings, words.lemmas)
        )
        self._by_spelling, self._by_lemma = _places(self._spellings), _places(self._lemmas)

    def find(self, phrase: str, lemmas: Sequence[str] = ()) -> list[Span]:
        """Where the phrase stands, however it was cut into tokens, or else where its `lemmas` do.

        A single word is also found in its other forms, if the text has it in the given one.
        """
        letters = "".join(fold_case(phrase).split())
        spans = set(self._spelt(letters))
        wanted = hashes(lemmas).tolist()
        if not wanted and (single := [span.start for span in spans if span.stop - span.start == 1]):
            wanted = [int(self._lemmas[single[0]])]
        if wanted and (starts := self._by_lemma.get(wanted[0])) is not None:
            for step, lemma in enumerate(wanted[1:], 1):
                starts = self._followed(starts, step, self._lemmas, lemma)
            spans.update(Span(start, start + len(wanted)) for start in starts.tolist())
        return sorted(spans)

    def find_inside(self, phrase: str, at_start: bool = False) -> list[Span]:
        """The tokens that hold the phrase, which may end inside one, and unless `at_start`, begin so too."""
        letters, (text, starts) = "".join(fold_case(phrase).split()), self._run_together
        spans, found = [], text.find(letters) if letters else -1
        while found >= 0:
            first = bisect_right(starts, found) - 1
            stop = bisect_left(starts, found + len(letters))
            if self._rows[first] == self._rows[stop - 1] and (starts[first] == found or not at_start):
                spans.append(Span(first, stop))
            found = text.find(letters, found + 1)
        return spans

    @cached_property
    def _run_together(self) -> tuple[str, list[int]]:
        """The whole text without case or spaces, and where each token starts in that."""
        folded = self._words.tokens.folded_words
        tokens = [folded[word] for word in self._words.tokens.tokens.tolist()]
        return "".join(tokens), [0, *accumulate(map(len, tokens))]

    def _spelt(self, letters: str, starts: Array | None = None, matched: int = 0) -> Iterator[Span]:
        """The runs of tokens that spell the letters, after `matched` tokens from each of `starts`."""
        prefixes = hashes(letters[:size] for size in range(1, len(letters) + 1)).tolist()
        for size, spelling in enumerate(prefixes, 1):
            if (found := self._by_spelling.get(spelling)) is None:
                continue
            if starts is not None:
                found = self._followed(starts, matched, self._spellings, spelling)
            if size == len(letters):
                yield from (Span(start, start + matched + 1) for start in found.tolist())
            elif len(found):
                yield from self._spelt(letters[size:], found, matched + 1)

    def _followed(self, starts: Array, step: int, keys: Array, wanted: int) -> Array:
        """The starts that have the wanted key so many tokens further on in their line."""
        return starts[(keys[starts + step] == wanted) & (self._rows[starts + step] == self._rows[starts])]


@lru_cache(maxsize=32)
def index_of(words: Words) -> Index:
    return Index(words)


def _places(keys: Array) -> dict[int, Array]:
    order = np.argsort(keys, kind="stable")
    distinct, starts = np.unique(keys[order], return_index=True)
    bounds = zip(distinct.tolist(), starts.tolist(), [*starts[1:].tolist(), len(keys)], strict=True)
    return {key: order[start:stop] for key, start, stop in bounds}


def linked_places(source: Words, translation: LinkedTranslation, span: Span) -> list[int]:
    """The places in the translation's line that are linked to a source span, in order."""
    row = int(source.rows[span.start])
    first, links = source.tokens.offsets[row], translation.links
    own = slice(links.offsets[row], links.offsets[row + 1])
    inside = (links.source[own] >= span.start - first) & (links.source[own] < span.stop - first)
    return sorted(set(links.target[own][inside].tolist()))


def linked_text(source: Words, translation: LinkedTranslation, span: Span) -> str:
    """The words that are linked to a source span, with … where others stand between them."""
    places, first = (
        linked_places(source, translation, span),
        translation.words.tokens.offsets[source.rows[span.start]],
    )
    parts: list[str] = []
    for place, word in zip(places, translation.words.spelt(first + own for own in places), strict=True):
        parts += ["…", word] if parts and place - 1 not in places else [word]
    return " ".join(parts)


def rendering_key(translation: LinkedTranslation, span: Span) -> str:
    """It is the same for the forms of one rendering, in every translation."""
    families = sorted(set(translation.renderings[span.start : span.stop].tolist()) - {-1})
    return "-".join(f"{family:x}" for family in families) or UNLINKED


def renderings_of(
    source: Words, translation: LinkedTranslation, spans: Sequence[Span], most: int | None = None
) -> list[Rendering]:
    """How a translation rendered these occurrences, commonest first."""
    groups = defaultdict[str, list[Span]](list)
    for span in spans:
        if not translation.too_long[source.rows[span.start]]:
            groups[rendering_key(translation, span)].append(span)
    found = []
    for key, own in sorted(groups.items(), key=lambda group: -len(group[1]))[:most]:
        texts = Counter(linked_text(source, translation, span) for span in own[:SAMPLED])
        found.append(Rendering(key, "" if key == UNLINKED else texts.most_common(1)[0][0], own))
    return found
