from translation.engine import system as engine
from translation.outputs import scheduling
from translation.outputs.comparison import Comparison
from translation.outputs.error_classes import CLASSES_PART
from translation.outputs.models import OUTPUT_KIND, Output, OutputRecord
from translation.systems.engine_inputs import source_text
from workbench.core import store
from workbench.core.corpus import pack_words
from workbench.core.progress import stage, tracked
from workbench.corpora.models import ParallelCorpus
from workbench.jobs.running import Run

OUTPUTS_PER_STEP = 8  # scored together, so that they share the work on the references


def make_output(run: Run) -> None:
    """Translate the test set, unless the output was uploaded, and score it."""
    output = run.result(Output)
    if output.system:
        with stage("Translating", 0.3):
            _translate(output, engine.System.open(output.system.model_folder))
        with run.checkpoint({}):
            output.save()
    with stage("Scoring", 1):
        scheduling.store_all(Comparison(output.test_set), [output])
    with run.finish():
        scheduling.request_scores(Comparison(output.test_set))


def _translate(output: Output, system: engine.System) -> None:
    if not (output.folder / "text").exists():
        found = system.translate(source_text(output.test_set, system))
        arrays = {"lines": pack_words(list(found.target.lines())), **found.to_arrays()}
        store.save(output.folder / "text", OUTPUT_KIND, {}, arrays)
    assert output.derivations
    output.lowercase = system.target.lowercase
    output.record = OutputRecord(
        coverage=system.coverage(output.derivations), version=store.product_version()
    )


def rescore(run: Run) -> None:
    """Store what a test set's outputs lack, and give way to any other job between two steps."""
    test_set = ParallelCorpus.of(run.job.project).filter(key=run.job.arguments["test_set"]).first()
    if test_set is None:  # deleted while this job waited
        return

    def comparison() -> Comparison:
        """Made anew for each step, because outputs come and go meanwhile."""
        return Comparison(test_set, ignore_case="ignore_case" in run.job.arguments)

    plan = [
        (part, waiting[start : start + size])
        for part, waiting in scheduling.lacking(comparison()).items()
        for size in [1 if part == CLASSES_PART else OUTPUTS_PER_STEP]
        for start in range(0, len(waiting), size)
    ]
    for part, outputs in tracked(plan):
        now = comparison()
        if present := [output for output in now.finished if output in outputs]:
            scheduling.store_part(now, present, part)
        if run.others_wait:
            with run.checkpoint({}, pause=True):
                return
    with run.finish():
        scheduling.request_scores(comparison())
