"""A large text's evidence, in pieces that are kept, so that a job resumes where it stopped."""

from collections.abc import Iterator
from pathlib import Path
from typing import Protocol

from alignment.engine.joint.decoding import Evidence
from alignment.engine.neural.reading import spans
from workbench.core import store
from workbench.core.corpus import Bitext
from workbench.core.progress import steps

PIECE_WORDS = 96_000  # about 20 CPU seconds of LaBSE


class Weigher(Protocol):
    """What pieces need of `NeuralModel`."""

    @property
    def digest(self) -> str: ...
    def weigh(self, text: Bitext) -> Evidence: ...
    def save(self, folder: Path) -> None: ...


def evidence_in_pieces(model: Weigher, text: Bitext) -> Iterator[tuple[range, Evidence]]:
    """Each piece's rows and evidence, in order. The keys count rows from the piece's first."""
    for rows in steps(spans(text, PIECE_WORDS)):
        yield rows, _evidence(model, text, rows)


def _evidence(model: Weigher, text: Bitext, rows: range) -> Evidence:
    piece = Bitext(text.source.select(rows).compact(), text.target.select(rows).compact())
    key = {"model": model.digest, "text": piece.digest}
    return Evidence(**store.shared("neural-piece", key, lambda: model.weigh(piece)._asdict()))
