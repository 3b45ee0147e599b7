"""The joint aligner's settings, and its entry in the table of aligners."""

from dataclasses import dataclass

from alignment.engine.contract import Method, Tunable, direction_option, threshold_option
from workbench.core.options import Settings, option

KIND = "joint aligner"


@dataclass(frozen=True)
class JointSettings(Settings):
    """How evidence becomes links. None of these changes the training."""

    threshold: float = threshold_option()
    balance: float = option(
        0.5, "The forward direction's share of a link's confidence; the reverse has the rest", low=0, high=1
    )
    attach_source: float = option(
        0.0,
        "A source word without a link gets its best one if that is within this share of the threshold",
        low=0,
        high=1,
    )
    attach_target: float = option(0.0, "The same for a target word without a link", low=0, high=1)
    cohesion: float = option(
        0.0,
        "Lowers the threshold by this share beside a likely link, and raises it far from any",
        low=0,
        high=1,
    )
    direction: str = direction_option()


JOINT = Method(
    name="joint",
    summary="Two HMMs trained to agree, on words and stems",
    run="alignment.engine.joint.running:run",
    settings=JointSettings,
    learns_from_gold=True,
    gives_confidence=True,
    model="alignment.engine.joint.model:JointModel",
    model_kind=KIND,
    tunable={
        "threshold": Tunable(0.15, 0.8, 0.1),
        "balance": Tunable(0.2, 0.8, 0.3),
        "attach_source": Tunable(0.0, 0.9, 0.3),
        "attach_target": Tunable(0.0, 0.9, 0.3),
        "cohesion": Tunable(0.0, 0.9, 0.3),
    },
    decoder="alignment.engine.joint.running:decoder",
)
