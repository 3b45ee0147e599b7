"""Cell numbers that are too many for memory, kept in a temporary file between passes."""

import tempfile
import weakref
from contextlib import suppress
from typing import IO

from workbench.core.compute.arrays import Array


class CellFile:
    """Pieces are written once, in order. Those that the disk cannot take are simply never found."""

    def __init__(self) -> None:
        self._file: IO[bytes] | None = None
        self._written = 0  # bytes

    def read_into(self, piece: Array, first_cell: int) -> bool:
        """Fill `piece` with the cells from `first_cell` on, if they are here."""
        start = first_cell * piece.itemsize
        if self._file is None or start + piece.nbytes > self._written:
            return False
        self._file.seek(start)
        return bool(self._file.readinto(piece.data) == piece.nbytes)  # type: ignore[attr-defined]

    def write(self, piece: Array, first_cell: int) -> None:
        if first_cell * piece.itemsize != self._written:
            return
        try:
            if self._file is None:
                self._file = tempfile.TemporaryFile()  # noqa: SIM115 (it lives as long as this object)
                weakref.finalize(self, _close, self._file)
            self._file.seek(self._written)
            self._file.write(piece.data)
            self._file.flush()
            self._written += piece.nbytes
        except OSError:  # a full disk: give the space back, and let each pass number its cells again
            if self._file:
                _close(self._file)
            self._file, self._written = None, -1


def _close(file: IO[bytes]) -> None:
    with suppress(OSError):
        file.close()
