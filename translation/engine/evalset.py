"""Text to tune or test a system on."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from translation.engine.model import Factored
from workbench.core.corpus import Corpus
from workbench.core.errors import InputError
from workbench.core.text import read_parallel


class EvalSet(NamedTuple):
    """Tokenised source lines, and one or more references with as many lines each."""

    source: Sequence[str]
    references: Sequence[Sequence[str]]
    tags: Corpus | None = None  # of the source, where it came with factors
    lemmas: Corpus | None = None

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

    def text(self) -> Factored:
        return Factored(Corpus.from_lines(self.source), self.tags, self.lemmas)
