"""From checked lines to stored corpora."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from django.db import transaction

from workbench.core import store
from workbench.core.compute.arrays import Array
from workbench.core.corpus import Bitext, Corpus, pack_words, unpack_words
from workbench.core.formats.preparing import PreparationSettings, PreparedRows, prepare
from workbench.core.formats.sides import FileSide, Parallel
from workbench.core.progress import advance, note, tracked
from workbench.core.tagging.factors import split_factors
from workbench.core.tokenising import lowercaser, tokenize_lines
from workbench.corpora.models import CorpusPurpose, ParallelCorpus, TextForm
from workbench.corpora.storage import KIND, label_arrays, side_arrays
from workbench.jobs import queue
from workbench.jobs.running import claim, perform

UPLOAD = "upload"
AT_ONCE_CHARACTERS = 500_000  # less text than this takes about a second, and is not worth a wait in the queue
TOKENISING_CHUNK = 20_000
LABELS = ("documents", "domains")


class WholeText(NamedTuple):
    """All rows of a text, from which a corpus takes some."""

    sides: list[list[Corpus]]  # each side's words, then its tags and lemmas if it has factors
    raw: list[list[str]]  # each side's lines; none unless the text came raw
    labels: dict[str, Sequence[str]]  # each row's document and domain, where the text names them


def is_small(parallel: Parallel) -> bool:
    """Whether a request can tokenise the text while its user waits."""
    return sum(sum(map(len, side.lines)) + len(side.lines) for side in parallel.sides) < AT_ONCE_CHARACTERS


def start_import(
    corpus: ParallelCorpus, parallel: Parallel, preparation: PreparationSettings
) -> ParallelCorpus:
    """Save an unsaved corpus, and a row for each set to be split off it. One job makes them all."""
    corpus.pairs, corpus.references = len(parallel.sides[0].lines), len(parallel.sides) - 1
    corpus.record.files = [side.name for side in parallel.sides]
    corpus.record.read_as = parallel.description
    corpus.record.preparation = preparation.record()
    corpus.record.version = store.product_version()
    arrays = {str(number): pack_words(side.lines) for number, side in enumerate(parallel.sides)}
    labels = zip(LABELS, (parallel.documents, parallel.domains), strict=True)
    arrays |= {kind: pack_words(names) for kind, names in labels if names}
    with corpus.storing():
        store.save(corpus.folder / UPLOAD, UPLOAD, {}, arrays)
        with transaction.atomic():
            queue.start(corpus, "corpora.import_corpus", f"Import {corpus}")
            for part, pairs in preparation.held_out.items():
                ParallelCorpus.objects.create(
                    project=corpus.project,
                    job=corpus.job,
                    name=f"{corpus.name[:90]}, {part}",
                    purpose=CorpusPurpose.EVALUATION,
                    text_form=corpus.text_form,
                    pairs=pairs,
                    record=corpus.record.model_copy(update={"part": part}),
                )
            # Claimed before any worker hears of it, so that a small corpus is always ready on return.
            run = claim(corpus.job_id) if corpus.job_id and is_small(parallel) else None
    if run:
        perform(run)
    return ParallelCorpus.objects.get(pk=corpus.pk)


def read_side(corpus: ParallelCorpus, number: int, side: FileSide) -> list[Corpus]:
    """A side's words, and its tags and lemmas if it has factors."""
    lines, language = side.lines, corpus.language(number)
    if corpus.text_form == TextForm.RAW:
        lines = []
        for start in range(0, len(side.lines), TOKENISING_CHUNK):
            advance(start / len(side.lines))
            chunk = side.lines[start : start + TOKENISING_CHUNK]
            lines += tokenize_lines(chunk, language, version=corpus.tokeniser)
    text = Corpus.from_lines(lines)
    words, *factors = split_factors(text, side.name) if corpus.text_form == TextForm.FACTORED else [text]
    return [words.map_words(lowercaser(language, corpus.tokeniser)) if corpus.lowercased else words, *factors]


def choose_rows(sides: Sequence[list[Corpus]], preparation: PreparationSettings) -> PreparedRows:
    """Filter, sample and split the sides that `read_side` gave."""
    return prepare(_first_pair(sides), preparation)


def store_texts(corpus: ParallelCorpus) -> list[ParallelCorpus]:
    """Store the uploaded lines as the corpus and the sets split off it. Gives their rows, to be saved."""
    uploaded = store.load(corpus.folder / UPLOAD, UPLOAD)[1]
    raw = [
        FileSide(name, unpack_words(uploaded[str(number)])) for number, name in enumerate(corpus.record.files)
    ]
    text = WholeText(
        sides=[read_side(corpus, number, side) for number, side in tracked(list(enumerate(raw)))],
        raw=[side.lines for side in raw] if corpus.text_form == TextForm.RAW else [],
        labels={kind: unpack_words(uploaded[kind]) for kind in LABELS if kind in uploaded},
    )
    prepared = choose_rows(text.sides, PreparationSettings.pick(corpus.record.preparation))
    corpus.record.dropped = prepared.dropped
    corpus.lowercased = all(word == word.lower() for side in text.sides for word in side[0].words)
    for cause, count in prepared.dropped.items():
        note(f"Dropped {count:,} pairs: {cause}.")
    made = [corpus, *ParallelCorpus.objects.filter(job=corpus.job).exclude(pk=corpus.pk)]
    for each in made:
        each.lowercased = corpus.lowercased
        _store_rows(each, prepared.held_out.get(each.record.part, prepared.rows), text)
    return made


def store_sample(sample: ParallelCorpus, whole: ParallelCorpus, rows: Array) -> None:
    """Store some rows of a corpus, with the tokens that they have there, as `sample`. Save its row next."""
    stored, numbers = whole.text, range(len(whole.text.sides))
    text = WholeText(
        sides=[[stored.sides[side], *(stored.factors(side) or ())] for side in numbers],
        raw=[stored.original_lines(side) for side in numbers] if whole.text_form == TextForm.RAW else [],
        labels={"documents": stored.documents, "domains": stored.domains},
    )
    sample.text_form, sample.lowercased, sample.references = (
        whole.text_form,
        whole.lowercased,
        whole.references,
    )
    sample.record.files = [whole.name] * len(numbers)
    sample.record.tokeniser, sample.record.version = whole.tokeniser, store.product_version()
    _store_rows(sample, rows, text)


def _store_rows(corpus: ParallelCorpus, rows: Array, text: WholeText) -> None:
    def chosen(lines: Sequence[str]) -> list[str]:
        return [lines[row] for row in rows.tolist()]

    sides = [[part.select(rows).compact() for part in side] for side in text.sides]
    arrays: dict[str, Array] = {}
    for number, parts in enumerate(sides):
        arrays |= side_arrays(number, parts, chosen(text.raw[number]) if text.raw else None)
    for kind, labels in text.labels.items():
        arrays |= label_arrays(kind, names := chosen(labels))
        if count := len(set(names) - {""}):
            setattr(corpus.record, kind, count)
    store.save(corpus.folder / "text", KIND, {"sides": len(sides)}, arrays)
    corpus.pairs = len(rows)
    corpus.record.left_out = int(np.count_nonzero(~_first_pair(sides).usable))
    corpus.record.words = [len(parts[0].tokens) for parts in sides]
    corpus.record.vocabulary = [len(parts[0].words) for parts in sides]


def _first_pair(sides: Sequence[list[Corpus]]) -> Bitext:
    """The source with its first reference. In a set that has none, the source stands for both."""
    return Bitext(sides[0][0], sides[min(1, len(sides) - 1)][0])
