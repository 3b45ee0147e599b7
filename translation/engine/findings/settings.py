"""The choices of an analysis, and the kinds of finding. Importing this loads nothing heavy."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

from alignment.engine.neural.catalogue import DEFAULT_ENCODER
from alignment.engine.neural.entry import NeuralSettings
from workbench.core.options import Settings, option

NEURAL, JOINT = "neural", "joint"


@dataclass(frozen=True)
class AlignerChoice(Settings):
    method: str = option(
        NEURAL,
        "neural finds more errors; joint takes seconds, needs no download, and learns from the text itself",
        choices=(NEURAL, JOINT),
        advanced=False,
    )
    encoder: str = option(DEFAULT_ENCODER, NeuralSettings.options()["encoder"].help, advanced=False)


class FindingKind(NamedTuple):
    side: Literal["source", "output"]  # where its words stand
    label: str  # of one finding
    plural: str


KINDS = {
    "missing": FindingKind("source", "Likely omitted", "Likely omissions"),
    "added": FindingKind("output", "Likely added", "Likely additions"),
    "untranslated": FindingKind("output", "Likely untranslated", "Likely untranslated"),
    "number": FindingKind("output", "Likely changed number", "Likely changed numbers"),
}
