"""What a corpus's page, its preview and its API give."""

from typing import NamedTuple

import numpy as np
from django.http import Http404, HttpResponse

from workbench.core.compute.arrays import Array
from workbench.corpora.models import ParallelCorpus
from workbench.corpora.storage import Pair
from workbench.web.pagination import LazyRows
from workbench.web.views import download_lines

SHOWN_WORDS = 200  # of a sentence in a list; a pair's own page shows it whole
SHOWN_CHARACTERS = 1500


class Excerpt(NamedTuple):
    """A sentence as a page shows it: whole, or the start of a very long one."""

    raw: str
    words: list[str]
    is_cut: bool

    @classmethod
    def of(cls, raw: str, words: list[str], whole: bool) -> "Excerpt":
        if whole or (len(words) <= SHOWN_WORDS and len(raw) <= SHOWN_CHARACTERS):
            return cls(raw, words, is_cut=False)
        start = " ".join(words[:SHOWN_WORDS])[:SHOWN_CHARACTERS]
        return cls(raw[: min(len(start), SHOWN_CHARACTERS)], start.split(" "), is_cut=True)


class ShownPair(NamedTuple):
    line: int
    source: Excerpt
    targets: list[Excerpt]
    document: str
    domain: str

    @classmethod
    def of(cls, pair: Pair, whole: bool = False) -> "ShownPair":
        source = Excerpt.of(pair["raw_source"], pair["source"], whole)
        targets = [
            Excerpt.of(*target, whole) for target in zip(pair["raw_targets"], pair["targets"], strict=True)
        ]
        return cls(pair["line"], source, targets, pair["document"], pair["domain"])


def matching_rows(corpus: ParallelCorpus, word: str = "", document: str = "") -> Array:
    """All rows, or those that hold a word, or stand in a document, or both."""
    text = corpus.text
    rows = text.search(word.strip()) if word.strip() else np.arange(len(text))
    return np.intersect1d(rows, text.rows_of_document(document)) if document else rows


def pairs(corpus: ParallelCorpus, word: str = "", document: str = "") -> LazyRows:
    return LazyRows(matching_rows(corpus, word, document), corpus.pair)


def side_file(corpus: ParallelCorpus, side: int, raw: bool = False) -> HttpResponse:
    """One side's tokens, which are what the indices of exported links count; or else its raw text."""
    if side > corpus.references:
        raise Http404
    number = f".ref{side}" if side and corpus.references > 1 else ""
    lines = corpus.text.original_lines(side) if raw else corpus.text.sides[side].lines()
    return download_lines(lines, f"{corpus}{number}{'.raw' if raw else ''}.{corpus.language(side)}")


def documents_file(corpus: ParallelCorpus) -> HttpResponse:
    """Each row's `domain<TAB>document`, which the upload form reads back."""
    rows = zip(corpus.text.domains, corpus.text.documents, strict=True)
    lines = ("\t".join(name.replace("\t", " ") for name in row) for row in rows)
    return download_lines(lines, f"{corpus}.documents.tsv")
