"""Reading CoNLL-U, and finding its words among the tokens that links count."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise, repeat
from typing import NamedTuple

import numpy as np

from workbench.core.compute.arrays import Array, offsets_of, row_numbers
from workbench.core.corpus import Corpus
from workbench.core.errors import InputError
from workbench.core.languages import fold_case
from workbench.core.tagging.conllu import COLUMNS, REMEDY, UNTOKENISED

ID, FORM, LEMMA, UPOS, XPOS, FEATS, HEAD, DEPREL, DEPS, MISC = range(COLUMNS)
EMPTY = "_"
ROOT, UNKNOWN = -1, -2  # in place of a head
MULTIWORD_ID = re.compile(r"([0-9]{1,9})-([0-9]{1,9})\t([^\t]*)")
EMPTY_NODE_ID = re.compile(r"[0-9]+\.[0-9]+\t")


class Block(NamedTuple):
    """One sentence of the file."""

    line: int  # its first, from 1
    words: list[str]  # the lines of its syntactic words
    multiwords: dict[int, tuple[int, str]]  # by their first word, from 0: how many words, and the form


def blocks_of(lines: Sequence[str], name: str) -> Iterator[Block]:
    blanks = [number for number, line in enumerate(lines) if not line or line.isspace()]
    for before, end in zip([-1, *blanks], [*blanks, len(lines)], strict=True):
        words = [line for line in lines[before + 1 : end] if line[0] != "#"]
        multiwords = {}
        if words and not words[-1].startswith(f"{len(words)}\t"):  # so some lines are not words
            spans = filter(None, map(MULTIWORD_ID.match, words))
            multiwords = {int(span[1]) - 1: (int(span[2]) - int(span[1]) + 1, span[3]) for span in spans}
            words = [line for line in words if not (MULTIWORD_ID.match(line) or EMPTY_NODE_ID.match(line))]
        if set(map(str.count, words, repeat("\t"))) - {COLUMNS - 1}:
            faulty = next(line for line in words if line.count("\t") != COLUMNS - 1)
            cause = f"a word's line needs {COLUMNS} columns between tabs"
            raise InputError.at(name, lines.index(faulty, before + 1) + 1, cause, REMEDY)
        if words and not words[-1].startswith(f"{len(words)}\t"):
            raise InputError.at(name, before + 2, "this sentence's words are not numbered 1, 2, 3", REMEDY)
        if words:
            yield Block(before + 2, words, multiwords)


class TreebankWords:
    """The words of some sentences, counted through all of them."""

    def __init__(self, blocks: Sequence[Block], name: str) -> None:
        self.blocks, self.name = blocks, name
        self.offsets = offsets_of([len(block.words) for block in blocks])
        self.cells = "\t".join(["\t".join(block.words) for block in blocks]).split("\t") if blocks else []

    def column(self, number: int) -> list[str]:
        return self.cells[number::COLUMNS]

    def tree(self) -> tuple[Array, Array]:
        """Each word's head, or ROOT or UNKNOWN, and its number of ancestors."""
        written, rows = self.column(HEAD), row_numbers(self.offsets)
        values = {head: int(head) if head.isdecimal() and len(head) < 10 else -1 for head in set(written)}
        numbers = np.fromiter(map(values.__getitem__, written), np.int64, len(written))
        self._refuse(rows[numbers > np.diff(self.offsets)[rows]], "a head is beyond this sentence's end")
        heads = np.select([numbers > 0, numbers == 0], [self.offsets[rows] + numbers - 1, ROOT], UNKNOWN)
        # Each round doubles how far up a word has looked, so only a cycle outlasts the rounds.
        depths, above = (heads >= 0).astype(np.int64), heads.copy()
        for _ in range(len(heads).bit_length()):
            climbing = np.flatnonzero(above >= 0)
            depths[climbing] += depths[above[climbing]]
            above[climbing] = above[above[climbing]]
        self._refuse(rows[above >= 0], "this sentence's heads run in a circle")
        return heads, depths

    def word_of_each(self, side: Corpus, first_row: int) -> Array:
        """For each token of these sentences, the word that holds its middle letter.

        `side` may have empty rows between them. `first_row` is its first pair's, for the message.
        """
        forms = self.column(FORM)
        spelling = {form: _letters(form) for form in set(forms)}
        words = list(map(spelling.__getitem__, forms))
        used = side.compact()
        tokens = np.array(list(map(_letters, used.words)), object)[used.tokens].tolist()
        rows, bounds = np.flatnonzero(side.lengths), side.offsets.tolist()
        for block, row, (first, end) in zip(
            self.blocks, rows.tolist(), pairwise(self.offsets.tolist()), strict=True
        ):
            letters = "".join(tokens[bounds[row] : bounds[row + 1]])
            if "".join(words[first:end]) != letters:
                words[first:end] = _as_written(words[first:end], block)
            if "".join(words[first:end]) != letters:
                cause = f"this sentence is not that of pair {first_row + row + 1:,}"
                remedy = f"Give the pairs in order. That one starts “{' '.join(side.sentence(row))[:60]}”"
                raise InputError.at(self.name, block.line, cause, remedy)
        # Both lists now spell the same letters, so a place in one is a place in the other.
        word_starts, token_starts = (offsets_of(list(map(len, own))) for own in (words, tokens))
        holders = np.searchsorted(word_starts, (token_starts[:-1] + token_starts[1:]) // 2, side="right") - 1
        sentences = np.repeat(np.arange(len(rows)), side.lengths[rows])
        # A token without letters could fall to a neighbouring sentence.
        return holders.clip(self.offsets[sentences], self.offsets[sentences + 1] - 1)

    def _refuse(self, sentences: Array, cause: str) -> None:
        if len(sentences):
            raise InputError.at(self.name, self.blocks[sentences[0]].line, cause, REMEDY)


def _as_written(words: list[str], block: Block) -> list[str]:
    """Each word's letters in the text. `didn't` is `did` and `n't`, but all of `del` goes to `de`."""
    for first, (count, form) in block.multiwords.items():
        if 0 <= first < first + count <= len(words) and "".join(words[first : first + count]) != _letters(
            form
        ):
            words[first : first + count] = [_letters(form), *[""] * (count - 1)]
    return words


def _letters(form: str) -> str:
    return fold_case(form if form.isalnum() else UNTOKENISED.sub("", form))
