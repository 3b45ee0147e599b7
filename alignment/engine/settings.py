"""What a user may choose about aligning a text."""

from dataclasses import dataclass

from alignment.engine.giza.settings import SCHEDULES, GizaSettings
from alignment.engine.heuristics import HEURISTICS
from workbench.core.options import option

JOINT, DISCRIMINATIVE = "joint", "discriminative"
METHODS = (JOINT, DISCRIMINATIVE, *SCHEDULES)
THRESHOLD = 0.5
# The only methods that use each setting. The command and the form refuse it for the others.
METHODS_USING = {
    "symmetrize": tuple(SCHEDULES),
    "schedule": tuple(SCHEDULES),
    "classes": ("hmm", "ibm4"),
    "threshold": (JOINT, DISCRIMINATIVE),
}


@dataclass(frozen=True)
class AlignSettings(GizaSettings):
    method: str = option(JOINT, "The aligner", choices=METHODS, advanced=False)
    symmetrize: str = option(
        "grow-diag-final-and",
        "How the two directions of ibm1, ibm2, hmm and ibm4 are combined",
        choices=HEURISTICS,
        advanced=False,
    )
    threshold: float = option(
        THRESHOLD,
        "A higher one gives fewer and surer links. If none is given, tuned weights keep their own",
        low=0.001,
        high=0.999,
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.method in SCHEDULES:
            self.stages(self.method)
