"""Checks of a scale, as at WMT: a copy with a damaged output must score lower than the original."""

import random
from collections.abc import Sequence

from annotation.campaigns.models import Campaign, Item, Purpose, Task
from annotation.campaigns.planting import Word, can_spoil, rewritten, words_of
from annotation.campaigns.schemes import scheme_of
from annotation.kinds.base import CopyChecks
from annotation.kinds.errors.answers import Mark
from workbench.core.sentences import Sentence

FEWEST_REPLACED = 3  # tokens. Of a longer output, a quarter is replaced
RUNS = 8  # of foreign words are drawn, and the one least like the replaced words is taken
POSSIBLE_LENDERS = 2000  # the first items only, so that a draw is as quick in a huge campaign
LENDERS = 20  # items from whose outputs the foreign words come


def copy_checks(campaign: Campaign) -> CopyChecks | None:
    scale = scheme_of(campaign).scale
    return DamagedCopies(campaign, scale.low) if scale else None


class DamagedCopies(CopyChecks):
    def __init__(self, campaign: Campaign, lowest_score: int) -> None:
        self.campaign, self.lowest_score = campaign, lowest_score

    def copies(self, originals: Sequence[Item], chance: random.Random) -> list[Item]:
        """One of the outputs is damaged, the same throughout. Lines that are too short stay as they are."""
        place, strangers = chance.randrange(len(originals[0].outputs)), self._strangers(originals, chance)
        copies = [original.copied() for original in originals]
        for copy in copies:
            intact = copy.outputs[place]
            if can_spoil(intact) and strangers:
                copy.outputs[place], span = damaged(intact, strangers, chance)
                if copy.outputs[place].words != intact.words:
                    copy.expected = {"damaged": place, "start": span.start, "end": span.stop}
                    _drop_stale_suggestions(copy, place, span)
        return copies if any(copy.expected for copy in copies) else []

    def passes(self, copy: Task, original: Task) -> bool | None:
        """Nothing can score lower than the end of the scale, so such an original proves nothing."""
        assert copy.item.expected
        place = copy.item.expected["damaged"]
        worse, intact = (task.answer["outputs"][place]["score"] for task in (copy, original))
        return None if intact == self.lowest_score else worse < intact

    def _strangers(self, originals: Sequence[Item], chance: random.Random) -> list[Word]:
        """Running text of other lines' outputs, without the words that open and close them."""
        regular = self.campaign.items.filter(purpose=Purpose.REGULAR)
        others = regular.exclude(line__in=[own.line for own in originals])
        ids = list(others.values_list("pk", flat=True)[:POSSIBLE_LENDERS])
        lenders = regular.filter(pk__in=chance.sample(ids, min(LENDERS, len(ids)))).only(
            "outputs", "campaign"
        )
        return [word for item in lenders for word in words_of(item.outputs[0])[1:-1]]


def damaged(sentence: Sentence, strangers: Sequence[Word], chance: random.Random) -> tuple[Sentence, range]:
    """The sentence with a run of its inner tokens replaced by as many of `strangers`, and that run.

    Its length, its first word and its last mark stay, so only somebody who reads it sees the damage.
    """
    words, length = words_of(sentence), max(FEWEST_REPLACED, len(sentence) // 4)
    start = chance.randrange(1, len(words) - length)
    openings = [at for at, (origin, index) in enumerate(strangers) if origin[index].text[0].isalnum()]
    runs = [
        [strangers[(first + step) % len(strangers)] for step in range(length)]
        for first in chance.choices(openings or [0], k=RUNS)
    ]
    lost = set(sentence.words[start : start + length])
    words[start : start + length] = min(runs, key=lambda run: sum(own[at].text in lost for own, at in run))
    return rewritten(sentence, words), range(start, start + length)


def _drop_stale_suggestions(copy: Item, place: int, span: range) -> None:
    """Those on the replaced tokens, and those that count characters, which have moved."""

    def fits(mark: Mark) -> bool:
        outside = mark.end <= span.start or mark.start >= span.stop
        return mark.side != "output" or (outside and mark.start_char is None and mark.end_char is None)

    if copy.suggestion:
        copy.suggestion[place] = [one for one in copy.suggestion[place] if fits(Mark.model_validate(one))]
