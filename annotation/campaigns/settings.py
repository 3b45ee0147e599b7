"""What a researcher chooses for a campaign."""

from dataclasses import dataclass

from workbench.core.errors import InputError
from workbench.core.options import Settings, option

MAX_SENTENCES = 20_000
MAX_WORDS = 1000
COMFORTABLE_WORDS = 40  # on either side of a pair to link
MAX_SIDE_BY_SIDE = 4


@dataclass(frozen=True)
class CampaignSettings(Settings):
    size: int = option(100, "at most this many sentences", low=1, high=MAX_SENTENCES, advanced=False)
    selection: str = option(
        "first", "the first sentences, or a seeded sample", choices=("first", "sample"), advanced=False
    )
    people_per_item: int = option(1, "how many people see each shared item", low=1, high=20, advanced=False)
    overlap: int = option(
        100,
        "the percentage of items that are shared; one person sees the others",
        low=0,
        high=100,
        advanced=False,
    )
    suggestions: bool = option(
        False, "offer automatic suggestions, except on test items and shared items", advanced=False
    )
    likely_errors: bool = option(False, "suggest the likely errors of linked outputs as tags")
    word_links: bool = option(False, "pointing at a word lights its translation; the outputs must be linked")
    test_share: int = option(50, "the percentage of pairs set aside as the test part", low=0, high=100)
    show_reference: bool = option(True, "show the reference translation")
    side_by_side: int = option(
        2, "how many outputs a judge sees at once", low=1, high=MAX_SIDE_BY_SIDE, advanced=False
    )
    documents: bool = option(True, "give judges whole documents, if the test set has them")
    min_words: int = option(1, "leave out sentences with fewer source words", low=1, high=MAX_WORDS)
    max_words: int = option(MAX_WORDS, "leave out sentences with more source words", low=1, high=MAX_WORDS)
    short_first: bool = option(
        True, f"take pairs of over {COMFORTABLE_WORDS} words only when the shorter ones run out"
    )
    seed: int = option(1, "decides the sample, the shared items and the split", low=0, high=2**31 - 1)
    practice: int = option(0, "items with feedback, which everyone does first", low=0, high=20)
    checks: int = option(0, "hidden items with a known answer, per 100 items of a person", low=0, high=50)
    repeats: int = option(0, "items that a person is given again, per 100 items", low=0, high=50)
    quota: int = option(
        0,
        "how many items one person does, apart from checks and repeats; 0 for any number",
        low=0,
        high=100_000,
    )
    stop_after: int = option(
        0, "a person who has failed this many checks gets no more; 0 for never", low=0, high=1000
    )
    hold_minutes: int = option(
        30, "after this long without a change, an unfinished item returns to the pool", low=1, high=10_080
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.min_words > self.max_words:
            raise InputError("The fewest words must not be more than the most words.")
