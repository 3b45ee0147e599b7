from translation.engine import system as engine
from translation.outputs import scores
from translation.outputs.comparison import Comparison
from translation.outputs.models import OUTPUT_KIND, Output
from translation.systems.texts import source_text
from workbench.core import store
from workbench.core.corpus import pack_words
from workbench.core.progress import stage, steps
from workbench.corpora.models import ParallelCorpus
from workbench.jobs.running import Run


def make_output(run: Run) -> None:
    """Translate the test set, unless the output was uploaded, and score it."""
    output = run.result(Output)
    if output.system:
        with stage("Translating", 0.3):
            _translate(output, engine.System.open(output.system.model_folder))
        with run.checkpoint({}):
            output.save()
    with stage("Scoring", 1):
        comparison = Comparison(output.test_set)
        for part in steps(scores.PARTS):
            scores.store_part(comparison, output, part)
    with run.finish():
        scores.request_scores(output.test_set)


def _translate(output: Output, system: engine.System) -> None:
    if not (output.folder / "text").exists():
        found = system.translate(source_text(output.test_set, system))
        arrays = {"lines": pack_words(list(found.target.lines())), **found.to_arrays()}
        store.save(output.folder / "text", OUTPUT_KIND, {}, arrays)
    assert output.derivations
    output.lowercase = system.target.lowercase
    output.record = {"coverage": system.coverage(output.derivations), "version": store.product_version()}
    if output.system and output.test_set.key.hex in output.system.informed_by:
        output.record["informed"] = True


def rescore(run: Run) -> None:
    test_set = ParallelCorpus.of(run.job.project).filter(key=run.job.arguments["test_set"]).first()
    if test_set is None:  # deleted while this job waited
        return
    for _ in steps(scores.unscored(Comparison(test_set))):
        comparison = Comparison(test_set)  # outputs come and go meanwhile
        if lacking := scores.unscored(comparison):
            output, part = lacking[0]
            scores.store_part(comparison, output, part)
        if run.others_wait:
            with run.checkpoint({}, pause=True):
                return
    with run.finish():
        scores.request_scores(test_set)  # the form may have changed again meanwhile
