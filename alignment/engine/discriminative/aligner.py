"""Both passes over one text, prepared once and run under any number of weights."""

import math
from collections.abc import Mapping

import numpy as np

from alignment.engine.contract import Aligned, AlignTask
from alignment.engine.discriminative.candidates import Repeats
from alignment.engine.discriminative.model import Hints, LinkCosts, Penalties
from alignment.engine.discriminative.search import search
from alignment.engine.discriminative.tables import (
    Occurrences,
    cost_of,
    count_meetings,
    fertility_steps,
    relative_link_costs,
    unlinked_steps,
)
from alignment.engine.discriminative.weights import EXTENDED, PAPER, DiscriminativeSettings, Weights
from alignment.engine.generative.cells import CellIndex
from alignment.engine.generative.ibm1 import FORWARD, REVERSE, ibm1_lexicon
from alignment.engine.gold import join_gold, scored
from alignment.engine.joint.model import joint_posteriors
from alignment.engine.link_keys import keys_of, links_of, run_starts
from alignment.engine.links import Links
from workbench.core import store
from workbench.core.compute.arrays import Array
from workbench.core.corpus import Bitext
from workbench.core.progress import stage

VERSION = 2
HINT_CEILING = 2.0  # each association model gives a hinted link a probability of at least 1 in 100
HINT_SCALE = 4.0  # brings the hints' weights near 1, since SPSA moves all weights alike
POSSIBLE_STRENGTH = 0.5


def run(task: AlignTask) -> Aligned:
    """The aligner as the table of aligners calls it."""
    has_extra = task.extra is not None
    untuned = DiscriminativeSettings(EXTENDED if has_extra else PAPER, task.settings.threshold)
    weights = task.weights or Weights.untuned(untuned, has_extra)
    joined = join_gold(task.text, task.gold)
    return scored(align_discriminative(joined.text, weights, task.extra), len(task.text), joined, task.gold)


def align_discriminative(text: Bitext, weights: Weights, extra: Links | None = None) -> Links:
    """Align a text once."""
    weights.require_extra(extra is not None)
    with stage("Preparing the aligner", 0.5):
        aligner = Aligner(text, weights.settings.features, extra)
    with stage("Aligning", 0.5):
        return aligner.align(weights)


class Aligner:
    """What no weight changes: the cells, IBM1, how often words meet, and the hints. Letter case is ignored.

    A repeated pair counts once, and its copies get its links. A copy is no new evidence: it would let each
    chance link between rare words outlast the discount.

    `extra` holds another aligner's links, in range, for the text's first rows or all of them.
    """

    def __init__(self, text: Bitext, features: str = PAPER, extra: Links | None = None) -> None:
        self._first_copies = text.rows_in(text)
        text = text.keep(self._first_copies == np.arange(len(text)))
        proposals = {} if extra is None else {"il": extra}
        if features == EXTENDED:
            with stage("Training the joint aligner", 0.5):
                proposals["jp"] = joint_posteriors(text)
        self._proposed, self._strengths = _merge(proposals, text.alignable)
        text = Bitext(text.source.map_words(str.lower), text.target.map_words(str.lower))
        with stage("Numbering word pairs", 0.1):
            self.index = CellIndex(text)
        self.text = self.index.text
        with stage("Training IBM model 1", 0.3 if features == EXTENDED else 0.8):
            self.lexicon = ibm1_lexicon(text, index=self.index)
        self._costs = [cost_of(self.lexicon.probabilities[:, column]) for column in (FORWARD, REVERSE)]
        self._occurrences = [Occurrences.of(self.text.source), Occurrences.of(self.text.target)]
        self.repeats = Repeats(*(side.earlier for side in self._occurrences))
        with stage("Counting word pairs", 0.1):
            key = {"text": text.digest, "version": VERSION}
            self._meetings = store.shared(
                "meetings", key, lambda: {"counts": count_meetings(self.index, self.repeats)}
            )["counts"]

    def align(self, weights: Weights, rows: Array | None = None) -> Links:
        """The links of every pair, or just of `rows`. The first pass always takes every pair."""
        with stage("", 0.5 if rows is None else 0.95):
            first = self.search(self.first_model(weights), weights.settings)
        with stage("", 1):
            wanted = self._first_copies if rows is None else self._first_copies[rows]
            return self.search(self.second_model(weights, first), weights.settings, wanted)

    def search(self, model: LinkCosts, settings: DiscriminativeSettings, rows: Array | None = None) -> Links:
        """One pass over `rows`, or over all. The copies of a repeated pair are empty here."""
        wanted = self.text.alignable
        if rows is not None:
            wanted = wanted & np.isin(np.arange(len(self.text)), rows)
        links = search(self.index, self.repeats, model, wanted, settings.link_beam, settings.link_margin)
        return links if rows is None else links.select(rows)

    def first_model(self, weights: Weights) -> LinkCosts:
        """Equation 1 of Lambert et al. (2009). `weights.FEATURES` says what the short names mean."""
        weight = weights.of_pass(1)
        return LinkCosts(
            association=self._costs[FORWARD] + weight["a2"] * self._costs[REVERSE],
            ceiling=HINT_CEILING * (1 + weight["a2"]),
            link_bonus=self._link_bonus(weight),
            source_steps=weight["um"] * unlinked_steps(self.lexicon.source_null),
            target_steps=weight["um"] * unlinked_steps(self.lexicon.target_null),
            penalties=Penalties(crossing=weight["cn"], crossing_length=weight["cl"], hole=weight["hp"]),
            hints=self._hints(weight),
        )

    def second_model(self, weights: Weights, first: Links) -> LinkCosts:
        """Equation 2. Costs are read as log10 odds, so the threshold shifts the link bonus."""
        weight, settings = weights.of_pass(2), weights.settings
        costs = relative_link_costs(self.index, self._occurrences, self._meetings, first, settings.discount)
        return LinkCosts(
            association=costs,
            ceiling=HINT_CEILING,
            link_bonus=self._link_bonus(weight) - math.log10(settings.threshold / (1 - settings.threshold)),
            source_steps=weight["fs"] * fertility_steps(self.text.source, first.rows, first.source),
            target_steps=weight["ft"] * fertility_steps(self.text.target, first.rows, first.target),
            penalties=Penalties(crossing=weight["cn"], crossing_length=weight["cl"], hole=weight["hp"]),
            hints=self._hints(weight),
        )

    def _link_bonus(self, weight: Mapping[str, float]) -> float:
        """A hint's feature is its strength less a half, so its weight hardly moves the number of links."""
        return weight["lb"] - sum(HINT_SCALE * weight[name] / 2 for name in self._strengths)

    def _hints(self, weight: Mapping[str, float]) -> Hints:
        links = self._proposed
        bonus = np.zeros(len(links.source), np.float32)
        for name, strengths in self._strengths.items():
            bonus += HINT_SCALE * weight[name] * strengths
        return Hints(links.offsets, links.source, links.target, bonus)


def _merge(proposals: Mapping[str, Links], alignable: Array) -> tuple[Links, dict[str, Array]]:
    """All proposed links in alignable pairs, and how strongly each set proposes them, from 0 to 1."""
    proposals = {name: links.where(alignable[links.rows]) for name, links in proposals.items()}
    keys = np.sort(np.concatenate([np.empty(0, np.int64), *map(keys_of, proposals.values())]))
    keys = keys[run_starts(keys)]
    strengths = {name: np.zeros(len(keys), np.float32) for name in proposals}
    for name, links in proposals.items():
        stated = np.where(links.sure, 1, POSSIBLE_STRENGTH) if links.confidence is None else links.confidence
        strengths[name][np.searchsorted(keys, keys_of(links))] = stated
    return links_of(keys, len(alignable)), strengths
