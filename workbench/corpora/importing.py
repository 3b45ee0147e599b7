"""From checked lines to stored corpora."""

from collections.abc import Sequence

import numpy as np
from django.db import transaction

from workbench.core import store
from workbench.core.compute.arrays import Array
from workbench.core.corpus import Bitext, Corpus, pack_words, unpack_words
from workbench.core.formats.preparing import PreparationSettings, prepare
from workbench.core.formats.sides import Parallel, Side
from workbench.core.progress import advance, note, steps
from workbench.core.tagging.factors import split_factors
from workbench.core.tokenising import tokenize_lines
from workbench.corpora.models import ParallelCorpus, Purpose, TextForm
from workbench.corpora.storage import KIND, side_arrays
from workbench.jobs import queue
from workbench.jobs.running import claim, perform

UPLOAD = "upload"
AT_ONCE_CHARACTERS = 500_000  # less text than this takes about a second, and is not worth a wait in the queue
TOKENISING_CHUNK = 20_000


def start_import(
    corpus: ParallelCorpus, parallel: Parallel, preparation: PreparationSettings
) -> ParallelCorpus:
    """Save an unsaved corpus, and a row for each set to be split off it. One job makes them all."""
    corpus.pairs, corpus.references = len(parallel.sides[0].lines), len(parallel.sides) - 1
    corpus.record = {
        "files": [side.name for side in parallel.sides],
        "read_as": parallel.description,
        "preparation": preparation.record(),
        "version": store.product_version(),
    }
    arrays = {str(number): pack_words(side.lines) for number, side in enumerate(parallel.sides)}
    small = sum(map(len, arrays.values())) < AT_ONCE_CHARACTERS
    with corpus.storing():
        store.save(corpus.folder / UPLOAD, UPLOAD, {}, arrays)
        with transaction.atomic():
            queue.start(corpus, "corpora.import_corpus", f"Import {corpus}")
            for part, pairs in preparation.held_out.items():
                same = {name: getattr(corpus, name) for name in ("project", "job", "text_form")}
                own = {"name": f"{corpus.name[:90]}, {part}", "record": {**corpus.record, "part": part}}
                ParallelCorpus.objects.create(purpose=Purpose.EVALUATION, pairs=pairs, **same, **own)
            # Claimed before any worker hears of it, so that a small corpus is always ready on return.
            run = claim(corpus.job_id) if corpus.job_id and small else None
    if run:
        perform(run)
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
    text = Corpus.from_lines(lines)
    words, *factors = split_factors(text, side.name) if corpus.text_form == TextForm.FACTORED else [text]
    return [words.map_words(str.lower) if corpus.lowercased else words, *factors]


def store_texts(corpus: ParallelCorpus) -> list[ParallelCorpus]:
    """Store the uploaded lines as the corpus and the sets split off it. Gives their rows, to be saved."""
    uploaded = store.load(corpus.folder / UPLOAD, UPLOAD)[1]
    raw = [
        Side(name, unpack_words(uploaded[str(number)])) for number, name in enumerate(corpus.record["files"])
    ]
    sides = [read_side(corpus, number, side) for number, side in steps(list(enumerate(raw)))]
    prepared = prepare(
        Bitext(sides[0][0], sides[1][0]), PreparationSettings.pick(corpus.record["preparation"])
    )
    corpus.record["dropped"] = prepared.dropped
    corpus.lowercased = all(word == word.lower() for side in sides for word in side[0].words)
    for cause, count in prepared.dropped.items():
        note(f"Dropped {count:,} pairs: {cause}.")
    made = [corpus, *ParallelCorpus.objects.filter(job=corpus.job).exclude(pk=corpus.pk)]
    for each in made:
        each.lowercased = corpus.lowercased
        _store_rows(each, prepared.held_out.get(each.record.get("part"), prepared.rows), sides, raw)
    return made


def _store_rows(
    corpus: ParallelCorpus, rows: Array, sides: Sequence[list[Corpus]], raw: Sequence[Side]
) -> None:
    chosen = [[part.select(rows).compact() for part in side] for side in sides]
    arrays: dict[str, Array] = {}
    for number, parts in enumerate(chosen):
        lines = (
            [raw[number].lines[row] for row in rows.tolist()] if corpus.text_form == TextForm.RAW else None
        )
        arrays |= side_arrays(number, parts, lines)
    store.save(corpus.folder / "text", KIND, {"sides": len(sides)}, arrays)
    corpus.pairs = len(rows)
    corpus.record |= {
        "left_out": int(np.count_nonzero(~Bitext(chosen[0][0], chosen[1][0]).usable)),
        "words": [len(parts[0].tokens) for parts in chosen],
        "vocabulary": [len(parts[0].words) for parts in chosen],
    }
