"""Where two token sequences differ: marks for a judge, and Popović's automatic error classes (Hjerson)."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from difflib import SequenceMatcher
from itertools import groupby
from typing import NamedTuple

import numpy as np

from annotation.engine.schemes import Scheme, Tag
from workbench.core.arrays import Array

MAX_COMPARED_TOKENS = 1000  # the work is quadratic, so longer sentences get no marks and no suggestions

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


class Side(NamedTuple):
    words: Tokens
    lemmas: Tokens
    edits: Sequence[str]  # "" for a match, or the class of an edit: lexical, missing or extra


def automatic_classes(
    output: Tokens, reference: Tokens, lemma: Callable[[str], str]
) -> tuple[list[str], list[str]]:
    """The error class of each word of the output and of the reference, or "" where it is right."""
    _, output_edits, reference_edits = _edits(output, reference)
    ours = Side(output, [lemma(word) for word in output], output_edits)
    theirs = Side(reference, [lemma(word) for word in reference], reference_edits)
    return _classes(ours, theirs), _classes(theirs, ours)


def closest_reference(output: Tokens, references: Sequence[Tokens]) -> int:
    """The reference with the lowest word error rate."""
    rates = [_edits(output, reference)[0] / max(len(reference), 1) for reference in references]
    return rates.index(min(rates))


def suggest_tags(output: Tokens, reference: Tokens, scheme: Scheme, lemma: Callable[[str], str]) -> list[Tag]:
    """A tag for each run of words in one class, if a category of the scheme claims that class."""
    if not reference or max(len(output), len(reference)) > MAX_COMPARED_TOKENS:
        return []
    paths = {category.automatic: path for path, category in scheme.by_path.items() if category.automatic}
    severity = next(iter(scheme.severities), "")
    in_output, in_reference = automatic_classes(output, reference, lemma)
    missing = [name if name == "missing" else "" for name in in_reference]
    return [
        Tag(side, start, end, paths[name], severity)
        for side, classes in (("output", in_output), ("reference", missing))
        for name, start, end in _runs(classes)
        if name in paths
    ]


def _runs(classes: Iterable[str]) -> Iterator[tuple[str, int, int]]:
    end = 0
    for name, run in groupby(classes):
        start, end = end, end + len(list(run))
        yield name, start, end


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


def _classes(side: Side, other: Side) -> list[str]:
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
