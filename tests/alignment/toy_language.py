"""Parallel text whose right links are known."""

import random

from alignment.engine.links import Gold, Links
from workbench.core.corpus import Bitext

_letters = random.Random(0)
SOURCE_WORDS = ["".join(_letters.choices("bcdfgaei", k=6)) for _ in range(40)]
TARGET_WORDS = ["".join(_letters.choices("pqrstouy", k=6)) for _ in range(40)]


def toy_gold(pairs, seed=0, link_article=False):
    """Word for word, but the first two words change places, and the target has an article before its last."""
    rng = random.Random(seed)
    sources, targets, rows = [], [], []
    for _ in range(pairs):
        words = rng.sample(range(len(SOURCE_WORDS)), rng.randint(4, 9))
        first, second, *middle, last = (TARGET_WORDS[word] for word in words)
        sources.append(" ".join(SOURCE_WORDS[word] for word in words))
        targets.append(" ".join([second, first, *middle, "the", last]))
        end = len(words) - 1
        rows.append([(0, 1), (1, 0), *((n, n) for n in range(2, end)), (end, end + 1)])
        if link_article:
            rows[-1].append((end, end))
    return Gold(Bitext.from_lines(sources, targets), Links.from_rows(rows))
