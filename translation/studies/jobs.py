"""The jobs that only studies have. The others are those of any tuning run, alignment set or system."""

from typing import Any

from alignment.engine.tuning.result import TuningResult
from alignment.engine.tuning.settings import F_OBJECTIVE
from alignment.sets.evaluation import gold_coverage
from alignment.sets.jobs import align_corpus
from alignment.sets.models import AlignmentSet
from translation.engine.studies.data import (
    GOLD,
    SETS,
    BuiltSystem,
    HeldOut,
    MeasuredLinks,
    StudyData,
    Time,
    sample_rows,
)
from translation.engine.studies.plan import Align, Build, Step, Tune, percent
from translation.engine.studies.report import make_report
from translation.studies.models import Study, StudyPart
from translation.studies.pages import REPORT_KIND
from translation.systems.engine_inputs import eval_set, training_side
from workbench.core import store
from workbench.core.progress import note, stage
from workbench.corpora.importing import store_sample
from workbench.corpora.models import ParallelCorpus, TextForm
from workbench.jobs.running import Run


class ServerResults:
    """The results of a study's jobs, as `data.StepResults` asks."""

    def __init__(self, study: Study) -> None:
        self.study = study

    def tuned(self, step: Tune) -> TuningResult:
        return TuningResult.model_validate(self.study.made[step.label][0].weights)

    def aligned(self, step: Align) -> MeasuredLinks:
        alignment, gold = self.study.made[step.label][0], self.study.gold_test
        gold_links = gold_coverage(alignment, gold).links if gold else None
        return MeasuredLinks(alignment.record.statistics, gold_links, alignment.record.encoder)

    def built(self, step: Build) -> BuiltSystem:
        system, *outputs = self.study.made[step.label]
        lines = {name: output.lines for name, output in zip(step.sets, outputs, strict=True)}
        return BuiltSystem(
            system.record.to_json(), lines, (outputs[-1].record.coverage or {})["untranslated"]
        )

    def time(self, step: Step) -> Time:
        return Time(None, sum(result.job.seconds for result in self.study.made[step.label]))


def _step_of(**result: Any) -> tuple[Study, Any]:
    part = StudyPart.objects.get(**result)
    return part.study, next(step for step in part.study.plan.steps if step.label == part.step)


def draw_sample(run: Run) -> None:
    """Store a part of a study's corpus as a corpus of its own."""
    corpus = run.result(ParallelCorpus)
    study, step = _step_of(corpus=corpus)
    rows = sample_rows(study.train.text.bitext, step.fraction, study.plan.setup.study.seed)
    store_sample(corpus, study.train, rows)
    corpus.record.read_as = f"a random {percent(step.fraction)} of the pairs"
    with run.finish():
        corpus.save()


def align_with_winner(run: Run) -> None:
    alignment = run.result(AlignmentSet)
    study, step = _step_of(alignment=alignment)
    winner = step.winner(ServerResults(study).tuned)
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
    inputs = study.inputs
    return StudyData(
        source=training_side(study.train, 0),
        target=training_side(study.train, 1),
        sets={name: _held_out(inputs[name]) for name in SETS if name in inputs},
        gold={name: inputs[name].gold for name in GOLD if name in inputs},
        names={role: str(own) for role, own in inputs.items()} | study.record.files,
    )


def _held_out(corpus: ParallelCorpus) -> HeldOut:
    references = [corpus.text.original_lines(side + 1) for side in range(corpus.references)]
    tokens, tokenized = eval_set(corpus, corpus.tokeniser), corpus.text_form != TextForm.RAW
    return HeldOut(tokens, references, tokenized, corpus.lowercased, corpus.tokeniser)
