"""A toy language pair in which adjectives change places with nouns, so that links are known."""

import random

from alignment.engine.links import Links

NOUNS = {"gato": "cat", "perro": "dog", "libro": "book", "coche": "car", "barco": "boat"}
ADJECTIVES = {"rojo": "red", "viejo": "old", "grande": "big"}
VERBS = {"ve": "sees", "quiere": "wants", "tiene": "has"}
WORDS = {**NOUNS, **ADJECTIVES, **VERBS, "El": "The", "un": "a", ".": "."}
ORDER = (0, 2, 1, 3, 4, 5, 6)


def pairs(count, seed=0):
    """Tokenised source lines, target lines and their links."""
    choose = random.Random(seed).choice
    slots = (["El"], NOUNS, ADJECTIVES, VERBS, ["un"], NOUNS, ["."])
    sentences = [[choose(list(slot)) for slot in slots] for _ in range(count)]
    source = [" ".join(words) for words in sentences]
    target = [" ".join(WORDS[words[position]] for position in ORDER) for words in sentences]
    return source, target, Links.from_rows([list(enumerate(ORDER))] * count)
