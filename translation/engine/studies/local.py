"""Doing a study's steps in this process, with a folder to keep them."""

import shutil
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path
from typing import Any

import numpy as np

from alignment.engine.formats.writing import format_links
from alignment.engine.gold import join_gold
from alignment.engine.methods import align
from alignment.engine.statistics import link_statistics
from alignment.engine.tuning.history import RunState
from translation.engine.model import Factored
from translation.engine.recipes import build_system, tune_aligner
from translation.engine.studies.data import BuiltSystem, StudyData, Time, sample_rows
from translation.engine.studies.folder import Folder, write_text
from translation.engine.studies.plan import Align, Build, Plan, Sample, Step, Tune, seconds_left
from translation.engine.studies.runner import run_plan
from translation.engine.system import System
from translation.engine.training import TrainingText
from workbench.core import store
from workbench.core.progress import note, skip, stage


def run_in_folder(plan: Plan, data: StudyData, path: Path) -> Folder:
    """Do the steps that the folder lacks. The work that they share is kept until the last has ended."""
    workplace = ThisProcess(plan, data, Folder(path, plan, data))
    with store.sharing_work(path / "shared"):
        run_plan(plan, workplace)
    workplace.write_link_files()
    shutil.rmtree(path / "shared", ignore_errors=True)
    return workplace.folder


class ThisProcess:
    """The `Workplace` of the command."""

    def __init__(self, plan: Plan, data: StudyData, folder: Folder) -> None:
        self.plan, self.data, self.folder = plan, data, folder
        self.last_built: dict[tuple[Align, str], System] = {}  # one system, whose other seeds come next
        self.began = Time(0.0, 0.0)  # the clocks' readings from which the present step's time counts
        self.cost_done = self.seconds_spent = 0.0

    def has(self, step: Step) -> bool:
        return bool(self.folder.kept(step)["done"])

    @contextmanager
    def doing(self, step: Step) -> Iterator[None]:
        """Time the step, with any earlier attempts at it, and tell how far the study is."""
        is_new, earlier = not self.has(step), self.folder.time(step)
        self.began = Time(time.process_time() - (earlier.cpu or 0), time.monotonic() - earlier.elapsed)
        with stage(step.title, step.cost / self.plan.cost):
            yield
            skip(1)
        took = self.folder.time(step).elapsed
        self.cost_done += step.cost
        self.seconds_spent += took
        if is_new:
            left = seconds_left(self.seconds_spent, self.cost_done, self.plan.cost)
            estimate = f", about {timedelta(seconds=round(left))} left" if left and left >= 1 else ""
            number = self.plan.steps.index(step) + 1
            note(f"Step {number} of {len(self.plan.steps)}: {step.title} ({took:.0f} s{estimate})")

    def keep(self, step: Step, values: Mapping[str, Any], done: bool = True) -> None:
        spent = Time(time.process_time() - (self.began.cpu or 0), time.monotonic() - self.began.elapsed)
        self.folder.keep(step, {"done": done, **spent._asdict(), **values})

    def _text(self, fraction: float, with_treebanks: bool = False) -> TrainingText:
        sides = [self.data.source, self.data.target]
        if fraction < 1:
            rows = sample_rows(self.data.text, fraction, self.plan.setup.study.seed)
            sides = [side._replace(text=Factored(side.text.words.select(rows).compact())) for side in sides]
        source, target = (side if with_treebanks else side._replace(treebank=None) for side in sides)
        return TrainingText(source, target)

    def sample(self, step: Sample) -> None:
        """Drawing a part is so quick that each step draws it again."""
        self.keep(step, {})

    def tune(self, step: Tune) -> None:
        """The step's file is also one that `align --weights` reads."""
        checkpoint = _StepCheckpoint(self, step)
        result = tune_aligner(
            self._text(step.fraction),
            step.settings,
            gold=self.data.gold.get("gold_dev"),
            mert=self.data.sets["mert"].tokens,
            dev=self.data.sets["dev"].tokens,
            system=step.system,
            checkpoint=checkpoint,
        )
        self.keep(step, {**result.to_json(), "history": self.folder.kept(step)["history"]})

    def align(self, step: Align) -> None:
        text = joined = self._text(step.fraction).bitext
        rows = {"train": np.arange(len(text))}
        for name, gold in self.data.gold.items():
            joined, rows[name] = join_gold(joined, gold)
        weights = self.folder.tuned(step.winner(self.folder.tuned)).tuned if step.runs else None
        teacher = self.data.gold.get("gold_dev") if step.learns else None
        aligned = align(joined, step.settings, teacher, weights=weights)
        parts = {name: aligned.links.select(own) for name, own in rows.items()}
        self.folder.keep_links(step, parts)
        statistics = link_statistics(parts["train"], text)._asdict()
        self.keep(step, {"statistics": statistics, "encoder": aligned.encoder})

    def build(self, step: Build) -> None:
        key, links = (step.alignment, step.settings.system), self.folder.links(step.alignment, "train")
        assert links is not None
        other_seed = self.last_built.pop(key, None)
        self.last_built.clear()  # before another system takes as much memory
        with stage("", 0.85):
            text, mert = self._text(step.fraction, step.settings.uses_tags), self.data.sets["mert"].tokens
            system = build_system(text, links, step.settings, mert=mert, other_seed=other_seed)
        self.last_built[key] = system
        outputs: dict[str, Sequence[str]] = {}
        for name in step.sets:
            with stage("", 0.15 / len(step.sets)):
                found = system.translate(system.source.text_of(self.data.sets[name].tokens))
            outputs[name] = list(found.target.lines())
            write_text(self.folder.file(step, f".{name}.txt"), outputs[name])
        untranslated = system.coverage(found)["untranslated"]  # of the test set, which comes last
        self.keep(step, BuiltSystem(system.summary(), outputs, untranslated)._asdict())

    def write_link_files(self) -> None:
        """Each set's links in Pharaoh format, beside the tokenised text whose positions they count."""
        folder = self.folder.path / "links"
        for fraction in self.plan.setup.study.parts:
            part = "" if fraction == 1 else f"-on-{100 * fraction:g}"
            texts = {f"train{part}": self._text(fraction).bitext}
            for name, text in (texts | {name: gold.text for name, gold in self.data.gold.items()}).items():
                write_text(folder / f"{name}.source", text.source.lines())
                write_text(folder / f"{name}.target", text.target.lines())
            for step in self.plan.of(Align, fraction):
                for name in ("train", *self.data.gold):
                    if (links := self.folder.links(step, name)) is not None:
                        file = f"{step.name.replace(' ', '-')}{part}.{name}.links"
                        write_text(folder / file, format_links(links))


@dataclass(frozen=True)
class _StepCheckpoint:
    """A tuning run's state in its step's file. The folder has checked the inputs already."""

    workplace: ThisProcess
    step: Tune

    def load(self, inputs: object) -> RunState:
        kept = self.workplace.folder.kept(self.step)
        return RunState(kept.get("history", []), kept.get("finalists", []))

    def save(self, state: RunState) -> None:
        self.workplace.keep(self.step, state._asdict(), done=False)
