"""Text to tune or test a system on."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from workbench.core.errors import InputError
from workbench.core.text import read_parallel


class EvalSet(NamedTuple):
    """Tokenised source lines, and one or more references with as many lines each."""

    source: Sequence[str]
    references: Sequence[Sequence[str]]

    @classmethod
    def read(cls, paths: Sequence[Path | str], encoding: str = "utf-8") -> "EvalSet":
        """From a source file followed by its reference files."""
        if len(paths) < 2:
            raise InputError.at(
                paths[0], None, "no reference follows it", "Give the source, then a reference"
            )
        source, *references = read_parallel(paths, encoding)
        if not source:
            raise InputError.at(
                paths[0], None, "it has no lines", "Give a file with one sentence on each line"
            )
        return cls(source, references)
