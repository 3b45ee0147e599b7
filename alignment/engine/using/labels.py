"""Carrying a file of labels from the source to the target. The result has the format of the file."""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise
from operator import itemgetter

import numpy as np

from alignment.engine.links import Links
from alignment.engine.using.bio import OUTSIDE, carry_bio, is_bio, require_bio
from alignment.engine.using.carrying import donors
from alignment.engine.using.treebank_words import FORM, UPOS, blocks_of
from alignment.engine.using.treebanks import carry_treebank
from workbench.core.corpus import Bitext, Corpus
from workbench.core.errors import InputError
from workbench.core.sentences import Sentence
from workbench.core.text import split_tokens

CONLLU_WORD = re.compile(r"1(-[0-9]+)?\t")
NO_TAG = "_"


def project_labels(
    text: Bitext,
    links: Links,
    lines: Sequence[str],
    name: str,
    target_sentence: Callable[[int], Sentence] | None = None,
) -> list[str]:
    """The lines of the target's labels, given those of the source's. `name` is the file's, for messages.

    They are CoNLL-U, or a line for each sentence with a label for each token: BIO spans, or plain tags.
    `target_sentence` gives a row's raw text, for CoNLL-U's forms and spaces.
    """
    if is_conllu(lines):
        return carry_treebank(text, links, lines, name, target_sentence)
    labels = Corpus.from_lines(lines)
    _require_one_for_each_token(labels, text.source, name)
    if not is_bio(labels.words):
        return list(_carry_tags(text, links, labels))
    require_bio(labels, name)
    return [
        " ".join(carry_bio(labels.sentence(row), links, row, length))
        for row, length in enumerate(text.target.lengths.tolist())
    ]


def is_conllu(lines: Sequence[str]) -> bool:
    first = next((line for line in lines if line.strip() and not line.startswith("#")), "")
    return bool(CONLLU_WORD.match(first))


def labelled_words(lines: Sequence[str], side: Corpus, pairs: int) -> dict[int, list[tuple[str, str]]]:
    """By row, the words and labels of a checked file's first sentences. Of CoNLL-U, the universal tags."""
    rows = np.flatnonzero(side.lengths)[:pairs].tolist()
    if not is_conllu(lines):
        return {row: list(zip(side.sentence(row), split_tokens(lines[row]), strict=True)) for row in rows}
    return {
        row: [itemgetter(FORM, UPOS)(line.split("\t")) for line in block.words]
        for row, block in zip(rows, blocks_of(lines, ""), strict=False)
    }


def _require_one_for_each_token(labels: Corpus, source: Corpus, name: str) -> None:
    if len(labels) != len(source):
        cause = f"it has {len(labels):,} lines, but there are {len(source):,} sentence pairs"
        raise InputError.at(name, None, cause, "Give one line of labels for each sentence, or CoNLL-U")
    for row in np.flatnonzero(labels.lengths != source.lengths)[:1].tolist():
        cause = f"it has {labels.lengths[row]:,} labels, but the sentence has {source.lengths[row]:,} tokens"
        raise InputError.at(name, row + 1, cause, "Label the tokens that the links count")


def _carry_tags(text: Bitext, links: Links, tags: Corpus) -> Iterator[str]:
    """Each word takes its partner's tag. One without a partner gets O if the file uses that, or else _."""
    names = np.array([*tags.words, OUTSIDE if OUTSIDE in tags.words else NO_TAG], object)
    tag_of_token = np.append(tags.tokens, len(tags.words))  # as an index, NOBODY finds the last
    carried = names[tag_of_token[donors(text, links)]].tolist()
    return (" ".join(carried[start:end]) for start, end in pairwise(text.target.offsets.tolist()))
