"""Sentences with their words dropped, moved or added, which still read like the text around them."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from workbench.core.sentences import Sentence, Token

MIN_WORDS = 6

Word = tuple[Sentence, int]  # a token, by its sentence and its index there


def can_spoil(sentence: Sentence) -> bool:
    return len(set(sentence.words)) >= MIN_WORDS


def words_of(sentence: Sentence) -> list[Word]:
    return [(sentence, index) for index in range(len(sentence))]


def rewritten(sentence: Sentence, words: Sequence[Word]) -> Sentence:
    """The sentence with these words in place of its own. Odd spacing would give a check away."""
    inner_gaps = [_gap_before(word) for word in words_of(sentence)[1:]]
    usual_gap = " " if 4 * sum(map(bool, inner_gaps)) > len(inner_gaps) else ""  # Chinese has none
    opening, closing = sentence.raw[: sentence[0].start], sentence.raw[sentence[-1].end :]
    gaps = [opening, *(_gap_between(left, right, usual_gap) for left, right in pairwise(words))]
    raw, tokens = "", []
    for gap, (origin, index) in zip(gaps, words, strict=True):
        token, start = origin[index], len(raw) + len(gap)
        raw += gap + origin.raw[token.start : token.end]
        tokens.append(Token(token.text, start, len(raw)))
    return replace(sentence, raw=raw + closing, tokens=tuple(tokens))


def _gap_before(word: Word) -> str:
    """What parts a token from the one before it. The ends of a sentence count as spaces."""
    sentence, index = word
    return sentence.raw[sentence[index - 1].end : sentence[index].start] if 0 < index < len(sentence) else " "


def _gap_between(left: Word, right: Word, usual_gap: str) -> str:
    """Old neighbours keep their gap. A closing mark clings to its left, and an opening one to its right."""
    after_left = (left[0], left[1] + 1)
    if after_left == right:
        return _gap_before(right)
    closes = not _gap_before(right) and not right[0][right[1]].text[0].isalnum()
    opens = not _gap_before(after_left) and not left[0][left[1]].text[-1].isalnum()
    return "" if closes or opens else usual_gap
