"""Training the chain's models in turn, each from the lexicon and the alignment of the one before."""

from collections.abc import Sequence
from functools import cached_property, partial

import numpy as np

from alignment.engine.contract import BOTH, FORWARD_ONLY, Aligned, AlignTask
from alignment.engine.generative.cells import CellIndex
from alignment.engine.generative.ibm1 import FORWARD, REVERSE, LexicalCounts, reestimate, train_ibm1
from alignment.engine.giza.direction import LEAST_REACH, Classes, Counts, Direction, DirectionParameters
from alignment.engine.giza.hmm import Hmm
from alignment.engine.giza.ibm2 import Ibm2
from alignment.engine.giza.ibm4 import Ibm4
from alignment.engine.giza.settings import GizaSettings
from alignment.engine.gold import join_gold, scored
from alignment.engine.links import Links
from alignment.engine.symmetrize import symmetrize
from workbench.core import store
from workbench.core.compute.arrays import Array, offsets_of, row_numbers
from workbench.core.compute.threads import run_together
from workbench.core.corpus import Bitext
from workbench.core.progress import stage, tracked
from workbench.core.tagging.classes import word_classes

ITERATION_COSTS = {"ibm1": 1, "ibm2": 2, "hmm": 3, "ibm4": 9}  # for the progress bar
LINKING_SHARE = 0.1
VERSION = 2  # of the algorithm, in the key of shared links


def run(task: AlignTask) -> Aligned:
    """The chain as the table of aligners calls it."""
    joined, direction = join_gold(task.text, task.gold), task.settings.direction
    forward, reverse = align_directions(joined.text, task.method, task.settings)
    if direction == BOTH:
        links = symmetrize(forward, reverse, task.settings.symmetrize)
    else:
        links = forward if direction == FORWARD_ONLY else reverse
    return scored(links, len(task.text), joined, task.gold)


def align_directions(text: Bitext, method: str, settings: GizaSettings) -> tuple[Links, Links]:
    """Both directions' links, as source-target. In the first, each target word has at most one link."""
    stages = settings.stages(method)

    def train() -> dict[str, Array]:
        forward, reverse = _train_chain(text, {"ibm1": 0, **stages}, settings.classes)
        return store.prefixed("forward", forward.to_arrays()) | store.prefixed("reverse", reverse.to_arrays())

    key = {"text": text.digest, "stages": stages, "classes": settings.classes, "version": VERSION}
    arrays = store.shared("giza-links", key, train)
    return Links.from_arrays(store.part("forward", arrays)), Links.from_arrays(store.part("reverse", arrays))


def _train_chain(text: Bitext, stages: dict[str, int], classes: int) -> tuple[Links, Links]:
    costs = {name: ITERATION_COSTS[name] * (iterations + 1) for name, iterations in stages.items()}
    shares = {name: (1 - LINKING_SHARE) * cost / sum(costs.values()) for name, cost in costs.items()}
    with stage("Training IBM1", shares["ibm1"]):
        chain = Chain(text, stages.pop("ibm1"), classes)
    for name, iterations in stages.items():
        with stage(f"Training {name.upper()}", shares[name]):
            chain.train(name, iterations)
    with stage("Aligning", LINKING_SHARE):
        return chain.links()


class Chain:
    """The two directions share one cell index and one lexicon, but learn nothing from each other."""

    def __init__(self, text: Bitext, ibm1_iterations: int, class_count: int) -> None:
        self.index = CellIndex(text)
        self.class_count = class_count
        self.lexicon = train_ibm1(self.index, ibm1_iterations)
        _, probabilities, source_null, target_null = self.lexicon
        self.sides = self.index.text, self.index.text.swapped()  # each with its states as the source
        reach = max(LEAST_REACH, self.index.longest)
        alignments = [np.zeros(len(side.target.tokens), np.int64) for side in self.sides]
        self.directions = [
            Direction(column, probabilities, nulls, alignments[column], reach)
            for column, nulls in ((FORWARD, target_null), (REVERSE, source_null))
        ]
        self.models: Sequence[DirectionParameters] = [Ibm2(direction) for direction in self.directions]

    def train(self, name: str, iterations: int) -> None:
        """Go on to the model with this name."""
        if name == "hmm":
            self.models = list(map(Hmm, self.directions, self.classes))
        elif name == "ibm4":
            self._start_ibm4()
        for _ in tracked(range(iterations)):
            forward, reverse = self._update_models()
            pairs = np.stack((forward.pairs, reverse.pairs), axis=1)
            reestimate(self.lexicon, LexicalCounts(pairs, reverse.nulls, forward.nulls))

    @cached_property
    def classes(self) -> list[Classes]:
        """The word classes as each direction sees them."""
        count = self.class_count
        with stage("Finding word classes", 0.1):
            source, target = run_together(*(partial(word_classes, side.source, count) for side in self.sides))
        return [Classes(source, target, count), Classes(target, source, count)]

    def links(self) -> tuple[Links, Links]:
        self._align()
        forward, reverse = map(_as_links, self.sides, (direction.alignment for direction in self.directions))
        return forward.swapped(), reverse

    def _start_ibm4(self) -> None:
        """Count its first tables from the best alignments of the model before."""
        with stage("", 0.1):
            self._align()
        state_words = [side.source.words for side in self.sides]
        self.models = list(map(Ibm4, self.directions, self.classes, state_words))
        with stage("", 0.1):
            self._update_models()

    def _update_models(self) -> list[Counts]:
        counts = [self.index.count(model.count, model.new_counts) for model in tracked(self.models)]
        for model, own in zip(self.models, counts, strict=True):
            model.update(own)
        return counts

    def _align(self) -> None:
        for model in tracked(self.models):
            self.index.map(model.align)


def _as_links(side: Bitext, alignment: Array) -> Links:
    """Links from each word that is not NULL's to its state."""
    rows = row_numbers(side.target.offsets)
    linked = alignment < side.source.lengths[rows]
    words = (np.arange(len(rows)) - side.target.offsets[rows]).astype(np.int32)
    offsets = offsets_of(linked)[side.target.offsets]
    return Links(offsets, words[linked], alignment[linked].astype(np.int32), np.ones(offsets[-1], bool))
