"""Linking a source to its translations, with either aligner."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import reduce
from operator import add
from typing import NamedTuple

import numpy as np

from alignment.engine.links import Links
from alignment.engine.neural.entry import THRESHOLD
from translation.engine.findings.settings import NEURAL, AlignerChoice
from translation.engine.findings.translations import LinkedTranslation, Support, Words
from workbench.core.compute.arrays import Array, offsets_of
from workbench.core.corpus import Bitext, Corpus
from workbench.core.progress import note, stage

LEAST_POSTERIOR = 0.02
FEWEST_WORDS_FOR_JOINT = 10_000  # of distinct source text
MOST_TRAINING_PAIRS = 100_000  # of a training corpus; more would cost minutes and change little


class _Cells(NamedTuple):
    """The pairs of words that may be links, with what the aligner knows of them."""

    links: Links  # with their confidence
    posteriors: Array  # for each link
    likeness: tuple[Array, Array] | None  # for each source token and each target token


Aligner = Callable[[Corpus], _Cells]


def link_translations(
    source: Corpus,
    translations: Sequence[tuple[str, Corpus]],
    language: str,
    settings: AlignerChoice,
    training: Bitext | None = None,
) -> Iterator[LinkedTranslation]:
    """Link the source to each named translation in turn, so that the first can be shown before the last.

    `language` is the translations', or "". `joint` learns from all of them and from any `training` text, so
    its links depend on their company. Those of `neural` do not.
    """
    is_neural = settings.method == NEURAL
    preparing = 0.02 if is_neural else 0.6
    with stage("Opening the encoder" if is_neural else "Training the joint aligner", preparing):
        if is_neural:
            aligner = _neural(source, settings.encoder)
        else:
            aligner = _joint(source, [text for _, text in translations], training)
    for name, text in translations:
        with stage(f"Linking {name}", (1 - preparing) / len(translations)):
            linked = _linked(Bitext(source, text), aligner(text), language)
        if left_out := int(linked.too_long.sum()):
            note(f"{name}: {left_out:,} of its lines are too long to link, and have no findings.")
        yield linked


def _neural(source: Corpus, encoder: str) -> Aligner:
    from alignment.engine.neural.linking import SourceLinker
    from alignment.engine.neural.model import NeuralModel

    linker = SourceLinker(NeuralModel.pretrained(encoder), source)

    def align(translation: Corpus) -> _Cells:
        pairs = linker.link(translation)
        sources, targets, confidence, forward, reverse, source_best, target_best = map(
            np.concatenate, zip(*pairs, strict=True)
        )
        links = Links(
            offsets=offsets_of([len(pair.source) for pair in pairs]),
            source=sources.astype(np.int32),
            target=targets.astype(np.int32),
            sure=np.ones(len(sources), bool),
            confidence=confidence.astype(np.float32),
        )
        return _Cells(links, (forward + reverse) / 2, (source_best, target_best))

    return align


def _joint(source: Corpus, translations: Sequence[Corpus], training: Bitext | None) -> Aligner:
    from alignment.engine.joint.model import JointModel

    texts = [Bitext(source, translation) for translation in translations]
    known_words = len(source.tokens)
    if training:
        count = min(len(training), MOST_TRAINING_PAIRS)
        texts.append(training.select(np.arange(count) * len(training) // count))
        known_words += len(texts[-1].source.tokens)
    if known_words < FEWEST_WORDS_FOR_JOINT:
        note(f"joint has only {known_words:,} source words to learn from, so its links are poor. Use neural.")
    text = reduce(add, texts)
    model = JointModel.train(text) if text.alignable.any() else None

    def align(translation: Corpus) -> _Cells:
        if model:
            links = model.align(Bitext(source, translation), LEAST_POSTERIOR)
        else:
            links = replace(Links.none(len(source)), confidence=np.zeros(0, np.float32))
        assert links.confidence is not None
        return _Cells(links, links.confidence, None)

    return align


def _linked(text: Bitext, cells: _Cells, language: str) -> LinkedTranslation:
    links, confidence = cells.links, cells.links.confidence
    assert confidence is not None

    def support(side: Corpus, positions: Array, likeness: Array | None) -> Support:
        tokens, size = side.offsets[links.rows] + positions, len(side.tokens)
        posterior = np.minimum(np.bincount(tokens, cells.posteriors, size), 1).astype(np.float32)
        best = np.zeros(size, np.float32)
        np.maximum.at(best, tokens, confidence)
        return Support(posterior, best, best if likeness is None else likeness.astype(np.float32))

    source_likeness, target_likeness = cells.likeness or (None, None)
    return LinkedTranslation.of(
        text,
        Words.of(text.target, language),
        links.where(confidence >= THRESHOLD),
        of_source=support(text.source, links.source, source_likeness),
        of_target=support(text.target, links.target, target_likeness),
    )
