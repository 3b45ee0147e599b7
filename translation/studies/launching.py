"""Queueing a study's plan. Each step becomes an ordinary result, made by its own job."""

from collections.abc import Mapping, Sequence
from typing import Any

from django.db import transaction

from alignment.sets.forms import AlignForm
from alignment.tuning.forms import TuningForm
from translation.engine.studies.data import GOLD, sample_size
from translation.engine.studies.plan import Align, Build, Sample, Step, Tune, percent
from translation.outputs.forms import TranslateForm
from translation.studies.models import Study
from translation.systems.forms import SystemForm
from workbench.core.corpus import pack_words
from workbench.corpora.models import ParallelCorpus, Purpose
from workbench.jobs import queue
from workbench.projects.base import ProjectForm


@transaction.atomic
def launch(study: Study, treebanks: Mapping[str, Sequence[str]]) -> Study:
    """Save a new study and queue all its jobs. `treebanks` holds the lines of the files in its record."""
    study.save()
    launcher = _Launcher(study, treebanks)
    for step in study.plan.steps:
        launcher.start(step)
    needs = [result for results in study.made.values() for result in results]
    return queue.start(study, "translation.report_study", f"Write the report of {study}", needs)


class _Launcher:
    def __init__(self, study: Study, treebanks: Mapping[str, Sequence[str]]) -> None:
        self.study, self.treebanks = study, treebanks
        self.corpora = {1.0: study.train}  # by fraction
        self.results: dict[Step, Any] = {}

    def start(self, step: Step) -> None:
        if isinstance(step, Sample):
            self._keep(step, corpus=self._sample(step))
        elif isinstance(step, Tune):
            self._keep(step, tuning=self._tune(step))
        elif isinstance(step, Align):
            self._keep(step, alignment=self._align(step))
        elif isinstance(step, Build):
            self._keep(step, system=(system := self._build(step)))
            for name in step.sets:
                values = {"system": system.pk, "test_set": self.study.inputs[name].pk}
                self._keep(step, output=self._submit(TranslateForm, values))

    def _keep(self, step: Step, **result: Any) -> None:
        self.results.setdefault(step, self.study.parts.create(step=step.label, **result).result)

    def _submit(self, form: type[ProjectForm], values: Mapping[str, Any]) -> Any:
        return form.filled(values, project=self.study.project).submit()

    def _name(self, label: str) -> str:
        return f"{label} ({self.study})"[:100]

    def _common(self, step: Step) -> dict[str, Any]:
        return {"corpus": self.corpora[step.fraction].pk, "name": self._name(step.label)}

    def _sample(self, step: Sample) -> ParallelCorpus:
        whole = self.study.train
        corpus = self.corpora[step.fraction] = ParallelCorpus(
            project=whole.project,
            name=self._name(f"{percent(step.fraction)} of {whole}"),
            purpose=Purpose.TRAINING,
            text_form=whole.text_form,
            pairs=sample_size(whole.pairs, step.fraction),
        )
        return queue.start(corpus, "translation.draw_sample", step.title, [whole])

    def _tune(self, step: Tune) -> Any:
        study = self.study
        inputs = {"gold": study.gold_dev_id, "mert": study.mert_id, "dev": study.dev_id}
        run = self._submit(TuningForm, {**self._common(step), **inputs, **step.settings.record()})
        if step.system:
            run.record["system"] = step.system.record()
            run.save()
        return run

    def _align(self, step: Align) -> Any:
        """A tuned set waits for all its runs, and learns only then whose weights it takes."""
        gold = [self.study.inputs[name].pk for name in GOLD if name in self.study.inputs]
        teacher = self.study.gold_dev_id if step.learns else None
        values = {**self._common(step), **step.settings.record(), "scored_on": gold, "gold": teacher}
        alignment = self._submit(AlignForm, values | {"threshold": None})
        alignment.record.trains_on_scored = True
        alignment.save()
        if step.runs:
            alignment.job.kind = "translation.align_with_winner"
            alignment.job.save()
            alignment.job.needs.add(*(self.results[run].job for run in step.runs))
        return alignment

    def _build(self, step: Build) -> Any:
        inputs = {"alignment": self.results[step.alignment].pk, "mert": self.study.mert_id}
        system = self._submit(
            SystemForm, {**inputs, **step.settings.record(), "name": self._name(step.label)}
        )
        if step.settings.uses_tags:  # given to the form, a treebank would be checked again for each system
            for field, lines in self.treebanks.items():
                (system.folder / "inputs" / field).write_bytes(pack_words(lines).tobytes())
            system.record["files"] |= self.study.record["files"]
            system.save()
        return system
