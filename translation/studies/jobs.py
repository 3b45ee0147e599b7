"""The jobs that only studies have. The others are those of any tuning run, alignment set or system."""

from collections.abc import Sequence
from typing import Any

from alignment.engine.tuning.history import Evaluation
from alignment.engine.tuning.settings import F_OBJECTIVE
from alignment.sets.evaluation import gold_coverage
from alignment.sets.jobs import align_corpus
from alignment.sets.models import AlignmentSet
from translation.engine.preprocessing import Side
from translation.engine.studies.data import GOLD, SETS, Aligned, Built, HeldOut, StudyData, Time, sample_rows
from translation.engine.studies.plan import Align, Build, Step, Tune, percent
from translation.engine.studies.report import make_report
from translation.studies.models import Study, StudyPart
from translation.studies.pages import REPORT_KIND
from translation.systems.texts import eval_set, factored
from workbench.core import store
from workbench.core.compute.arrays import Array
from workbench.core.corpus import pack_words
from workbench.core.formats.preparing import PreparationSettings
from workbench.core.progress import note, stage
from workbench.corpora.importing import UPLOAD
from workbench.corpora.jobs import import_corpus
from workbench.corpora.models import ParallelCorpus, TextForm
from workbench.jobs.running import Run


class ServerResults:
    """The results of a study's jobs, as `data.Results` asks."""

    def __init__(self, study: Study) -> None:
        self.study = study

    def history(self, step: Tune) -> Sequence[Evaluation]:
        return self.study.made[step.label][0].history

    def aligned(self, step: Align) -> Aligned:
        alignment, gold = self.study.made[step.label][0], self.study.gold_test
        return Aligned(alignment.record.statistics, gold_coverage(alignment, gold).links if gold else None)

    def built(self, step: Build) -> Built:
        system, *outputs = self.study.made[step.label]
        lines = {name: output.lines for name, output in zip(step.sets, outputs, strict=True)}
        return Built(system.record, lines, (outputs[-1].record.coverage or {})["untranslated"])

    def time(self, step: Step) -> Time:
        return Time(None, sum(result.job.seconds for result in self.study.made[step.label]))


def _step_of(**result: Any) -> tuple[Study, Any]:
    part = StudyPart.objects.get(**result)
    return part.study, next(step for step in part.study.plan.steps if step.label == part.step)


def draw_sample(run: Run) -> None:
    """Import a part of a study's corpus as a corpus of its own."""
    corpus = run.result(ParallelCorpus)
    study, step = _step_of(corpus=corpus)
    whole = study.train
    if not (corpus.folder / UPLOAD).exists():
        rows = sample_rows(whole.text.bitext, step.fraction, study.plan.setup.study.seed)
        lines = {str(side): pack_words(_lines(whole, side, rows)) for side in (0, 1)}
        store.save(corpus.folder / UPLOAD, UPLOAD, {}, lines)
    corpus.lowercased = whole.lowercased
    corpus.record = {
        "files": [whole.name] * 2,
        "read_as": f"a random {percent(step.fraction)} of the pairs",
        "preparation": PreparationSettings().record(),
        "version": store.product_version(),
    }
    with run.checkpoint({}):
        corpus.save()
    import_corpus(run)


def _lines(corpus: ParallelCorpus, side: int, rows: Array) -> list[str]:
    """Some lines of a side, as they were uploaded."""
    if corpus.text_form != TextForm.FACTORED:
        lines = corpus.text.original_lines(side)
        return [lines[row] for row in rows.tolist()]
    factors = [factor for factor in factored(corpus, side) if factor is not None]
    words = (zip(*(factor.sentence(row) for factor in factors), strict=True) for row in rows.tolist())
    return [" ".join(map("|".join, sentence)) for sentence in words]


def align_with_winner(run: Run) -> None:
    alignment = run.result(AlignmentSet)
    study, step = _step_of(alignment=alignment)
    results = ServerResults(study)
    winner = step.winner({own: results.history(own) for own in step.runs})
    alignment.tuning = study.made[winner.label][0]
    alignment.gold = study.gold_dev if winner.settings.objective == F_OBJECTIVE else None
    note(f"Of {len(step.runs)} runs, “{winner.label}” is number {step.rank + 1} on development data.")
    with run.checkpoint({}):
        alignment.save()
    align_corpus(run)


def report_study(run: Run) -> None:
    study = run.result(Study)
    if not (study.folder / "report").exists():
        with stage("Scoring the outputs", 1):
            report = make_report(study.plan, _data(study), ServerResults(study))
        store.save(study.folder / "report", REPORT_KIND, report, {})


def _data(study: Study) -> StudyData:
    inputs, project = study.inputs, study.project
    return StudyData(
        source=Side(factored(study.train, 0), project.source_language),
        target=Side(factored(study.train, 1), project.target_language),
        sets={name: _held_out(inputs[name]) for name in SETS if name in inputs},
        gold={name: inputs[name].gold for name in GOLD if name in inputs},
        names={role: str(own) for role, own in inputs.items()} | study.record["files"],
    )


def _held_out(corpus: ParallelCorpus) -> HeldOut:
    references = [corpus.text.original_lines(side + 1) for side in range(corpus.references)]
    return HeldOut(eval_set(corpus), references, corpus.text_form != TextForm.RAW)
