"""Lemmas from tagged examples, and from simplemma's dictionaries."""

from collections.abc import Mapping
from operator import itemgetter

import numpy as np

from workbench.core.compute.arrays import Array
from workbench.core.compute.sorting import number_pairs
from workbench.core.corpus import Corpus
from workbench.core.languages import base_language

DICTIONARY_NAMES = {"no": "nb", "bs": "hbs", "hr": "hbs", "sr": "hbs", "fil": "tl"}
NO_LEMMA = ""


def dictionary_for(language: str) -> str | None:
    """simplemma's name for the language, if it has a dictionary of it."""
    from simplemma.strategies.dictionaries.dictionary_factory import SUPPORTED_LANGUAGES

    code = base_language(language)
    name = DICTIONARY_NAMES.get(code, code)
    return name if name in SUPPORTED_LANGUAGES else None


def dictionary_lemma(word: str, language: str) -> str:
    """The word's lemma, as one token. It is the word itself where simplemma knows no better."""
    import simplemma

    name = dictionary_for(language)
    lemma = "_".join(simplemma.lemmatize(word, name).split()) if name and word else word
    return (lemma.lower() if word.islower() else lemma) or word


def learn_lemmas(words: Corpus, tags: Corpus, lemmas: Corpus) -> dict[str, str]:
    """The commonest lemma of each `word tag`. Tokens whose lemma is NO_LEMMA teach nothing."""
    pairs = _pair_up(words, tags)
    learned = {}
    for pair, lemma, _ in sorted(count_pairs(pairs.tokens, lemmas.tokens), key=itemgetter(2)):
        if lemmas.words[lemma] != NO_LEMMA:
            learned[pairs.words[pair]] = lemmas.words[lemma]  # the commonest comes last, and stays
    return learned


def count_pairs(firsts: Array, seconds: Array) -> list[tuple[int, int, int]]:
    """Each pair of ids that stand at the same place in two arrays, in order, with how often it does."""
    size = int(seconds.max(initial=0)) + 1
    keys, counts = np.unique(firsts * np.int64(size) + seconds, return_counts=True)
    first_ids, second_ids = np.divmod(keys, size)
    return list(zip(first_ids.tolist(), second_ids.tolist(), counts.tolist(), strict=True))


def lemmatise(words: Corpus, tags: Corpus, learned: Mapping[str, str], language: str) -> Corpus:
    """Each token's learned lemma, failing that its lower-case form's, and failing that the dictionary's."""

    def lemma(pair: str) -> str:
        word, tag = pair.split(" ")
        return learned.get(pair) or learned.get(f"{word.lower()} {tag}") or dictionary_lemma(word, language)

    return _pair_up(words, tags).map_words(lemma)


def _pair_up(words: Corpus, tags: Corpus) -> Corpus:
    """The text with `word tag` for each token."""
    examples, tokens, _ = number_pairs(words.tokens, tags.tokens)
    pairs = zip(words.tokens[examples].tolist(), tags.tokens[examples].tolist(), strict=True)
    names = [f"{words.words[word]} {tags.words[tag]}" for word, tag in pairs]
    return Corpus(tokens.astype(np.int32), words.offsets, names)
