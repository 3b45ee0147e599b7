"""Correcting a sentence's tokens, and where each word stands afterwards.

An edit splits one word, joins several, or respells one. It never turns several words into several others,
since nothing would say which old word each new one stands for.
"""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

from annotation.engine.merging import Cell
from workbench.core.errors import InputError
from workbench.core.languages import fold_case, lowercase
from workbench.core.sentences import Sentence, Token

SIDES = ("source", "target")
MAX_LETTERS = 500  # in the new words together


class Edit(NamedTuple):
    """The tokens from `start` up to `end` on one side become `words`."""

    side: str  # one of SIDES
    start: int
    end: int  # exclusive
    words: Sequence[str]

    @property
    def new_end(self) -> int:
        return self.start + len(self.words)

    @property
    def respells(self) -> bool:
        """Whether it leaves every word in its place."""
        return self.end - self.start == len(self.words)

    def reversed(self, old_words: Sequence[str]) -> "Edit":
        """The edit that undoes it, given all the words of the sentence before it."""
        return Edit(self.side, self.start, self.new_end, old_words[self.start : self.end])

    def replaces(self, cell: Cell) -> bool:
        """Whether one of the cell's two words is among those that it replaces."""
        return self.start <= cell[SIDES.index(self.side)] < self.end

    def successors(self, side: str, word: int) -> range:
        """The tokens that stand for a word afterwards."""
        if side != self.side or word < self.start:
            return range(word, word + 1)
        if word < self.end:
            return range(self.start, self.new_end)
        moved = word + self.new_end - self.end
        return range(moved, moved + 1)

    def carried_words(self, side: str, words: Iterable[int]) -> list[int]:
        return sorted({new for word in words for new in self.successors(side, word)})

    def carried_cell(self, cell: Sequence[int]) -> list[Cell]:
        sources, targets = self.successors("source", cell[0]), self.successors("target", cell[1])
        return [(source, target) for source in sources for target in targets]

    def carried_cells(self, cells: Iterable[Sequence[int]]) -> list[Cell]:
        return sorted({new for cell in cells for new in self.carried_cell(cell)})

    def carried_edit(self, other: "Edit") -> "Edit | None":
        """Another edit of the same text, at its words' new place. None if this one replaces any of them."""
        if other.side == self.side and other.start < self.end and self.start < other.end:
            return None
        start = self.successors(other.side, other.start).start
        return other._replace(start=start, end=start + other.end - other.start)

    def in_words(self, before: Sentence) -> str:
        """Each side is isolated by Unicode's marks, so that the two keep their order in any script."""
        old, new = " ".join(before.words[self.start : self.end]), " ".join(self.words)
        return f"“\u2068{old}\u2069” → “\u2068{new}\u2069”"


def checked(edit: Edit, sentence: Sentence, language: str = "") -> Edit:
    """The edit as it will be made: in lower case, if the sentence's tokens were lower-cased."""
    words = list(edit.words)
    if not 0 <= edit.start < edit.end <= len(sentence):
        raise InputError("The words to correct lie outside their sentence.")
    if not words:
        raise InputError("Type the right words. To remove a word, join it with its neighbour.")
    if any(word.split() != [word] or "\0" in word for word in words):
        raise InputError("A word must not be empty, or hold a space or a control character.")
    if sum(map(len, words)) > MAX_LETTERS:
        raise InputError(f"A correction has at most {MAX_LETTERS} characters.")
    if len(words) > 1 and edit.end - edit.start > 1:
        raise InputError("Split one word, or join several into one. To do both, join them first.")
    if _is_lowered(sentence):
        words = [lowercase(word, language) for word in words]
    if words == sentence.words[edit.start : edit.end]:
        raise InputError("Those are the words that the sentence has already.")
    return edit._replace(words=words)


def corrected(sentence: Sentence, edit: Edit) -> Sentence:
    """The sentence after a `checked` edit. Its raw text changes only if the letters do."""
    old = sentence.tokens[edit.start : edit.end]
    start, end = old[0].start, old[-1].end
    written = sentence.raw[start:end]
    if "".join(edit.words) != "".join(token.text for token in old):
        typed = " ".join(edit.words)
        written = _with_case_of(written, typed) if _is_lowered(sentence) else typed
    growth = len(written) - (end - start)
    tokens = (
        *sentence.tokens[: edit.start],
        *_moved(_ranges_in(written, edit.words), start),
        *_moved(sentence.tokens[edit.end :], growth),
    )
    return replace(sentence, raw=sentence.raw[:start] + written + sentence.raw[end:], tokens=tokens)


def _ranges_in(written: str, words: Sequence[str]) -> Sequence[Token]:
    """A range may hold spaces: those that parted the words which this edit, or an earlier one, joined."""
    if len(words) == 1:
        return [Token(words[0], 0, len(written))]
    places = [place for place, letter in enumerate(written) if not letter.isspace()]
    starts, ends = [*places, len(written)], [0, *(place + 1 for place in places)]
    return [
        Token(word, min(starts[start], ends[end]), ends[end])  # a word that is not found has an empty range
        for word, start, end in Sentence.located("".join(written.split()), words)
    ]


def _moved(tokens: Iterable[Token], by: int) -> list[Token]:
    return [Token(token.text, token.start + by, token.end + by) for token in tokens]


def _is_lowered(sentence: Sentence) -> bool:
    words = "".join(sentence.words)
    return words == words.lower() and sentence.raw != sentence.raw.lower()


def _with_case_of(written: str, typed: str) -> str:
    """Lower-case `typed`, with the capitals of the text that it replaces.

    The letters with which both begin or end stay as they were written. Those between are capitals in a word
    of capitals, and a first letter that was a capital stays one.
    """
    head = _letters_alike(written, typed)
    tail = _letters_alike(written[head:][::-1], typed[head:][::-1])
    changed = typed[head : len(typed) - tail]
    if written.isupper() and len(written) > 1:
        changed = changed.upper()
    result = written[:head] + changed + written[len(written) - tail :]
    return result[0].upper() + result[1:] if written[:1].isupper() else result


def _letters_alike(first: str, second: str) -> int:
    """How many letters two texts begin with in common, whatever their case."""
    alike = [fold_case(one) == fold_case(other) for one, other in zip(first, second, strict=False)]
    return [*alike, False].index(False)
