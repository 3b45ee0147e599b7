"""Reading CoNLL-U, and finding its words among the tokens that links count."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice, repeat
from typing import NamedTuple

import numpy as np

from workbench.core.compute.arrays import Array, offsets_of, row_numbers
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
        self.forms = self.column(FORM)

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

    def word_of_each(self, sentence: int, tokens: Sequence[str], row: int) -> Sequence[int]:
        """For each token, the word that holds most of its letters. `row` is the pair's, for the message."""
        first, end = self.offsets[sentence : sentence + 2].tolist()
        forms = self.forms[first:end]
        if forms == tokens:
            return range(first, end)
        spelled = list(map(_letters, tokens))
        for pieces in (list(enumerate(forms)), list(_as_written(forms, self.blocks[sentence]))):
            letters = [(first + word, _letters(form)) for word, form in pieces]
            if "".join(form for _, form in letters) == "".join(spelled):
                owners = (word for word, form in letters for _ in form)
                held = (Counter(islice(owners, len(token))) for token in spelled)
                return [max(counts, key=counts.__getitem__, default=first) for counts in held]
        cause = f"this sentence is not that of pair {row + 1:,}, “{' '.join(tokens)[:60]}”"
        remedy = "Give one sentence for each pair, in the same order"
        raise InputError.at(self.name, self.blocks[sentence].line, cause, remedy)

    def _refuse(self, sentences: Array, cause: str) -> None:
        if len(sentences):
            raise InputError.at(self.name, self.blocks[sentences[0]].line, cause, REMEDY)


def _as_written(forms: Sequence[str], block: Block) -> Iterator[tuple[int, str]]:
    """Each word with its letters in the text. `didn't` is `did` and `n't`, but all of `del` goes to `de`."""
    word = 0
    while word < len(forms):
        count, written = block.multiwords.get(word, (1, forms[word]))
        if count < 2 or "".join(forms[word : word + count]) == written:
            count, written = 1, forms[word]
        yield word, written
        word += count


def _letters(form: str) -> str:
    return fold_case(form if form.isalnum() else UNTOKENISED.sub("", form))
