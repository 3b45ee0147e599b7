"""English and Spanish whose right links are known."""

from itertools import product

from alignment.engine.links import Gold, Links
from workbench.core.corpus import Bitext

ANIMALS = [("dog", "perro"), ("cat", "gato"), ("horse", "caballo"), ("bird", "pájaro"), ("lion", "león")]
COLOURS = [("black", "negro"), ("white", "blanco"), ("red", "rojo"), ("green", "verde"), ("blue", "azul")]
VERBS = [("eats", "come"), ("sees", "ve"), ("wants", "quiere"), ("needs", "necesita")]
THINGS = [("bread", "pan"), ("water", "agua"), ("cheese", "queso"), ("milk", "leche"), ("rice", "arroz")]


def animal_gold(pairs, first=0, link_article=True):
    """ "The black dog eats bread ." Without `link_article`, articles go with the noun on the other side."""
    every = list(product(ANIMALS, COLOURS, VERBS, THINGS))
    chosen = [every[number * 37 % len(every)] for number in range(first, first + pairs)]
    source = [f"The {colour[0]} {animal[0]} {verb[0]} {thing[0]} ." for animal, colour, verb, thing in chosen]
    target = [f"El {animal[1]} {colour[1]} {verb[1]} {thing[1]} ." for animal, colour, verb, thing in chosen]
    articles = [(0, 0)] if link_article else [(0, 1), (2, 0)]
    links = [*articles, (1, 2), (2, 1), (3, 3), (4, 4), (5, 5)]
    return Gold(Bitext.from_lines(source, target), Links.from_rows([links] * pairs))
