"""CoNLL-U treebanks, cut into the tokens that our tokeniser makes of their sentences."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from workbench.core.corpus import Corpus
from workbench.core.errors import InputError
from workbench.core.tagging.lemmas import NO_LEMMA
from workbench.core.tokenising import (
    INVISIBLE_MARKS,
    TOKENISER_VERSION,
    ZERO_WIDTH_SPACE,
    lowercaser,
    tokenize_lines,
)

COLUMNS = 10
ID = re.compile(r"([0-9]{1,9})(?:([-.])([0-9]{1,9}))?")
UNTOKENISED = re.compile(rf"[\s\x00-\x1f{INVISIBLE_MARKS}{ZERO_WIDTH_SPACE}]")  # what tokenising may drop
UNWRITTEN = re.compile(r"[\s\x00-\x1f]")
REMEDY = "Give a CoNLL-U file, as Universal Dependencies publishes them, with LF or CRLF line ends"


class Word(NamedTuple):
    form: str
    tag: str
    lemma: str
    space: str  # what follows it in the sentence


class WordLine(NamedTuple):
    first: int
    last: int  # above `first` for a multiword token
    word: Word


def read_treebank(
    lines: Sequence[str], name: str, language: str, lowercase: bool = False, version: int = TOKENISER_VERSION
) -> tuple[Corpus, Corpus, Corpus]:
    """The tokens, tags and lemmas of a treebank. A token that is not one treebank word has NO_LEMMA."""
    sentences = [list(_written_words(rows)) for rows in _sentences(lines, name)]
    if not sentences:
        raise InputError.at(name, None, "it holds no sentence", REMEDY)
    texts = ("".join(word.form + word.space for word in sentence) for sentence in sentences)
    tokenised = zip(sentences, tokenize_lines(texts, language, version=version), strict=True)
    recut = [list(_recut(sentence, line.split())) for sentence, line in tokenised]
    case = lowercaser(language, version) if lowercase else str
    return (
        Corpus.from_sentences([case(word.form) for word in sentence] for sentence in recut),
        Corpus.from_sentences([word.tag for word in sentence] for sentence in recut),
        Corpus.from_sentences([case(word.lemma) for word in sentence] for sentence in recut),
    )


def _sentences(lines: Sequence[str], name: str) -> Iterator[list[WordLine]]:
    rows: list[WordLine] = []
    for number, line in enumerate([*lines, ""], 1):
        if not line.strip():
            if rows:
                yield rows
            rows = []
        elif not line.startswith("#") and (row := _parse(line, name, number)):
            rows.append(row)


def _parse(line: str, name: str, number: int) -> WordLine | None:
    """A word or a multiword token; None for an empty node."""
    fields = line.rstrip("\t").split("\t")
    if len(fields) != COLUMNS:
        cause = f"a word's line needs {COLUMNS} columns between tabs, and this has {len(fields)}"
        raise InputError.at(name, number, cause, REMEDY)
    if not (span := ID.fullmatch(fields[0].strip())):
        raise InputError.at(name, number, f"{fields[0]!r} is not a word's number", REMEDY)
    if span[2] == ".":
        return None
    form = " ".join(fields[1].split())  # may hold spaces, as in Vietnamese
    lemma, universal, specific = (UNWRITTEN.sub("", field) for field in fields[2:5])
    tag = specific if universal in ("", "_") else universal
    if tag in ("", "_") and not span[2]:
        cause = f"the word {form!r} has no tag in column 4 or 5"
        raise InputError.at(name, number, cause, "Give a treebank in which every word is tagged")
    space = "" if "SpaceAfter=No" in fields[9].strip().split("|") else " "
    return WordLine(
        int(span[1]), int(span[3] or span[1]), Word(form, tag, NO_LEMMA if lemma == "_" else lemma, space)
    )


def _written_words(rows: list[WordLine]) -> Iterator[Word]:
    """The words as written. `didn't` is `did` and `n't`; `del` stays whole, with the tag of `de`."""
    remaining = iter(rows)
    for first, last, token in remaining:
        parts = [row.word for row in islice(remaining, last - first + 1)] if last > first else []
        if not parts:
            yield token
        elif "".join(part.form for part in parts) == token.form:
            yield from (part._replace(space="") for part in parts[:-1])
            yield parts[-1]._replace(space=token.space)
        else:
            yield token._replace(tag=parts[0].tag, lemma="+".join(part.lemma for part in parts if part.lemma))


def _recut(words: list[Word], tokens: list[str]) -> Iterator[Word]:
    """Give each token the tag of the word that holds most of its characters."""
    owners = (word for word in words for _ in UNTOKENISED.sub("", word.form))
    for token in tokens:
        held = Counter(islice(owners, len(UNTOKENISED.sub("", token))))
        word = max(held, key=held.__getitem__, default=words[0])
        yield word._replace(form=token, lemma=word.lemma if token == word.form else NO_LEMMA)
