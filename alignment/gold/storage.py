"""The folders that hold linked pairs, and their sentences as people wrote them."""

import json
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

import numpy as np

from alignment.engine.links import Gold, Links
from workbench.core import store
from workbench.core.corpus import Bitext, Corpus, pack_words, unpack_words
from workbench.core.sentences import Sentence, Token

PAIRS_KIND, SENTENCES_KIND = "linked pairs", "raw sentences"


def save_pairs(folder: Path, pairs: Gold) -> None:
    text = pairs.text.source.to_arrays("source") | pairs.text.target.to_arrays("target")
    store.save(folder, PAIRS_KIND, {}, text | store.prefixed("links", pairs.links.to_arrays()))


@lru_cache(maxsize=64)
def open_pairs(folder: Path) -> Gold:
    arrays = store.load(folder, PAIRS_KIND)[1]
    text = Bitext(Corpus.from_arrays(arrays, "source"), Corpus.from_arrays(arrays, "target"))
    return Gold(text, Links.from_arrays(store.part("links", arrays)))


def save_sentences(folder: Path, sentences: Sequence[Sentence], tokens: Corpus) -> None:
    """Store what one side's sentences have beyond `tokens`, which must be theirs."""
    if [sentence.words for sentence in sentences] != list(map(tokens.sentence, range(len(tokens)))):
        raise ValueError("the sentences do not have the tokens that the links count")
    # JSON escapes any line break, which `pack_words` would take for the end of a row.
    rows = [json.dumps([sentence.raw, sentence.document, sentence.domain]) for sentence in sentences]
    ranges = np.array([(token.start, token.end) for sentence in sentences for token in sentence], np.int32)
    store.save(folder, SENTENCES_KIND, {}, {"rows": pack_words(rows), "ranges": ranges.reshape(-1, 2)})


def open_sentences(folder: Path, tokens: Corpus) -> list[Sentence]:
    """Undo `save_sentences`. Without the folder, the text came tokenised and is its own raw string."""
    if not folder.exists():
        return [Sentence.from_tokens(tokens.sentence(row)) for row in range(len(tokens))]
    arrays = store.load(folder, SENTENCES_KIND)[1]
    sentences = []
    for row, (raw, document, domain) in enumerate(map(json.loads, unpack_words(arrays["rows"]))):
        starts, ends = arrays["ranges"][tokens.offsets[row] : tokens.offsets[row + 1]].T.tolist()
        sentences.append(
            Sentence(raw, tuple(map(Token, tokens.sentence(row), starts, ends)), document, domain)
        )
    return sentences
