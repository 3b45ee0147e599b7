"""The entries of the GIZA++ chain's models in the table of aligners."""

from dataclasses import dataclass
from functools import partial

from alignment.engine.contract import BOTH, Method, direction_option
from alignment.engine.giza.settings import GizaSettings
from alignment.engine.heuristics import DEFAULT_HEURISTIC, HEURISTICS
from workbench.core.errors import InputError
from workbench.core.options import option

SUMMARIES = {
    "ibm1": "IBM model 1, which ignores word order",
    "ibm2": "IBM model 2, with absolute positions",
    "hmm": "Vogel's HMM, as in GIZA++",
    "ibm4": "IBM model 4, the papers' baseline",
}
WITH_WORD_CLASSES = ("hmm", "ibm4")


@dataclass(frozen=True)
class ChainSettings(GizaSettings):
    """How the chain is trained, and what becomes of its two directions."""

    symmetrize: str = option(
        DEFAULT_HEURISTIC, "How the two directions are combined", choices=HEURISTICS, advanced=False
    )
    direction: str = direction_option()

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.direction != BOTH and self.symmetrize != DEFAULT_HEURISTIC:
            raise InputError("One direction cannot be symmetrised. Leave out direction or symmetrize.")


CHAIN = [
    Method(
        name=name,
        summary=summary,
        run="alignment.engine.giza.chain:run",
        settings=ChainSettings,
        ignored=() if name in WITH_WORD_CLASSES else ("classes",),
        check=partial(ChainSettings.stages, method=name),
    )
    for name, summary in SUMMARIES.items()
]
