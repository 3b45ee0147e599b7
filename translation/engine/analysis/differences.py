"""Where two token sequences differ: marks for a judge, and Popović's automatic error classes (Hjerson)."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from difflib import SequenceMatcher
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from workbench.core.compute.arrays import Array

MAX_COMPARED_TOKENS = 1000  # the work is quadratic, so longer sentences get no marks and no classes

Tokens = Sequence[str]


def differing(one: Tokens, other: Tokens) -> tuple[list[int], list[int]]:
    """The tokens of each output outside their common runs. The order of the two does not matter."""
    if max(len(one), len(other)) > MAX_COMPARED_TOKENS:
        return [], []
    if list(one) > list(other):  # difflib favours its first sequence, which would tell the sides apart
        return differing(other, one)[::-1]
    steps = SequenceMatcher(None, one, other, autojunk=False).get_opcodes()
    changes = [step for step in steps if step[0] != "equal"]
    return (
        [index for _, start, end, _, _ in changes for index in range(start, end)],
        [index for _, _, _, start, end in changes for index in range(start, end)],
    )


class ComparedWords(NamedTuple):
    words: Tokens
    lemmas: Tokens
    edits: Sequence[str]  # "" for a match, or the class of an edit: lexical, missing or extra


def automatic_classes(
    output: Tokens, reference: Tokens, lemma: Callable[[str], str]
) -> tuple[list[str], list[str]]:
    """The error class of each word of the output and of the reference, or "" where it is right."""
    _, output_edits, reference_edits = _edits(output, reference)
    ours = ComparedWords(output, [lemma(word) for word in output], output_edits)
    theirs = ComparedWords(reference, [lemma(word) for word in reference], reference_edits)
    return _classes(ours, theirs), _classes(theirs, ours)


def closest_reference(output: Tokens, references: Sequence[Tokens]) -> int:
    """The reference with the lowest word error rate."""
    rates = [_edits(output, reference)[0] / max(len(reference), 1) for reference in references]
    return rates.index(min(rates))


def edited(output: Tokens, reference: Tokens) -> list[int]:
    """The output's places that the fewest edits towards the reference change."""
    if max(len(output), len(reference)) > MAX_COMPARED_TOKENS:
        return list(range(len(output)))
    return [place for place, edit in enumerate(_edits(output, reference)[1]) if edit]


def _distances(output: Tokens, reference: Tokens) -> Array:
    """The edit distance between each prefix of the reference (rows) and of the output (columns)."""
    steps = np.arange(len(output) + 1)
    table = np.add.outer(np.arange(len(reference) + 1), steps)
    words = np.array(output, object)
    for row, word in enumerate(reference, 1):
        table[row, 1:] = np.minimum(table[row - 1, :-1] + (words != word), table[row - 1, 1:] + 1)
        table[row] = np.minimum.accumulate(table[row] - steps) + steps
    return table


def _edits(output: Tokens, reference: Tokens) -> tuple[int, list[str], list[str]]:
    """The distance and each word's edit. Ties go to a match or substitution, then to a deletion."""
    table = _distances(output, reference)
    ours, theirs = ["extra"] * len(output), ["missing"] * len(reference)
    row, column = len(reference), len(output)
    while row and column:
        differs = reference[row - 1] != output[column - 1]
        if table[row, column] == table[row - 1, column - 1] + differs:
            row, column = row - 1, column - 1
            ours[column] = theirs[row] = "lexical" if differs else ""
        elif table[row, column] == table[row - 1, column] + 1:
            row -= 1
        else:
            column -= 1
    return int(table[-1, -1]), ours, theirs


def _unmatched(places: Iterable[int], words: Tokens, others: Iterable[str]) -> list[int]:
    """The places whose word finds no partner, when each of `others` is used once, left to right."""
    free, left = Counter(others), []
    for place in places:
        free[words[place]] -= 1
        if free[words[place]] < 0:
            left.append(place)
    return left


def _classes(side: ComparedWords, other: ComparedWords) -> list[str]:
    wrong = _unmatched(range(len(side.words)), side.words, other.words)
    unused = _unmatched(range(len(other.words)), other.words, side.words)
    other_lemma = set(_unmatched(wrong, side.lemmas, (other.lemmas[place] for place in unused)))
    classes = [""] * len(side.words)
    for place in wrong:
        classes[place] = side.edits[place] if place in other_lemma else "inflection"
    edited = [place for place, edit in enumerate(side.edits) if edit]
    partners = (word for word, edit in zip(other.words, other.edits, strict=True) if edit)
    for place in set(edited).difference(_unmatched(edited, side.words, partners)):
        classes[place] = "reordering"
    return classes


def counterparts(tokens: Tokens, others: Tokens) -> Sequence[int]:
    """Where each token starts in `others`, which is another tokenisation or casing of the same sentence."""
    ours, theirs = ([word.casefold() for word in side] for side in (tokens, others))
    if ours == theirs:
        return range(len(ours))
    letters: list[int] = []
    steps = SequenceMatcher(None, "".join(ours), "".join(theirs), autojunk=False).get_opcodes()
    for kind, start, stop, first, last in steps:
        letters += range(first, last) if kind == "equal" else [first] * (stop - start)
    ends = list(accumulate(map(len, theirs[:-1])))
    return [
        bisect_right(ends, letters[start])
        for start in accumulate(map(len, ours), initial=0)
        if start < len(letters)
    ]


def places_of(phrase: Tokens, sentence: Tokens) -> list[int]:
    """Where a phrase starts in a sentence, whatever their case."""
    wanted, words = ([word.casefold() for word in side] for side in (phrase, sentence))
    return [start for start in range(len(words)) if words[start : start + len(wanted)] == wanted]
