"""Where a tuning run keeps its state between evaluations."""

import hashlib
import json
from pathlib import Path
from typing import Protocol

from alignment.engine.tuning.history import RunState
from workbench.core.errors import InputError


class Checkpoint(Protocol):
    """A command keeps the state in a file, a job in its rows, and a study in its folder."""

    def load(self, inputs: object) -> RunState:
        """The state so far. `inputs` is JSON with all that the run's scores depend on."""

    def save(self, state: RunState) -> None:
        """Called after each evaluation and each finalist. It may raise, to stop the run there."""


class CheckpointFile:
    """A file from other inputs is refused, and never overwritten."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.run = ""  # a hash of the inputs

    def load(self, inputs: object) -> RunState:
        """A new file is made at once, so that a bad path fails before long work."""
        self.run = hashlib.sha256(json.dumps(inputs, sort_keys=True).encode()).hexdigest()
        if not self.path.exists():
            self.save(RunState([], []))
        try:
            stored = json.loads(self.path.read_bytes())
            if stored["run"] == self.run:
                return RunState(list(stored["history"]), list(stored.get("finalists", [])))
        except (ValueError, KeyError, TypeError):
            pass
        cause = "this is not a checkpoint of a run with these inputs and settings"
        raise InputError.at(self.path, None, cause, "Repeat that run's arguments, or name a new file")

    def save(self, state: RunState) -> None:
        draft = self.path.with_name(f".{self.path.name}.draft")
        draft.write_text(json.dumps({"run": self.run, **state._asdict()}), encoding="utf-8")
        draft.replace(self.path)
