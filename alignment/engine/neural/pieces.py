"""A large text's evidence, in pieces that a job keeps and that idle workers help with.

Within `store.sharing_work`, each piece is stored as it is finished, so a job that starts again skips it.
A text of many pieces is also posted there as a `Request`. Whoever computes a piece holds that piece's lock.
The job waits for no helper to come, and computes any piece whose helper died.
"""

import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple, Protocol

from alignment.engine.joint.decoding import Evidence
from alignment.engine.neural.entry import REQUEST
from alignment.engine.neural.locks import holding, trying
from alignment.engine.neural.reading import spans
from workbench.core import store
from workbench.core.corpus import Bitext, Corpus
from workbench.core.progress import stage, tracked

PIECE_WORDS = 96_000  # about 25 CPU seconds of LaBSE
FEWEST_TO_POST = 3
TEXT_KIND = "text to align"


class Weigher(Protocol):
    """What pieces need of `NeuralModel`."""

    @property
    def digest(self) -> str: ...
    def weigh(self, text: Bitext) -> Evidence: ...
    def save(self, folder: Path) -> None: ...


def pieces_of(text: Bitext) -> list[range]:
    return spans(text, PIECE_WORDS)


def evidence_in_pieces(model: Weigher, text: Bitext) -> Iterator[tuple[range, Evidence]]:
    """Each piece's rows and evidence, in order. The keys count rows from the piece's first."""
    pieces, root = pieces_of(text), store.shared_root()
    if root is None or len(pieces) < FEWEST_TO_POST:
        for rows in tracked(pieces):
            yield rows, _evidence(model, text, rows)
        return
    with Request.posted(root, model, text) as request:
        with stage("", 0.98):
            for rows in tracked(pieces):
                request.compute_if_free(model, text, rows)
        for rows in tracked(pieces):
            with holding(request.lock_of(rows)):
                found = _evidence(model, text, rows)
            yield rows, found


def _evidence(model: Weigher, text: Bitext, rows: range) -> Evidence:
    piece = Bitext(text.source.select(rows).compact(), text.target.select(rows).compact())
    key = {"model": model.digest, "text": piece.digest}
    return Evidence(**store.shared("neural-piece", key, lambda: model.weigh(piece)._asdict()))


class Request(NamedTuple):
    """A folder with a model and a text, whose pieces anybody may compute."""

    folder: Path

    @classmethod
    @contextmanager
    def posted(cls, root: Path, model: Weigher, text: Bitext) -> Iterator["Request"]:
        """A request that is wanted until the block or its process ends."""
        request = cls(root / f"{REQUEST}{uuid.uuid4().hex}")
        try:
            model.save(request.model_folder)
            arrays = text.source.to_arrays("source") | text.target.to_arrays("target")
            store.save(request.folder / "text", TEXT_KIND, {}, arrays)
            with holding(request.folder / "wanted"):
                yield request
        finally:
            store.remove(request.folder)

    @property
    def model_folder(self) -> Path:
        return self.folder / "model"

    @property
    def wanted(self) -> bool:
        try:
            with trying(self.folder / "wanted") as free:
                return not free
        except FileNotFoundError:
            return False

    def text(self) -> Bitext:
        arrays = store.load(self.folder / "text", TEXT_KIND)[1]
        return Bitext(Corpus.from_arrays(arrays, "source"), Corpus.from_arrays(arrays, "target"))

    def lock_of(self, rows: range) -> Path:
        return self.folder / f"rows-{rows.start}"

    def compute_if_free(self, model: Weigher, text: Bitext, rows: range) -> None:
        """Store a piece's evidence, unless it is stored already or somebody else is computing it."""
        with trying(self.lock_of(rows)) as free:
            if free:
                _evidence(model, text, rows)
