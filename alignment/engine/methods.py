"""One way in to every aligner, for commands and jobs alike."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from alignment.engine.discriminative.aligner import align_discriminative
from alignment.engine.discriminative.weights import EXTENDED, PAPER, DiscriminativeSettings, Weights
from alignment.engine.giza.chain import align_directions
from alignment.engine.gold import join_gold
from alignment.engine.joint.model import JointModel
from alignment.engine.links import Gold, Links
from alignment.engine.scores import Scores, score_links
from alignment.engine.settings import DISCRIMINATIVE, JOINT, THRESHOLD, AlignSettings
from alignment.engine.symmetrize import symmetrize
from workbench.core.corpus import MAX_TRAINING_WORDS, Bitext
from workbench.core.progress import note, stage

SUSPECT_UNKNOWN_SHARE = 0.3


class Aligned(NamedTuple):
    links: Links  # a row for each pair of the text
    scores: Scores | None  # on the gold pairs; cross-validated for joint, which learns from them
    model: JointModel | None


def align(
    text: Bitext,
    settings: AlignSettings,
    gold: Gold | None = None,
    *,
    weights: Weights | None = None,
    extra: Links | None = None,
    model: JointModel | None = None,
) -> Aligned:
    """Align a text. Gold sentences join it for training, once.

    `weights` and `extra` are for the discriminative aligner. A joint `model` spares the training.
    """
    if left_out := int((~text.usable).sum()):
        reason = f"an empty side or more than {MAX_TRAINING_WORDS} words"
        note(f"{left_out:,} of {len(text):,} pairs are left without links, for {reason}.")
    if settings.method == JOINT:
        return _align_jointly(text, settings.threshold, gold, model)
    joined = join_gold(text, gold)
    if settings.method == DISCRIMINATIVE:
        features = PAPER if extra is None else EXTENDED
        weights = weights or Weights.untuned(DiscriminativeSettings(features=features), extra is not None)
        if settings.threshold != THRESHOLD:
            weights = with_threshold(weights, settings.threshold)
        links = align_discriminative(joined.text, weights, extra)
    else:
        links = symmetrize(*align_directions(joined.text, settings.method, settings), settings.symmetrize)
    scores = score_links(links.select(joined.rows), gold.links) if gold else None
    return Aligned(_first_rows(links, len(text)), scores, None)


def with_threshold(weights: Weights, threshold: float) -> Weights:
    """The weights with another threshold than the one they were tuned at."""
    return replace(weights, settings=replace(weights.settings, threshold=threshold))


def _align_jointly(text: Bitext, threshold: float, gold: Gold | None, model: JointModel | None) -> Aligned:
    with stage("Preparing", 0.6 if gold else 0.85):
        if model is None:
            model, prepared = JointModel.train_prepared(join_gold(text, gold).text)
        else:
            _note_unknown_words(model, text)
            prepared = model.prepare(text)
    scores = None
    if gold and len(gold.text):
        with stage("Cross-validating", 0.12):
            scores = model.cross_validate(gold, threshold)
        with stage("Learning from the gold links", 0.03):
            model = model.taught(gold)
    with stage("Aligning", 1):
        return Aligned(_first_rows(model.decode(prepared, threshold), len(text)), scores, model)


def _note_unknown_words(model: JointModel, text: Bitext) -> None:
    if (share := model.unknown_share(text)) > SUSPECT_UNKNOWN_SHARE:
        note(
            f"The saved aligner has never seen {share:.0%} of one side's words, so its links may be poor. "
            "Check that the languages, their order and the tokenisation are those it was trained on."
        )


def _first_rows(links: Links, count: int) -> Links:
    return links if len(links) == count else links.select(np.arange(count))
