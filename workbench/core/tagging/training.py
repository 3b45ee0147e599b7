"""Two ways to learn a tagger: counting, for a large text with any tag set, and a CRF, for a treebank."""

from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from workbench.core.compute.arrays import Array, row_numbers
from workbench.core.corpus import Corpus
from workbench.core.tagging.features import DISTANCES, backoff_features, window_features
from workbench.core.tagging.lemmas import count_pairs
from workbench.core.tagging.tagger import Tagger, TagWeights

SEEN_BONUS = 200.0  # puts the tags seen with a feature beyond the reach of the others
WHOLE_WORD_FEATURES = 2  # the first backoff features are the word and its lower case
CRF_PARAMETERS = {"c1": 0.02, "c2": 0.1, "max_iterations": 60, "feature.possible_transitions": True}


def count_tagger(words: Corpus, tags: Corpus) -> Tagger:
    """A bigram HMM. A known word gets a tag that it had, and another word one that its ending had."""
    numbers: dict[str, int] = {}  # of each feature, by its name
    counts: Counter[tuple[int, int]] = Counter()  # by feature and tag
    for word, tag, frequency in count_pairs(words.tokens, tags.tokens):
        for rank, name in enumerate(backoff_features(words.words[word])):
            feature = numbers.setdefault(name, len(numbers))
            # Endings count once for each word, since unseen words are like rare ones.
            counts[feature, tag] += frequency if rank < WHOLE_WORD_FEATURES else 1
    features, labels = np.array(list(counts), np.int64).reshape(-1, 2).T
    values = SEEN_BONUS + np.log(list(counts.values()))
    weights = TagWeights.from_entries(features, labels, values, _transitions(tags))
    return Tagger(tags.words, list(numbers), weights, backs_off=True)


def _transitions(tags: Corpus) -> Array:
    """[tag, next tag]: the log of p(next | tag) / p(next).

    The features score p(tag | word), and dividing by the tag's prior makes that the HMM's p(word | tag).
    """
    size, rows = len(tags.words), row_numbers(tags.offsets)
    same_sentence = rows[:-1] == rows[1:]
    cells = (tags.tokens[:-1] * np.int64(size) + tags.tokens[1:])[same_sentence]
    prior = (tags.counts + 1) / (tags.counts + 1).sum()
    following = np.bincount(cells, minlength=size**2).reshape(size, size) + prior  # so that none is zero
    return np.log(following / following.sum(axis=1, keepdims=True) / prior)


def crf_tagger(words: Corpus, tags: Corpus) -> Tagger:
    """A conditional random field, trained by CRFsuite.

    Features and tags are given to it as numbers, since its weights come back through a text dump that
    some words would break.
    """
    import pycrfsuite

    features = Corpus.from_sentences([name for _, name in window_features(word)] for word in words.words)
    # [word id][slot]: the number of each feature that the word gives, as text
    table = features.tokens.reshape(-1, len(DISTANCES)).astype(str).tolist()
    trainer = pycrfsuite.Trainer("lbfgs", CRF_PARAMETERS, verbose=False)
    for row in range(len(words)):
        trainer.append(
            _sentence_features([table[word] for word in words.ids(row)]), tags.ids(row).astype(str)
        )
    with TemporaryDirectory() as folder:
        path = str(Path(folder) / "model")
        trainer.train(path)
        with pycrfsuite.Tagger().open(path) as model:
            learned = model.info()

    transitions = np.zeros((len(tags.words), len(tags.words)))
    for (tag, following), weight in learned.transitions.items():
        transitions[int(tag), int(following)] = weight
    used, labels = np.array(list(learned.state_features), np.int64).reshape(-1, 2).T
    # Training gave most features no weight. The others are numbered anew.
    kept, numbers = np.unique(used, return_inverse=True)
    weights = TagWeights.from_entries(
        numbers, labels, np.array([*learned.state_features.values()]), transitions
    )
    return Tagger(tags.words, [features.words[number] for number in kept], weights, backs_off=False)


def _sentence_features(given: list[list[str]]) -> list[list[str]]:
    """The features that each token receives, from those that each word gives."""
    slots = list(enumerate(DISTANCES))
    return [
        [
            given[position - distance][slot]
            for slot, distance in slots
            if 0 <= position - distance < len(given)
        ]
        for position in range(len(given))
    ]
