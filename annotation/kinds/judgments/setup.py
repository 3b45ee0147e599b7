"""The items of a campaign of pairwise judgments."""

import math
import random
from collections.abc import Sequence
from importlib.resources import files
from itertools import combinations

from annotation.campaigns.models import Campaign, Item
from annotation.campaigns.planting import rewritten, words_of
from annotation.kinds.outputs import OutputSetup, Texts


class JudgmentSetup(OutputSetup):
    settings = ("show_reference", "documents", "word_links")
    fewest_outputs = 2

    def guidelines(self, campaign: Campaign) -> str:
        return files(__package__).joinpath("guidelines.md").read_text("utf-8")

    def items_per_line(self, outputs: int) -> int:
        return math.comb(outputs, 2)

    def groups(self, texts: Texts, chance: random.Random) -> list[Sequence[int]]:
        pairs = list(combinations(texts.systems, 2))
        return list(chance.sample(pairs, len(pairs)))

    def group_size(self, texts: Texts) -> int:
        return 2

    def settle(self, item: Item) -> None:
        if item.outputs[0].raw.split() == item.outputs[1].raw.split():
            item.identical, item.wanted, item.vacancies = True, 0, 0

    def plant(self, item: Item, texts: Texts, practice: bool, chance: random.Random) -> None:
        """The second output becomes the first, with a third of its inner words lost and the rest mixed."""
        intact = item.outputs[0]
        opening, *inner, closing = words_of(intact)
        item.outputs[1] = rewritten(intact, [opening, *chance.sample(inner, 2 * len(inner) // 3), closing])
        item.expected = {"verdict": "first"}
