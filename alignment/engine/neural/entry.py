"""The neural aligner's settings, and its entry in the table of aligners."""

from dataclasses import dataclass

from alignment.engine.contract import Method, threshold_option
from alignment.engine.joint.entry import JOINT, JointSettings
from alignment.engine.neural.catalogue import DEFAULT_ENCODER, LABSE, MINILM, readable_size
from workbench.core.options import option

KIND = "neural aligner"
REQUEST = "neural-request-"  # starts the name of a folder in which a job asks idle workers for help
THRESHOLD = 0.45  # F is greatest when every link is kept whose probability passes half of that F


@dataclass(frozen=True)
class NeuralSettings(JointSettings):
    """The encoder, and how evidence becomes links, which is as for the joint aligner."""

    threshold: float = threshold_option(THRESHOLD)
    encoder: str = option(
        DEFAULT_ENCODER,
        f"labse (a download of {readable_size(LABSE.size)} on first use), the faster minilm "
        f"({readable_size(MINILM.size)}), another model's name on the Hugging Face hub, or its folder",
        advanced=False,
    )


NEURAL = Method(
    name="neural",
    summary="A pretrained encoder; the most accurate",
    run="alignment.engine.neural.running:run",
    settings=NeuralSettings,
    learns_from_gold=True,
    gives_confidence=True,
    needs_corpus=False,
    model="alignment.engine.neural.model:NeuralModel",
    model_kind=KIND,
    tunable=JOINT.tunable,
    decoder="alignment.engine.neural.running:decoder",
    idle_work="alignment.engine.neural.helping:help_with_pieces",
)
