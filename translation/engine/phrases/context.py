"""Scoring phrases with a language model: once alone, and then only their first words in each context."""

from typing import NamedTuple

import numpy as np
from numba import int32

from translation.engine.lm.automaton import NO_CONTEXT, Automaton, advance
from translation.engine.lm.model import LanguageModel
from workbench.core.compute.arrays import Array
from workbench.core.compute.kernels import kernel, step
from workbench.core.compute.threads import map_chunks
from workbench.core.corpus import Corpus

PHRASES_PER_CHUNK = 1 << 16

# A word of a phrase scored alone: the state after it, and the log probability of the words after it.
WORD = np.dtype([("id", np.int32), ("state", np.int32), ("rest", np.float32)], align=True)


class ScoredPhrases(NamedTuple):
    automaton: Automaton
    words: Array  # WORD, a row for each token of the phrases

    def unused(self) -> "ScoredPhrases":
        """A stand-in of the same type that scores 0, so that one kernel serves one model or two."""
        return self._replace(words=self.words[:0])


def score_alone(model: LanguageModel, phrases: Corpus) -> tuple[ScoredPhrases, Array]:
    """Also gives each phrase's log probability without a context. No phrase may be empty."""
    scored = ScoredPhrases(model.automaton, np.empty(len(phrases.tokens), WORD))
    scored.words["id"] = model.ids(phrases.words)[phrases.tokens]
    totals = np.empty(len(phrases), np.float32)
    map_chunks(
        lambda start, stop: _score_alone(scored, phrases.offsets[start : stop + 1], totals[start:stop]),
        len(phrases),
        PHRASES_PER_CHUNK,
    )
    return scored, totals


@kernel(_nrt=False)
def _score_alone(scored: ScoredPhrases, offsets: Array, totals: Array) -> None:
    for phrase in range(len(totals)):
        state, total = int32(NO_CONTEXT), 0.0
        for index in range(offsets[phrase], offsets[phrase + 1]):
            word = scored.words[index]
            log_p, state = advance(scored.automaton, state, word["id"])
            word["state"], word["rest"] = state, log_p
        for index in range(offsets[phrase + 1] - 1, offsets[phrase] - 1, -1):
            word = scored.words[index]
            word["rest"], total = total, total + word["rest"]
        totals[phrase] = total


@step(_nrt=False, forceinline=True)
def score_after(scored: ScoredPhrases, state: int, start: int, stop: int, last: bool) -> tuple[float, int]:
    """The log probability of the phrase `words[start:stop]` after `state`, and the next state.

    If the phrase is a sentence's `last`, the end of the sentence is scored too.
    """
    total = 0.0
    if len(scored.words) == 0:
        return total, state
    for index in range(start, stop):
        word = scored.words[index]
        log_p, state = advance(scored.automaton, state, word["id"])
        total += log_p
        if state == word["state"]:  # the context is forgotten
            total, state = total + word["rest"], scored.words[stop - 1]["state"]
            break
    if last:
        total += advance(scored.automaton, state, int32(scored.automaton.end))[0]
    return total, state
