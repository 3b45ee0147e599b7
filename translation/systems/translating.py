"""A system at work, for its page and the API."""

from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from django.http import FileResponse

from translation.engine.search.derivations import Derivations
from translation.systems.models import Export, ProjectSystem

if TYPE_CHECKING:
    from translation.engine.system import System


def unit_records(derivations: Derivations, row: int) -> list[dict[str, Any]]:
    """A sentence's phrases or tuples. One is `moved` unless it reads on from where the last one stopped."""
    units, next_position = [], 0
    for unit in derivations.row(row):
        in_order = unit.positions == list(range(next_position, next_position + len(unit.positions)))
        units.append({**unit._asdict(), "copied": unit.copied, "moved": not in_order})
        next_position = max(unit.positions, default=next_position - 1) + 1
    return units


def translate_text(system: ProjectSystem, lines: Sequence[str]) -> list[dict[str, Any]]:
    """Translate running text in this process. The first call loads the kernels, and later ones are quick."""
    system.require_ready()
    texts, derivations = open_system(system.model_folder).translate_raw(lines)
    return [{"text": text, "units": unit_records(derivations, row)} for row, text in enumerate(texts)]


@lru_cache(maxsize=4)
def open_system(folder: Path) -> "System":
    from translation.engine.system import System

    return System.open(folder)


def export_file(export: Export) -> FileResponse:
    export.require_ready()
    return FileResponse(
        export.file.open("rb"), as_attachment=True, filename=f"{export.system.kind}.{export.file.name}"
    )
