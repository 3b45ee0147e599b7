"""Training a phrase-based model from a linked text."""

from functools import partial

import numpy as np

from alignment.engine.links import Links
from translation.engine.lm.model import LanguageModel
from translation.engine.model import Factored
from translation.engine.phrases.factors import LONGEST, LemmaPath, combine, learn_generation
from translation.engine.phrases.model import PhraseModel
from translation.engine.phrases.table import build_table
from translation.engine.phrases.translation_step import TranslationStep
from translation.engine.settings import SystemSettings
from workbench.core.corpus import Corpus
from workbench.core.progress import stage


def train_phrase_model(
    source: Factored,
    target: Factored,
    links: Links,
    settings: SystemSettings,
    lm: LanguageModel,
    tag_lm: LanguageModel | None = None,
    only_for: Factored | None = None,
) -> PhraseModel:
    """The model of `settings.system`. A factored one needs `tag_lm`, and tags and lemmas on every text.

    Pairs that are not to be trained on must be empty, and have no links. With `only_for` the model serves
    that text alone, and translates it exactly as the whole model would.
    """
    words, tags, lemmas = only_for or (None, None, None)
    train = partial(_train_step, links, settings.max_phrase_length)
    if not settings.factored:
        return PhraseModel(settings, train(source.words, target.words, words), None, lm, None)
    assert source.tags is not None and source.lemmas is not None
    assert target.tags is not None and target.lemmas is not None
    with stage("Translating words", 0.6):
        surface = train(source.words, target.words, words, target.tags)
    train = partial(_train_step, links, min(LONGEST, settings.max_phrase_length))
    with stage("Translating lemmas", 0.2):
        lemma_step = train(source.lemmas, target.lemmas, lemmas)
    with stage("Translating tags", 0.2):
        tag_step = train(source.tags, target.tags, tags)
    path = LemmaPath(lemma_step, tag_step, *learn_generation(target.words, target.tags, target.lemmas))
    return PhraseModel(settings, surface, path, lm, tag_lm)


def _train_step(
    links: Links,
    longest: int,
    source: Corpus,
    target: Corpus,
    only_for: Corpus | None,
    tags: Corpus | None = None,
) -> TranslationStep:
    """With `tags`, the step translates to words and their tags together."""
    wanted = None if only_for is None else only_for.renumber(source.words)
    table = build_table(source, combine(target, tags), links, longest, wanted)
    return TranslationStep(table, source, target, np.empty(0, np.int32) if tags is None else tags.tokens)
