"""A project's corpora as the engine takes them."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from translation.engine.evalset import EvalSet
from translation.engine.model import Factored, TrainingSide, Treebank
from translation.systems.models import ProjectSystem
from workbench.core.progress import note
from workbench.core.tokenising import tokenize_lines
from workbench.corpora.models import ParallelCorpus, TextForm
from workbench.jobs.lineage import Lineage
from workbench.projects.models import Project

if TYPE_CHECKING:  # it loads numba, which pages do without
    from translation.engine.system import System


def factored(corpus: ParallelCorpus, side: int) -> Factored:
    return Factored(corpus.text.sides[side], *corpus.text.factors(side) or ())


def training_side(corpus: ParallelCorpus, side: int, treebank: Treebank | None = None) -> TrainingSide:
    return TrainingSide(factored(corpus, side), corpus.language(side), treebank, corpus.tokeniser)


def eval_set(corpus: ParallelCorpus, tokeniser: int) -> EvalSet:
    """A set for a system whose training text that version of the tokeniser cut. Raw text is cut likewise."""
    sides = [list(side.lines()) for side in corpus.text.sides]
    if corpus.text_form == TextForm.RAW and corpus.tokeniser != tokeniser:
        sides = [
            tokenize_lines(
                corpus.text.original_lines(side), corpus.language(side), corpus.lowercased, tokeniser
            )
            for side in range(len(sides))
        ]
    return EvalSet(sides[0], sides[1:], *corpus.text.factors(0) or ())


def source_text(test_set: ParallelCorpus, system: "System") -> Factored:
    if test_set.lowercased and not system.source.lowercase and not system.target.lowercase:
        note(f"“{test_set}” is in lower case and the system is not, so it may not know some names.")
    return system.source.text_of(eval_set(test_set, system.source.tokeniser))


def first_unseen(sets: Iterable[ParallelCorpus], project: Project) -> ParallelCorpus | None:
    """A set that is a fair test of all the project's systems, preferably one that is named as a test."""
    lineage = Lineage(project.pk)
    systems = [result for result in lineage.results.values() if isinstance(result, ProjectSystem)]
    ordered = sorted(sets, key=lambda own: "test" not in own.name.lower())
    return next((own for own in ordered if not any(lineage.seen(system, own) for system in systems)), None)
