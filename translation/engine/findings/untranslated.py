"""Words that an output left in the source's language."""

import numpy as np

from translation.engine.findings.company import Company
from translation.engine.findings.translations import DIGITS, NO_SCRIPT, Words, hashes
from workbench.core.compute.arrays import Array

MOST_SHARED = 0.25  # if more of the other translations keep a word, it is meant to be kept
SEVERAL = 3
FEWEST_BYTES = 4  # shorter words are alike in two languages by chance
OWN_SCRIPT, FOREIGN_SCRIPT = 0.2, 0.05  # a script's share of the source's words, and of the translations'


class Leftovers:
    def __init__(self, company: Company) -> None:
        self._company, source = company, company.source
        texts = [own.words for own in company.translations]
        in_source = np.append(np.sort(_spelling_keys(source)), -1)
        # For each translation and token: whether the source's line has the same word.
        self._copied = [
            in_source[np.searchsorted(in_source[:-1], keys)] == keys for keys in map(_spelling_keys, texts)
        ]
        # The lemmas that most translations of some line use unprompted, and so belong to their language.
        tally, most = company.lemmas, max(1, len(texts) / 2)
        self._native = np.unique(
            np.concatenate(
                [
                    words.per_token(words.lemmas)[~copied & (tally.holders[cells] >= most)]
                    for words, copied, cells in zip(texts, self._copied, tally.cells, strict=True)
                ]
            )
        )
        scripts = np.setdiff1d(source.scripts, hashes([DIGITS, NO_SCRIPT])).tolist()
        self._foreign_scripts = [
            own
            for own in scripts
            if _share([source], own) >= OWN_SCRIPT and _share(texts, own) <= FOREIGN_SCRIPT
        ]

    def scores(self, number: int) -> Array:
        """For each token of a translation: 0, or if it seems untranslated, the share of others that lack it.

        The fewer the others, the more it takes. A word with a capital may be a name, so it needs a copied
        neighbour, and several others to vouch that it can be translated. With none, any word may be a loan.
        """
        words, shared = self._company.translations[number].words, self._company.shared(number)
        rare = (shared <= MOST_SHARED) & ~words.in_script(DIGITS, NO_SCRIPT)
        copied = self._copied[number] & rare
        telling = copied & words.per_token(
            (words.sizes >= FEWEST_BYTES) & ~np.isin(words.lemmas, self._native)
        )
        plain, places = telling.copy(), np.flatnonzero(telling)
        plain[places] = [word.isalpha() and word == word.lower() for word in words.spelt(places)]

        def beside(mask: Array) -> Array:
            return words.beside(mask, 1) | words.beside(mask, -1)

        others = self._company.others(number)[words.rows]
        likely = (
            (plain & (others > 0))
            | (plain & beside(plain))
            | (telling & beside(copied) & (others >= SEVERAL))
        )
        runs = np.cumsum(~words.beside(copied, -1))  # numbers each run of copied words
        likely = copied & np.isin(runs, runs[likely])
        likely |= rare & words.per_token(np.isin(words.scripts, self._foreign_scripts))
        return likely * (1 - shared)


def _spelling_keys(words: Words) -> Array:
    return words.keys(words.per_token(words.spellings))


def _share(texts: list[Words], script: int) -> float:
    found = sum(words.tokens.counts[words.scripts == script].sum() for words in texts)
    return float(found / max(1, sum(words.is_word.sum() for words in texts)))
