"""The folder in which the command keeps a study's finished steps, so that a stopped study resumes."""

import hashlib
import json
import re
import shutil
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from alignment.engine.links import Links
from alignment.engine.tuning.result import TuningResult
from translation.engine.studies.data import BuiltSystem, MeasuredLinks, StudyData, Time
from translation.engine.studies.plan import Align, Build, Plan, Sample, Step, Tune
from translation.engine.studies.settings import StudySetup
from workbench.core import store
from workbench.core.compute.arrays import Array
from workbench.core.errors import InputError

IDENTITY = "study.json"
LINKS_KIND = "study's links"


class Folder:
    """Holds the results of one study's steps, as JSON files. It gives them as `data.StepResults` asks."""

    def __init__(self, path: Path, plan: Plan, data: StudyData) -> None:
        """Start a new or empty folder, or take up one of the same settings and data.

        Another version's steps can be reported on, but are never mixed with this version's.
        """
        self.path = path
        identity = {"version": store.product_version(), **plan.setup.record(), **_digests(data)}
        if not (path / IDENTITY).exists():
            store.require_free(path)
            _write_json(path / IDENTITY, identity)
        # A setting that an earlier version lacked has its default.
        known = StudySetup.pick({"design": plan.setup.study.design}).record() | _read_json(path / IDENTITY)
        if all(self.kept(step)["done"] for step in plan.steps if not isinstance(step, Sample)):
            known["version"] = identity["version"]
        if differing := [name for name in identity | known if identity.get(name) != known.get(name)]:
            cause = f"it holds a study that differs from this one in {', '.join(differing)}"
            raise InputError.at(path, None, cause, "Choose another folder, or undo the change to resume")

    def file(self, step: Step, suffix: str = ".json") -> Path:
        return self.path / "steps" / (re.sub(r"[^\w.]+", "-", step.title.lower()).strip("-") + suffix)

    def kept(self, step: Step) -> dict[str, Any]:
        """What the step has kept so far."""
        file = self.file(step)
        return _read_json(file) if file.exists() else {"done": False, "cpu": 0, "elapsed": 0}

    def keep(self, step: Step, values: Mapping[str, Any]) -> None:
        _write_json(self.file(step), values)

    def keep_links(self, step: Align, parts: Mapping[str, Links]) -> None:
        """The links of the training text, and of each gold set's pairs."""
        arrays: dict[str, Array] = {}
        for name, links in parts.items():
            arrays |= store.prefixed(name, links.to_arrays())
        shutil.rmtree(self.file(step, ""), ignore_errors=True)  # an earlier attempt's
        store.save(self.file(step, ""), LINKS_KIND, {}, arrays)

    def tuned(self, step: Tune) -> TuningResult:
        return TuningResult.model_validate(self.kept(step))

    def links(self, step: Align, part: str) -> Links | None:
        arrays = store.part(part, store.load(self.file(step, ""), LINKS_KIND)[1])
        return Links.from_arrays(arrays) if arrays else None

    def aligned(self, step: Align) -> MeasuredLinks:
        kept = self.kept(step)
        return MeasuredLinks(kept["statistics"], self.links(step, "gold_test"), kept.get("encoder"))

    def built(self, step: Build) -> BuiltSystem:
        return BuiltSystem(*map(self.kept(step).get, BuiltSystem._fields))  # type: ignore[arg-type]

    def time(self, step: Step) -> Time:
        kept = self.kept(step)
        return Time(kept["cpu"], kept["elapsed"])


def _digests(data: StudyData) -> dict[str, str]:
    parts: dict[str, object] = {
        "train": data.text.digest,
        "languages": [data.source.language, data.target.language],
        "treebanks": [side.treebank and side.treebank.lines for side in (data.source, data.target)],
        **{name: (own.tokens, own.references, own.tokenized) for name, own in data.sets.items()},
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


def write_text(path: Path, lines: Iterable[str]) -> None:
    path.parent.mkdir(exist_ok=True)
    with path.open("w", encoding="utf-8", newline="\n") as file:
        file.writelines(f"{line}\n" for line in lines)
