"""Carrying CoNLL-U across: universal tags, features, dependencies, and named entities in MISC."""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise

import numpy as np

from alignment.engine.links import Links
from alignment.engine.using.bio import LABEL, OUTSIDE, carry_bio
from alignment.engine.using.carrying import NOBODY, best_partners, donors, word_lengths
from alignment.engine.using.treebank_words import (
    DEPREL,
    EMPTY,
    FEATS,
    MISC,
    ROOT,
    UNKNOWN,
    UPOS,
    TreebankWords,
    blocks_of,
)
from workbench.core.compute.arrays import Array, row_numbers
from workbench.core.corpus import Bitext, Corpus
from workbench.core.errors import InputError
from workbench.core.sentences import Sentence

BATCH_PAIRS = 2000  # bounds the memory: each word is ten strings
ENTITY = re.compile(r"(?:^|\|)(ner|ne|name)=([^|]+)", re.IGNORECASE)


def carry_treebank(
    text: Bitext,
    links: Links,
    lines: Sequence[str],
    name: str,
    target_sentence: Callable[[int], Sentence] | None,
) -> list[str]:
    """The target as CoNLL-U, whose `sent_id` is the pair's line. An empty sentence is in neither file."""
    blocks, filled = list(blocks_of(lines, name)), text.source.lengths > 0
    if len(blocks) != filled.sum():
        cause = f"it has {len(blocks):,} sentences, but the text has {filled.sum():,}"
        raise InputError.at(name, None, cause, "Give one sentence for each pair, in the same order")
    carried: list[str] = []
    for first in range(0, len(text), BATCH_PAIRS):
        rows = np.arange(first, min(first + BATCH_PAIRS, len(text)))
        start = int(filled[:first].sum())
        words = TreebankWords(blocks[start : start + int(filled[rows].sum())], name)
        batch = text.select(rows)
        columns, entities = _carried_columns(batch, links.select(rows), words, first)
        carried += _sentence_lines(batch.target, columns, entities, first, target_sentence)
    return carried


def _carried_columns(
    text: Bitext, links: Links, words: TreebankWords, first_row: int
) -> tuple[list[str], list[str]]:
    """For each target token: its columns from LEMMA to DEPS, and what MISC says of its entity."""
    word_of_token = words.word_of_each(text.source, first_row)
    heads, depths = words.tree()
    donor = np.append(word_of_token, NOBODY)[donors(text, links, depths[word_of_token])]
    head_numbers = _carried_heads(text.target, donor, heads)

    def taken(column: int, givers: Array) -> list[str]:
        return np.array([*words.column(column), EMPTY], object)[givers].tolist()  # NOBODY finds the last

    numerals = np.array([*map(str, range(text.target.lengths.max() + 1)), EMPTY], object)
    columns = [
        f"_\t{tag}\t_\t{features}\t{head}\t{relation}\t_"
        for tag, features, head, relation in zip(
            taken(UPOS, donor),
            taken(FEATS, donor),
            numerals[head_numbers].tolist(),
            taken(DEPREL, np.where(head_numbers == NOBODY, NOBODY, donor)),
            strict=True,
        )
    ]
    return columns, _carried_entities(text, links, words.column(MISC), word_of_token)


def _carried_heads(target: Corpus, donor: Array, heads: Array) -> Array:
    """Each target token's HEAD as CoNLL-U numbers it, or NOBODY, given the word that it takes labels from.

    The longest token that takes from a word stands for it, and an arc is carried if both its words have such
    a token. So the arcs never form a cycle.
    """
    takers = np.flatnonzero(donor != NOBODY)
    stand_in = best_partners(donor[takers], takers, [word_lengths(target)[takers]], len(heads))
    place = np.arange(len(target.tokens)) - target.offsets[row_numbers(target.offsets)] + 1
    number_of_word = np.append(place, NOBODY)[stand_in]
    dependents = np.flatnonzero((stand_in != NOBODY) & (heads != UNKNOWN))
    numbers = np.full(len(target.tokens), NOBODY)
    numbers[stand_in[dependents]] = np.where(heads[dependents] == ROOT, 0, number_of_word[heads[dependents]])
    return numbers


def _carried_entities(text: Bitext, links: Links, notes: Sequence[str], owners: Array) -> list[str]:
    """For each target token, an item like NER=B-PER. All are empty if the source has none."""
    found = {note: item for note in dict.fromkeys(notes) if (item := ENTITY.search(note))}
    label_of = {note: item[2] for note, item in found.items() if LABEL.fullmatch(item[2])}
    if not label_of:
        return [""] * len(text.target.tokens)
    key = found[next(iter(label_of))][1]
    labels = [label_of.get(notes[word], OUTSIDE) for word in owners.tolist()]
    for token in np.flatnonzero(np.diff(owners) == 0).tolist():  # a word in several tokens is one span
        if labels[token] != OUTSIDE:
            labels[token : token + 2] = _split_label(labels[token])
    return [
        f"{key}={label}"
        for row, (start, end) in enumerate(pairwise(text.source.offsets.tolist()))
        for label in carry_bio(labels[start:end], links, row, int(text.target.lengths[row]))
    ]


def _split_label(label: str) -> list[str]:
    """The labels of a word's two parts."""
    mark, kind = label[0], label[1:]
    return [("B" if mark in "BSU" else "I") + kind, ("I" if mark in "BI" else "E") + kind]


def _sentence_lines(
    target: Corpus,
    columns: Sequence[str],
    entities: Sequence[str],
    first_row: int,
    target_sentence: Callable[[int], Sentence] | None,
) -> Iterator[str]:
    for row, (start, end) in enumerate(pairwise(target.offsets.tolist())):
        if start == end:
            continue
        forms, notes = target.sentence(row), list(entities[start:end])
        written = " ".join(forms)
        if target_sentence:
            sentence = target_sentence(first_row + row)
            forms = [sentence.raw[token.start : token.end] or token.text for token in sentence]
            written = " ".join(sentence.raw.split())
            for place, (token, following) in enumerate(pairwise(sentence)):
                if token.end == following.start:
                    notes[place] = f"{notes[place]}|SpaceAfter=No".lstrip("|")
        yield f"# sent_id = {first_row + row + 1}"
        yield f"# text = {written}"
        words = enumerate(zip(forms, columns[start:end], notes, strict=True), 1)
        yield from [f"{number}\t{form}\t{middle}\t{note or EMPTY}" for number, (form, middle, note) in words]
        yield ""
