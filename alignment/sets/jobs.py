"""The jobs that make alignment sets."""

from collections.abc import Iterable

import numpy as np

from alignment.engine.contract import Aligned, SavedModel, Tuned
from alignment.engine.gold import join_gold
from alignment.engine.methods import align, load_model
from alignment.engine.symmetrize import symmetrize
from alignment.engine.weight_files import weights_from_record
from alignment.gold.models import GoldSet
from alignment.sets.evaluation import linked_part
from alignment.sets.models import LINKS_KIND, AlignmentSet
from workbench.core import store
from workbench.core.corpus import Bitext
from workbench.core.progress import stage
from workbench.jobs.running import Run


def align_corpus(run: Run) -> None:
    """Link the corpus, and then, apart, the gold pairs that are only scored on: they must change no link."""
    alignment = run.result(AlignmentSet)
    record, scored_on = alignment.record, list(alignment.scored_on.order_by("id"))
    if weights := _weights(alignment):
        record.weights = weights.overridden(alignment.settings.chosen).record()
    saved = load_model(alignment.method, alignment.model_of.folder / "model") if alignment.model_of else None
    trained_on = [*scored_on, alignment.gold] if record.trains_on_scored else [alignment.gold]
    text = _with_gold_sentences(alignment, alignment.corpus.text.bitext, trained_on)
    with_scored = _with_gold_sentences(alignment, text, scored_on)
    scores_apart = len(with_scored) > len(text)
    with stage("Aligning", 0.5 if scores_apart else 0.95):
        aligned = _align(alignment, text, weights, saved)
    links = aligned.links
    if scores_apart:
        with stage("Aligning the gold pairs to score on", 0.45):
            new_rows = np.arange(len(text), len(with_scored))
            if aligned.model and (saved or not alignment.settings.entry.needs_corpus):
                pairs = with_scored.select(new_rows)
                links += align(pairs, alignment.settings, weights=weights, model=aligned.model).links
            else:
                links += _align(alignment, with_scored, weights, None).links.select(new_rows)
    with stage("Saving", 1):
        alignment.store_links(with_scored, links)
        _store_lessons(alignment, aligned)
    with run.finish():
        alignment.save()


def _align(alignment: AlignmentSet, text: Bitext, weights: Tuned | None, model: SavedModel | None) -> Aligned:
    teacher = alignment.gold.gold if alignment.gold and alignment.record.taught else None
    extra = linked_part(alignment.extra, text).links if alignment.extra else None
    return align(text, alignment.settings, teacher, weights=weights, extra=extra, model=model)


def _store_lessons(alignment: AlignmentSet, aligned: Aligned) -> None:
    """Keep the trained aligner, and its cross-validated scores with the links behind them."""
    if aligned.model and not alignment.model_of:
        aligned.model.save(alignment.folder / "model")
    if aligned.encoder:
        alignment.record.encoder = aligned.encoder
    if aligned.scores:
        alignment.record.cross_validated = aligned.scores._asdict()
    if aligned.held_out:
        store.save(alignment.folder / "held-out", LINKS_KIND, {}, aligned.held_out.to_arrays())


def _weights(alignment: AlignmentSet) -> Tuned | None:
    """A tuning run's or a file's."""
    if alignment.tuning:
        return weights_from_record(alignment.tuning.weights, str(alignment.tuning))
    return weights_from_record(alignment.record.weights, "the weights") if alignment.record.weights else None


def _with_gold_sentences(
    alignment: AlignmentSet, text: Bitext, gold_sets: Iterable[GoldSet | None]
) -> Bitext:
    """The text, then the pairs that it lacks.

    With extra links, only those that have them: another would be scored as if that set had linked nothing.
    """
    for gold_set in filter(None, gold_sets):
        text = join_gold(text, gold_set.gold).text
    return linked_part(alignment.extra, text).text if alignment.extra else text


def combine(run: Run) -> None:
    """Symmetrise the corpus, and the gold pairs that both directions have linked."""
    alignment = run.result(AlignmentSet)
    assert alignment.forward and alignment.reverse
    text = alignment.corpus.text.bitext
    if alignment.forward.joined:
        text += alignment.forward.joined.text
    text, reverse = linked_part(alignment.reverse, text)
    forward = linked_part(alignment.forward, text).links
    alignment.store_links(text, symmetrize(forward, reverse, alignment.method))
    with run.finish():
        alignment.save()
