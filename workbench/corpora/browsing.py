"""What a corpus's page and its API both give."""

from django.http import Http404, HttpResponse

from workbench.corpora.models import ParallelCorpus
from workbench.web.pagination import LazyRows
from workbench.web.views import download_lines


def pairs(corpus: ParallelCorpus, word: str) -> LazyRows:
    """All pairs, or those that hold a word."""
    return LazyRows(corpus.text.search(word.strip()) if word.strip() else range(corpus.pairs), corpus.pair)


def side_file(corpus: ParallelCorpus, side: int) -> HttpResponse:
    """One side's tokens, which are what the indices of exported links count."""
    if side > corpus.references:
        raise Http404
    language = corpus.project.target_language if side else corpus.project.source_language
    number = f".ref{side}" if side and corpus.references > 1 else ""
    return download_lines(corpus.text.sides[side].lines(), f"{corpus}{number}.{language}")
