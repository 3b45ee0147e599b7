from alignment.engine.contract import Tuned
from alignment.engine.gold import join_gold
from alignment.engine.methods import align, load_model
from alignment.engine.settings import AlignSettings
from alignment.engine.symmetrize import symmetrize
from alignment.engine.weight_files import weights_from_record
from alignment.sets.evaluation import linked_part
from alignment.sets.models import AlignmentSet
from workbench.core.corpus import Bitext
from workbench.core.progress import stage
from workbench.jobs.running import Run


def align_corpus(run: Run) -> None:
    alignment = run.result(AlignmentSet)
    record = alignment.record
    text, extra = _with_gold_sentences(alignment), None
    if alignment.extra:  # a gold pair without the feature would be scored as if the other set linked nothing
        text, extra = linked_part(alignment.extra, text)
    if weights := _weights(alignment):
        record["weights"] = weights.overridden(_settings(alignment).chosen).record()
    with stage("Aligning", 0.95):
        aligned = align(
            text,
            _settings(alignment),
            alignment.gold.gold if alignment.gold and record["taught"] else None,
            weights=weights,
            extra=extra,
            model=load_model(alignment.method, alignment.base.folder / "model") if alignment.base else None,
        )
    with stage("Saving", 1):
        alignment.store_links(text, aligned.links)
        if aligned.model and not alignment.base:
            aligned.model.save(alignment.folder / "model")
    if aligned.scores:
        record["cross_validated"] = aligned.scores._asdict()
    with run.finish():
        alignment.save()


def _settings(alignment: AlignmentSet) -> AlignSettings:
    record = alignment.record
    chosen = record.get("chosen", {**record["settings"], "threshold": record.get("threshold")})
    return AlignSettings.pick({**chosen, "method": alignment.method})


def _weights(alignment: AlignmentSet) -> Tuned | None:
    """A tuning run's or a file's."""
    given = alignment.tuning.weights if alignment.tuning else alignment.record.get("weights")
    if not alignment.tuning and not given:
        return None
    return weights_from_record(given, str(alignment.tuning or "the weights"))


def _with_gold_sentences(alignment: AlignmentSet) -> Bitext:
    text = alignment.corpus.text.bitext
    for gold_set in filter(None, [*alignment.scored_on.order_by("id"), alignment.gold]):
        text = join_gold(text, gold_set.gold).text
    return text


def combine(run: Run) -> None:
    alignment = run.result(AlignmentSet)
    assert alignment.base and alignment.extra
    text = alignment.corpus.text.bitext
    if alignment.base.joined:
        text += alignment.base.joined.text
    text, reverse = linked_part(alignment.extra, text)
    forward = linked_part(alignment.base, text).links
    alignment.store_links(text, symmetrize(forward, reverse, alignment.method))
    with run.finish():
        alignment.save()
