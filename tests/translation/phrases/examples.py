"""Small linked texts, and models trained on them."""

import numpy as np

from alignment.engine.links import Links
from translation.engine.lm.model import LanguageModel
from translation.engine.model import Factored
from translation.engine.phrases.training import train_phrase_model
from translation.engine.settings import SystemSettings
from workbench.core.corpus import Corpus


def factored(lines):
    """A word's lemma is all but its last letter, which is its tag."""
    words = Corpus.from_lines(lines)
    return Factored(words, words.map_words(lambda word: word[-1]), words.map_words(lambda word: word[:-1]))


def random_text(seed, pairs=40):
    """Source lines, target lines and links, with few words so that phrase pairs repeat."""
    rng = np.random.default_rng(seed)
    source, target, links = [], [], []
    for _ in range(pairs):
        words, others = rng.integers(1, 7, 2)
        source.append(" ".join(rng.choice(["a1", "a2", "b1", "c2", "d1"], words)))
        target.append(" ".join(rng.choice(["x1", "x2", "y1", "z2"], others)))
        links.append(
            [(i, j) for i in range(words) for j in range(others) if rng.random() < 0.5 / (1 + abs(i - j))]
        )
    return source, target, links


def train(source, target, links, only_for=None, **choices):
    settings = SystemSettings(**choices)
    source, target = factored(source), factored(target)
    lm, tag_lm = LanguageModel.train(target.words, 3), LanguageModel.train(target.tags, 4)
    return train_phrase_model(source, target, Links.from_rows(links), settings, lm, tag_lm, only_for)


def decode(model, text, n_best=1, weights=None):
    weights = np.array(list(model.default_weights.values())) if weights is None else weights
    return model.decoder(text).decode(weights, n_best)
