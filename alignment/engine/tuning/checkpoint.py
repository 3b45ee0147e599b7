"""A tuning run's history in a file, for runs outside a job."""

import hashlib
import json
from collections.abc import Sequence
from pathlib import Path

from alignment.engine.tuning.history import Evaluation
from workbench.core.errors import InputError


class Checkpoint:
    """`inputs` is JSON with all that the scores depend on. A file from other inputs is never overwritten."""

    def __init__(self, path: Path, inputs: object) -> None:
        self.path = path
        self.run = hashlib.sha256(json.dumps(inputs, sort_keys=True).encode()).hexdigest()

    def load(self) -> list[Evaluation]:
        """The evaluations so far. A new file is made at once, so that a bad path fails before long work."""
        if not self.path.exists():
            self.save([])
        try:
            stored = json.loads(self.path.read_bytes())
            if stored["run"] == self.run:
                return list(stored["history"])
        except (ValueError, KeyError, TypeError):
            pass
        cause = "this is not a checkpoint of a run with these inputs and settings"
        raise InputError.at(self.path, None, cause, "Repeat that run's arguments, or name a new file")

    def save(self, history: Sequence[Evaluation]) -> None:
        draft = self.path.with_name(f".{self.path.name}.draft")
        draft.write_text(json.dumps({"run": self.run, "history": history}), encoding="utf-8")
        draft.replace(self.path)
