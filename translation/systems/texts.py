"""A project's corpora as the engine takes them."""

from typing import TYPE_CHECKING

from translation.engine.evalset import EvalSet
from translation.engine.model import Factored
from workbench.core.progress import note
from workbench.corpora.models import ParallelCorpus

if TYPE_CHECKING:  # it loads numba, which pages do without
    from translation.engine import system as engine


def factored(corpus: ParallelCorpus, side: int) -> Factored:
    return Factored(corpus.text.sides[side], *corpus.text.factors(side) or ())


def eval_set(corpus: ParallelCorpus) -> EvalSet:
    source, *references = (list(side.lines()) for side in corpus.text.sides)
    return EvalSet(source, references, *corpus.text.factors(0) or ())


def source_text(test_set: ParallelCorpus, system: "engine.System") -> Factored:
    if test_set.lowercased and not system.source.lowercase and not system.target.lowercase:
        note(f"“{test_set}” is in lower case and the system is not, so it may not know some names.")
    return eval_set(test_set).lowered(system.source.lowercase, target=False).text()
