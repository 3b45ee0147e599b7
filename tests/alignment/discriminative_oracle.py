"""Equations 1 and 2 computed from their definitions, and text to try them on."""

import math
import random
from collections import Counter
from itertools import combinations, pairwise, product

from alignment.engine.discriminative.aligner import HINT_CEILING, HINT_SCALE
from alignment.engine.links import Gold, Links
from workbench.core.corpus import Bitext


def invented_pairs(count, shortest, longest, seed=1, vocabulary=40):
    """A language whose words are dropped, split, swapped and padded in translation, with the true links."""
    rng = random.Random(seed)
    sources, targets, rows = [], [], []
    for _ in range(count):
        words = rng.choices(
            range(vocabulary), [1 / (n + 3) for n in range(vocabulary)], k=rng.randint(shortest, longest)
        )
        made = [
            (f"t{word // 2 if word > 30 else word}", i) for i, word in enumerate(words) if rng.random() < 0.9
        ]
        for i, word in enumerate(words):
            if word % 7 == 3:
                made.insert(min(i + rng.randint(0, 2), len(made)), (f"u{word}", i))
        made.insert(rng.randint(0, len(made)), (f"pad{rng.randint(0, 3)}", None))
        for j in range(len(made) - 1):
            if rng.random() < 0.15:
                made[j : j + 2] = made[j + 1], made[j]
        sources.append(" ".join(f"s{word}" for word in words))
        targets.append(" ".join(word for word, _ in made))
        rows.append([(i, j) for j, (_, i) in enumerate(made) if i is not None])
    return Gold(Bitext.from_lines(sources, targets), Links.from_rows(rows))


def cost(probability):
    return -math.log10(max(probability, 1e-10))


def cells_of(links, row):
    return [link[:2] for link in links.row(row)]


class Pass:
    """Subclasses give `association(source, target)`, `word_cost(side, word, links)` and `ceiling`."""

    def __init__(self, text, weights, extra):
        self.text, self.weights, self.extra = text, weights, extra

    def words(self, row):
        return self.text.source.ids(row).tolist(), self.text.target.ids(row).tolist()

    def candidates(self, row):
        source, target = self.words(row)

        def among_best(value, rivals):
            return value < math.inf and sum(rival < value - 1e-6 for rival in rivals) < 3

        return [
            (i, j)
            for (i, s), (j, t) in product(enumerate(source), enumerate(target))
            if among_best(self.association(s, t), (self.association(s, other) for other in set(target)))
            or among_best(self.association(s, t), (self.association(other, t) for other in set(source)))
            or (i, j) in cells_of(self.extra, row)
        ]

    def total(self, row, links):
        sides, weights = self.words(row), self.weights
        total = (HINT_SCALE * weights["il"] / 2 - weights["lb"]) * len(links)
        for i, j in links:
            association = self.association(sides[0][i], sides[1][j])
            if (i, j) in cells_of(self.extra, row):
                association = min(association, self.ceiling) - HINT_SCALE * weights["il"]
            total += association
        drops = [one[1] - other[1] for one, other in pairwise(sorted(links)) if one[1] > other[1]]
        total += weights["cn"] * len(drops) + weights["cl"] * sum(drops)
        for side, words in enumerate(sides):
            for position, word in enumerate(words):
                partners = [link[1 - side] for link in links if link[side] == position]
                total += self.word_cost(side, word, len(partners))
                if partners:
                    total += weights["hp"] * (max(partners) - min(partners) + 1 - len(partners))
        return total

    def lowest_total(self, row):
        candidates = self.candidates(row)
        subsets = (subset for size in range(len(candidates) + 1) for subset in combinations(candidates, size))
        return min(self.total(row, subset) for subset in subsets)


class FirstPass(Pass):
    def __init__(self, text, weights, extra, lexicon):
        super().__init__(text, weights.of_pass(1), extra)
        self.ceiling = HINT_CEILING * (1 + self.weights["a2"])
        self.nulls = lexicon.source_null, lexicon.target_null
        pairs = zip(lexicon.table.sources().tolist(), lexicon.table.targets.tolist(), strict=True)
        self.probabilities = dict(zip(pairs, lexicon.probabilities.tolist(), strict=True))

    def association(self, source, target):
        forward, reverse = self.probabilities[source, target]
        return cost(forward) + self.weights["a2"] * cost(reverse)

    def word_cost(self, side, word, links):
        return 0 if links else self.weights["um"] * cost(self.nulls[side][word])


class SecondPass(Pass):
    ceiling = HINT_CEILING

    def __init__(self, text, weights, extra, first):
        super().__init__(text, weights.of_pass(2), extra)
        self.discount = weights.settings.discount
        self.met, self.linked, self.fertilities = Counter(), Counter(), ({}, {})
        for row in range(len(text)):
            sides, links = self.words(row), cells_of(first, row)
            made = Counter((sides[0][i], sides[1][j]) for i, j in links)
            for pair in product(*map(set, sides)):
                chances = min(sides[0].count(pair[0]), sides[1].count(pair[1]))
                self.met[pair] += chances
                self.linked[pair] += min(chances, made[pair])
            for side, words in enumerate(sides):
                for position, word in enumerate(words):
                    count = sum(link[side] == position for link in links)
                    self.fertilities[side].setdefault(word, Counter())[min(count, 4)] += 1

    def association(self, source, target):
        frequencies = self.text.source.counts[source], self.text.target.counts[target]
        discount = min(frequencies) - 0.1 if max(frequencies) <= self.discount else self.discount
        share = (self.linked[source, target] - discount) / self.met[source, target]
        return cost(share) if share > 1e-10 else math.inf

    def word_cost(self, side, word, links):
        seen = self.fertilities[side][word]
        mean = sum(count * abs(links - k) for k, count in seen.items()) / seen.total()
        return self.weights["ft" if side else "fs"] * mean
