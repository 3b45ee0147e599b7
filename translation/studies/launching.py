"""Queueing a study's plan. Each step becomes an ordinary result, made by its own job."""

from collections.abc import Mapping
from contextlib import AbstractContextManager, ExitStack, nullcontext
from typing import Any

from django.db import transaction

from alignment.engine.settings import AlignSettings
from alignment.sets.allowed_encoders import allowed_encoders
from alignment.sets.models import AlignmentSet
from alignment.sets.starting import start_alignment
from alignment.tuning.models import TuningRun
from alignment.tuning.starting import start_tuning
from translation.engine.studies.data import GOLD, sample_size
from translation.engine.studies.plan import Align, Build, Sample, Step, Tune, percent
from translation.engine.studies.runner import run_plan
from translation.outputs.starting import start_output
from translation.studies.models import Study
from translation.systems.models import ProjectSystem
from translation.systems.starting import InputFile, start_system
from workbench.corpora.models import CorpusPurpose, ParallelCorpus
from workbench.jobs import queue


def launch(study: Study, treebanks: Mapping[str, InputFile]) -> Study:
    """Save a new study and queue all its jobs. `treebanks` are by role, as a system takes them."""
    with ExitStack() as storing, transaction.atomic():
        study.save()
        run_plan(study.plan, _JobQueue(study, treebanks, storing))
        needs = [result for results in study.made.values() for result in results]
        return queue.start(study, "translation.report_study", f"Write the report of {study}", needs)


class _JobQueue:
    """The `Workplace` of a server. If any step is refused, `storing` removes the files of all of them."""

    def __init__(self, study: Study, treebanks: Mapping[str, InputFile], storing: ExitStack) -> None:
        self.study, self.treebanks, self.storing = study, treebanks, storing
        self.corpora = {1.0: study.train}  # by fraction
        self.results: dict[Step, Any] = {}  # the first result of each step

    def has(self, step: Step) -> bool:
        return step in self.results

    def doing(self, step: Step) -> AbstractContextManager[None]:
        return nullcontext()

    def _keep(self, step: Step, **result: Any) -> None:
        self.results.setdefault(step, self.study.parts.create(step=step.label, **result).result)

    def _named(self, label: str) -> dict[str, Any]:
        return {"project": self.study.project, "name": f"{label} ({self.study})"[:100]}

    def sample(self, step: Sample) -> None:
        whole = self.study.train
        corpus = self.corpora[step.fraction] = ParallelCorpus(
            **self._named(f"{percent(step.fraction)} of {whole}"),
            purpose=CorpusPurpose.TRAINING,
            text_form=whole.text_form,
            pairs=sample_size(whole.pairs, step.fraction),
        )
        self._keep(step, corpus=queue.start(corpus, "translation.draw_sample", step.title, [whole]))

    def tune(self, step: Tune) -> None:
        study = self.study
        run = TuningRun(**self._named(step.label), corpus=self.corpora[step.fraction], gold=study.gold_dev)
        if step.system:
            run.mert, run.dev, run.record.system = study.mert, study.dev, step.system.record()
        self._keep(step, tuning=start_tuning(run, step.settings))

    def align(self, step: Align) -> None:
        """A tuned set waits for all its runs, and learns only then whose weights it takes."""
        study, settings = self.study, step.settings
        alignment = AlignmentSet(**self._named(step.label), corpus=self.corpora[step.fraction])
        alignment.gold = study.gold_dev if step.learns else None
        alignment.record.taught, alignment.record.trains_on_scored = alignment.gold is not None, True
        if settings.entry.takes("encoder"):
            settings = AlignSettings(settings.method, **settings.chosen, encoder=allowed_encoders()[0])
        start_alignment(
            alignment,
            settings,
            [study.inputs[name] for name in GOLD if name in study.inputs],
            kind="translation.align_with_winner" if step.runs else "alignment.align_corpus",
            needs=[self.results[run] for run in step.runs],
        )
        self._keep(step, alignment=alignment)

    def build(self, step: Build) -> None:
        study = self.study
        system = ProjectSystem(
            **self._named(step.label), alignment=self.results[step.alignment], mert=study.mert
        )
        self.storing.enter_context(system.storing())
        start_system(system, step.settings, self.treebanks if step.settings.uses_tags else {})
        self._keep(step, system=system)
        for name in step.sets:
            self._keep(step, output=start_output(system, study.inputs[name]))
