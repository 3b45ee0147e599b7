"""Running a plan in this process. A folder keeps each finished step, so that a stopped study resumes."""

import hashlib
import json
import re
import shutil
import time
from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import timedelta
from pathlib import Path
from typing import Any

import numpy as np

from alignment.engine.gold import join_gold
from alignment.engine.links import Links
from alignment.engine.methods import align
from alignment.engine.statistics import link_statistics
from alignment.engine.tuning.history import Evaluation, best_weights, tuning_record
from alignment.engine.tuning.run import Tuning
from translation.engine.bleu_objective import BleuObjective
from translation.engine.model import Factored
from translation.engine.preprocessing import Side
from translation.engine.studies.data import Aligned, Built, StudyData, Time, sample_rows
from translation.engine.studies.plan import Align, Build, Plan, Step, Tune, seconds_left
from translation.engine.system import System
from translation.engine.training import Trainer
from workbench.core import store
from workbench.core.corpus import Bitext, pack_words
from workbench.core.errors import InputError
from workbench.core.progress import note, skip, stage

IDENTITY = "study.json"
LINKS_KIND = "study's links"


class Folder:
    """Holds the results of one study's steps, as JSON files. It gives them as `data.Results` asks."""

    def __init__(self, path: Path, plan: Plan, data: StudyData) -> None:
        """Start a new or empty folder, or take up one of the same settings and data."""
        self.path = path
        identity = {"version": store.product_version(), **plan.setup.record(), **_digests(data)}
        if not (path / IDENTITY).exists():
            store.require_free(path)
            _write_json(path / IDENTITY, identity)
        known = _read_json(path / IDENTITY)
        if differing := [name for name in identity | known if identity.get(name) != known.get(name)]:
            cause = f"it holds a study that differs from this one in {', '.join(differing)}"
            raise InputError.at(path, None, cause, "Choose another folder, or undo the change to resume")

    def file(self, step: Step, suffix: str = ".json") -> Path:
        return self.path / "steps" / (re.sub(r"[^\w.]+", "-", step.title.lower()).strip("-") + suffix)

    def record(self, step: Step) -> dict[str, Any]:
        """What the step has kept so far."""
        file = self.file(step)
        return _read_json(file) if file.exists() else {"done": False, "cpu": 0, "elapsed": 0}

    def history(self, step: Tune) -> list[Evaluation]:
        return self.record(step).get("history", [])

    def links(self, step: Align, part: str) -> Links | None:
        arrays = store.part(part, store.load(self.file(step, ""), LINKS_KIND)[1])
        return Links.from_arrays(arrays) if arrays else None

    def aligned(self, step: Align) -> Aligned:
        return Aligned(self.record(step)["statistics"], self.links(step, "gold_test"))

    def built(self, step: Build) -> Built:
        return Built(*map(self.record(step).get, Built._fields))  # type: ignore[arg-type]

    def time(self, step: Step) -> Time:
        record = self.record(step)
        return Time(record["cpu"], record["elapsed"])


def _digests(data: StudyData) -> dict[str, str]:
    parts: dict[str, object] = {
        "train": data.text.digest,
        "languages": [data.source.language, data.target.language],
        "treebanks": [side.treebank and side.treebank.lines for side in (data.source, data.target)],
        **data.sets,
        **{name: gold.text.digest + gold.links.digest for name, gold in data.gold.items()},
    }
    return {name: hashlib.sha256(json.dumps(part).encode()).hexdigest() for name, part in parts.items()}


def _read_json(path: Path) -> dict[str, Any]:
    try:
        return dict(json.loads(path.read_bytes()))
    except (ValueError, TypeError) as error:
        raise InputError.at(path, None, "a study did not write this", "Remove it") from error


def _write_json(path: Path, value: Mapping[str, Any]) -> None:
    draft = path.with_suffix(".draft")
    path.parent.mkdir(parents=True, exist_ok=True)
    draft.write_text(json.dumps(value, indent=1, ensure_ascii=False), encoding="utf-8")
    draft.replace(path)


def run_plan(plan: Plan, data: StudyData, path: Path) -> Folder:
    """Do the steps that the folder lacks. The work that they share is kept until the last has ended."""
    folder = Folder(path, plan, data)
    runner = _Runner(plan, data, folder)
    done = seconds = 0.0
    with store.sharing_work(path / "shared"):
        for number, step in enumerate(plan.steps, 1):
            done += step.cost
            if folder.record(step)["done"]:
                skip(step.cost / plan.cost)
                seconds += folder.time(step).elapsed
                continue
            with stage(step.title, step.cost / plan.cost):
                runner.run(step)
            seconds += (took := folder.time(step).elapsed)
            left = seconds_left(seconds, done, plan.cost)
            estimate = f", about {timedelta(seconds=round(left))} left" if left and left >= 1 else ""
            note(f"Step {number} of {len(plan.steps)}: {step.title} ({took:.0f} s{estimate})")
    shutil.rmtree(path / "shared", ignore_errors=True)
    return folder


class _Runner:
    def __init__(self, plan: Plan, data: StudyData, folder: Folder) -> None:
        self.plan, self.data, self.folder = plan, data, folder
        self.untuned: dict[tuple[Align, str], System] = {}  # the last one built, which its seeds share
        self.began = (0.0, 0.0)  # the step's CPU time and elapsed time count from these

    def run(self, step: Step) -> None:
        spent = self.folder.record(step)
        self.began = time.process_time() - spent["cpu"], time.monotonic() - spent["elapsed"]
        record: Mapping[str, Any] = {}
        if isinstance(step, Tune):
            record = self._tune(step)
        elif isinstance(step, Align):
            record = self._align(step)
        elif isinstance(step, Build):
            record = self._build(step)._asdict()
        self._keep(step, record, done=True)

    def _keep(self, step: Step, record: Mapping[str, Any], done: bool) -> None:
        spent = Time(time.process_time() - self.began[0], time.monotonic() - self.began[1])
        _write_json(self.folder.file(step), {"done": done, **spent._asdict(), **record})

    def _sides(self, step: Step) -> tuple[Side, Side]:
        source, target = self.data.source, self.data.target
        if step.fraction < 1:
            rows = sample_rows(self.data.text, step.fraction, self.plan.setup.study.seed)
            source, target = (
                side._replace(text=Factored(side.text.words.select(rows).compact()))
                for side in (source, target)
            )
        return source, target

    def _text(self, step: Step) -> Bitext:
        return Bitext(*(side.text.words for side in self._sides(step)))

    def _tune(self, step: Tune) -> dict[str, Any]:
        """The record is also a file that `align --weights` reads."""
        mert, dev = (self.data.sets[name].tokens for name in ("mert", "dev"))
        with stage("", 0):
            objective = BleuObjective(self._sides(step), mert, dev, step.system) if step.system else None
        tuning = Tuning(
            self._text(step), step.settings, gold=self.data.gold.get("gold_dev"), objective=objective
        )
        history, evaluations = self.folder.history(step), step.settings.evaluations
        skip(len(history) / evaluations)
        while len(history) < evaluations:
            with stage("", 1 / evaluations):
                history.append(tuning.evaluate_next(history))
            self._keep(step, {"history": history}, done=False)
        return {**tuning_record(step.settings, history), "history": history}

    def _align(self, step: Align) -> dict[str, Any]:
        text = joined = self._text(step)
        rows: dict[str, Any] = {"train": np.arange(len(text))}
        for name, gold in self.data.gold.items():
            joined, rows[name] = join_gold(joined, gold)
        weights = None
        if step.runs:
            winner = step.winner({run: self.folder.history(run) for run in step.runs})
            weights = best_weights(winner.settings, self.folder.history(winner))
        teacher = self.data.gold.get("gold_dev") if step.learns else None
        links = align(joined, step.settings, teacher, weights=weights).links
        arrays: dict[str, Any] = {}
        for name, own in rows.items():
            arrays |= store.prefixed(name, links.select(own).to_arrays())
        shutil.rmtree(self.folder.file(step, ""), ignore_errors=True)  # an earlier attempt's
        store.save(self.folder.file(step, ""), LINKS_KIND, {}, arrays)
        return {"statistics": link_statistics(links.select(rows["train"]), text)._asdict()}

    def _build(self, step: Build) -> Built:
        with stage("", 0.3):
            system = replace(self._untuned(step), settings=step.settings)
        with stage("", 0.55):
            system = system.tuned(self.data.sets["mert"].tokens)
        outputs: dict[str, Sequence[str]] = {}
        for name in step.sets:
            text = self.data.sets[name].tokens.lowered(system.source.lowercase, target=False).text()
            with stage("", 0.15 / len(step.sets)):
                found = system.translate(text)
            outputs[name] = list(found.target.lines())
            self.folder.file(step, f".{name}.txt").write_bytes(pack_words(outputs[name]).tobytes())
        return Built(system.summary(), outputs, system.coverage(found)["untranslated"])  # test comes last

    def _untuned(self, step: Build) -> System:
        key = step.alignment, step.settings.system
        if key not in self.untuned:
            self.untuned.clear()
            sides = self._sides(step)
            source, target = sides if step.settings.uses_tags else (s._replace(treebank=None) for s in sides)
            links = self.folder.links(step.alignment, "train")
            assert links is not None
            with stage("", 0.4):
                trainer = Trainer(source, target, step.settings)
            with stage("", 0.6):
                self.untuned[key] = trainer.system(links)
        return self.untuned[key]
