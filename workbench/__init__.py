"""Alignment Workbench as a library. docs/python.md is a tutorial.

    import workbench

    aligned = workbench.align(source, target, languages=("en", "lv"))
    workbench.score(output, reference)["bleu"].score

Importing it loads nothing heavy: each name is fetched from `workbench.library` when it is first used.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from workbench.core.errors import InputError
    from workbench.library.aligning import align, read_links, score_links
    from workbench.library.analysing import analyze
    from workbench.library.scoring import score
    from workbench.library.systems import open_system, train
    from workbench.library.tuning import tune

__all__ = [
    "InputError",
    "align",
    "analyze",
    "open_system",
    "read_links",
    "score",
    "score_links",
    "train",
    "tune",
]

_MODULE_OF = {
    "InputError": "workbench.core.errors",
    "align": "workbench.library.aligning",
    "analyze": "workbench.library.analysing",
    "open_system": "workbench.library.systems",
    "read_links": "workbench.library.aligning",
    "score": "workbench.library.scoring",
    "score_links": "workbench.library.aligning",
    "train": "workbench.library.systems",
    "tune": "workbench.library.tuning",
}


if not TYPE_CHECKING:  # so that a type checker still knows a misspelt name for one

    def __getattr__(name: str) -> object:
        if name not in _MODULE_OF:
            raise AttributeError(f"module 'workbench' has no attribute {name!r}")
        return getattr(import_module(_MODULE_OF[name]), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
