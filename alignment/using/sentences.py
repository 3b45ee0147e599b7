"""A pair of a corpus as people wrote it, with some of its tokens marked."""

from collections.abc import Iterable
from typing import TypedDict

from workbench.core.sentences import Sentence
from workbench.corpora.storage import StoredText


class MarkedText(TypedDict):
    text: str
    marked: list[tuple[int, int]]  # ranges of code points, in order


class MarkedPair(TypedDict):
    line: int
    document: str
    source: MarkedText
    target: MarkedText


def marked_pair(
    text: StoredText, row: int, source_tokens: Iterable[int], target_tokens: Iterable[int]
) -> MarkedPair:
    source, target = text.sentence(0, row), text.sentence(1, row)
    return MarkedPair(
        line=row + 1,
        document=source.document,
        source=_marked(source, source_tokens),
        target=_marked(target, target_tokens),
    )


def _marked(sentence: Sentence, tokens: Iterable[int]) -> MarkedText:
    ranges = [(sentence[token].start, sentence[token].end) for token in tokens]
    return MarkedText(text=sentence.raw, marked=ranges)


def pieces(sentence: MarkedText, most: int) -> list[tuple[str, bool]]:
    """The text in pieces that are marked or not, for a page. A long one is cut around its first mark."""
    text, marks = sentence["text"], sentence["marked"]
    first = max(0, min(marks[0][0] - most // 2, len(text) - most)) if marks else 0
    last = first + most
    if first:  # at spaces, where there is one near
        first = text.find(" ", first, first + most // 5) + 1 or first
    if last < len(text) and (space := text.rfind(" ", last - most // 5, last + 1)) >= 0:
        last = space
    found, cursor = [("…" if first else "", False)], first
    for start, end in marks:
        if start < last:
            found += [(text[cursor:start], False), (text[start:end], True)]
            cursor = end
    return [*found, (text[cursor:last] + ("…" if max(cursor, last) < len(text) else ""), False)]
