"""From checked lines to a stored corpus."""

import shutil
from collections.abc import Sequence
from typing import Any, NamedTuple

from workbench.core import store
from workbench.core.corpus import Corpus, pack_words, unpack_words
from workbench.core.progress import advance, note, steps
from workbench.core.tagging.factors import split_factors
from workbench.core.tokenising import tokenize_lines
from workbench.corpora.models import ParallelCorpus, TextForm
from workbench.corpora.storage import KIND, StoredText, side_arrays
from workbench.jobs import queue
from workbench.jobs.running import execute

UPLOAD = "upload"
AT_ONCE_CHARACTERS = 500_000  # less text than this takes about a second, and is not worth a wait in the queue
TOKENISING_CHUNK = 20_000


class Side(NamedTuple):
    name: str  # of its file
    lines: list[str]


def start_import(corpus: ParallelCorpus, sides: Sequence[Side]) -> ParallelCorpus:
    """Save an unsaved corpus with its source and references, which have equally many lines."""
    corpus.pairs, corpus.references = len(sides[0].lines), len(sides) - 1
    corpus.record = {"files": [side.name for side in sides], "version": store.product_version()}
    arrays = {str(number): pack_words(side.lines) for number, side in enumerate(sides)}
    small = sum(map(len, arrays.values())) < AT_ONCE_CHARACTERS
    with corpus.storing():
        store.save(corpus.folder / UPLOAD, UPLOAD, {}, arrays)
        queue.start(corpus, "corpora.import_corpus", f"Import {corpus}")
    if small and corpus.job_id:
        execute(corpus.job_id)
    return ParallelCorpus.objects.get(pk=corpus.pk)


def read_side(corpus: ParallelCorpus, number: int, side: Side) -> list[Corpus]:
    """A side's words, and its tags and lemmas if it has factors."""
    lines = side.lines
    if corpus.text_form == TextForm.RAW:
        language = corpus.project.target_language if number else corpus.project.source_language
        lines = []
        for start in range(0, len(side.lines), TOKENISING_CHUNK):
            advance(start / len(side.lines))
            lines += tokenize_lines(side.lines[start : start + TOKENISING_CHUNK], language)
    words, *factors = [Corpus.from_lines(lines)]
    if corpus.text_form == TextForm.FACTORED:
        words, *factors = split_factors(words, side.name)
    return [words.map_words(str.lower) if corpus.lowercased else words, *factors]


def store_text(corpus: ParallelCorpus) -> StoredText:
    """Turn the uploaded lines into the corpus's text, unless an earlier attempt did."""
    folder = corpus.folder / "text"
    if not folder.exists():
        uploaded = store.load(corpus.folder / UPLOAD, UPLOAD)[1]
        arrays = {}
        for number, name in steps(list(enumerate(corpus.record["files"]))):
            side = Side(name, unpack_words(uploaded[str(number)]))
            raw = side.lines if corpus.text_form == TextForm.RAW else None
            arrays |= side_arrays(number, read_side(corpus, number, side), raw)
        store.save(folder, KIND, {"sides": corpus.references + 1}, arrays)
    shutil.rmtree(corpus.folder / UPLOAD, ignore_errors=True)
    return StoredText(folder)


def describe(text: StoredText) -> dict[str, Any]:
    left_out = int((~text.bitext.usable).sum())
    if left_out:
        note(f"{left_out:,} pairs have an empty or over-long side. They stay, but are never trained on.")
    return {
        "left_out": left_out,
        "words": [len(side.tokens) for side in text.sides],
        "vocabulary": [len(side.words) for side in text.sides],
    }
