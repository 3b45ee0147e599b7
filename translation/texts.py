"""A project's corpora as the engine takes them."""

from translation.engine.evalset import EvalSet
from translation.engine.model import Factored
from workbench.corpora.models import ParallelCorpus


def factored(corpus: ParallelCorpus, side: int) -> Factored:
    return Factored(corpus.text.sides[side], *corpus.text.factors(side) or ())


def eval_set(corpus: ParallelCorpus) -> EvalSet:
    source, *references = (list(side.lines()) for side in corpus.text.sides)
    return EvalSet(source, references, *corpus.text.factors(0) or ())
