"""What IBM model 1 adds to tuples: two lexicon scores, and translations for embedded words."""

import math

import numpy as np

from alignment.engine.generative.ibm1 import Lexicon, pair_probabilities
from translation.engine.tuples.extraction import LinkedPositions, Tuples
from translation.engine.tuples.grouping import best_of_each
from workbench.core.compute.arrays import Array
from workbench.core.compute.kernels import kernel
from workbench.core.compute.sorting import number_pairs
from workbench.core.compute.threads import map_chunks
from workbench.core.corpus import Corpus

CHUNK = 20_000  # tuples


def with_embedded_words(tuples: Tuples, text: LinkedPositions, lexicon: Lexicon) -> Tuples:
    """Add a one-word tuple for each linked word that is translated only inside longer tuples.

    Its translation is the best of the words linked to it, by link count times both IBM1 probabilities.
    """
    source, (target, tags, _) = text.source.words, text.target
    alone = (tuples.source.lengths == 1) & (tuples.target.lengths > 0)
    embedded = np.ones(len(source.words), bool)
    embedded[source.tokens[tuples.source.offsets[:-1][alone]]] = False
    links = np.flatnonzero(embedded[source.tokens[text.source_positions]])
    words, positions = source.tokens[text.source_positions[links]], text.target_positions[links]
    examples, _, counts = number_pairs(words, target.tokens[positions])
    words, positions = words[examples], positions[examples]
    scores = counts * lexicon.probabilities[lexicon.table.find(words, target.tokens[positions])].prod(axis=1)
    best = best_of_each(words, scores)
    return Tuples(
        _with_rows(tuples.source, words[best]),
        _with_rows(tuples.target, target.tokens[positions[best]]),
        tuples.tags and tags and _with_rows(tuples.tags, tags.tokens[positions[best]]),
        tuples.sentences,
    )


def _with_rows(text: Corpus, tokens: Array) -> Corpus:
    """The text with one more row for each token."""
    offsets = np.append(text.offsets, text.offsets[-1] + 1 + np.arange(len(tokens)))
    return Corpus(np.append(text.tokens, tokens), offsets, text.words)


def lexicon_scores(source: Corpus, target: Corpus, lexicon: Lexicon) -> Array:
    """For each tuple, IBM1's ln p(target | source) and ln p(source | target), NULL included."""
    scores = np.zeros((len(source), 2))

    def score(start: int, stop: int) -> None:
        sources = source.tokens, source.offsets[start : stop + 1]
        targets = target.tokens, target.offsets[start : stop + 1]
        _score_tuples(sources, targets, lexicon, np.empty(target.lengths.max()), scores[start:stop])

    map_chunks(score, len(source), CHUNK)
    return scores


@kernel(_nrt=False)
def _score_tuples(
    sources: tuple[Array, Array], targets: tuple[Array, Array], lexicon: Lexicon, sums: Array, scores: Array
) -> None:
    """`sums` is scratch space, as long as the longest target side."""
    for row in range(len(scores)):
        source = sources[0][sources[1][row] : sources[1][row + 1]]
        target = targets[0][targets[1][row] : targets[1][row + 1]]
        for j in range(len(target)):
            sums[j] = lexicon.target_null[target[j]]
        for word in source:
            total = np.float64(lexicon.source_null[word])
            for j in range(len(target)):
                forward, reverse = pair_probabilities(lexicon, word, target[j])
                sums[j] += forward
                total += reverse
            scores[row, 1] += math.log(total / (len(target) + 1))
        for j in range(len(target)):
            scores[row, 0] += math.log(sums[j] / (len(source) + 1))
