"""Where a campaign's finished links contradict each other, and one pair's links as they now stand."""

from collections.abc import Sequence
from typing import Any

from alignment.browser.drawing import draw
from annotation.campaigns.collected import Examples, Work, kept
from annotation.campaigns.models import Item, Purpose, Task
from annotation.engine.consistency import AnnotatedPair, Inconsistency, inconsistencies
from annotation.engine.retokenising import SIDES
from annotation.kinds.answers import Answer
from annotation.kinds.links.answers import answer_of, stored_answer, strengths
from annotation.kinds.links.report import pairs_and_items, pairs_of
from workbench.core.tokenising import is_right_to_left

LISTED_PAIRS = 12  # for two words, of those that link them and of those that do not; all, in a search


@kept
def _all_inconsistencies(work: Work) -> list[Inconsistency]:
    pairs, items = pairs_and_items(work)
    return inconsistencies(
        [
            AnnotatedPair(
                own.item, items[own.item].source.words, items[own.item].target.words, own.merged("majority")
            )
            for own in pairs
        ]
    )


def inconsistent_words(work: Work, word: str) -> Examples:
    found = _all_inconsistencies(work)

    most = None if word else LISTED_PAIRS

    def rows(places: Sequence[int]) -> list[dict[str, Any]]:
        page = [found[place] for place in places]
        keys = {key for own in page for key in (*own.linked[:most], *own.apart[:most])}
        lines = dict(work.campaign.items.filter(pk__in=keys).values_list("pk", "line"))

        def listed(items: Sequence[int]) -> dict[str, Any]:
            first = [{"item": key, "line": lines[key] + 1} for key in items[:most]]
            return {"count": len(items), "pairs": first}

        return [
            {
                "source": own.source,
                "target": own.target,
                "linked": listed(own.linked),
                "apart": listed(own.apart),
            }
            for own in page
        ]

    places = [place for place, own in enumerate(found) if word.casefold() in ("", own.source, own.target)]
    return Examples("Linked in some pairs, apart in others", places, rows)


def merged_answer(item: Item) -> Answer:
    """The adjudicator's links, or else the annotators' by majority, or else those that people start from."""
    finished = item.tasks.filter(state=Task.State.DONE, purpose__in=[Purpose.REGULAR, Purpose.ADJUDICATION])
    for pair in pairs_of(Work(item.campaign), finished):
        return answer_of(pair.merged("majority"), pair.merged_nulls("majority"), "manual")
    return item.expected or item.draft or stored_answer()


def figure(item: Item, answer: Answer, bold: str) -> str:
    links = [
        {"source": source, "target": target, "kind": "sure" if sure else "possible", "confidence": None}
        for (source, target), sure in strengths(answer).items()
    ]
    pair = {
        "line": item.line_number,
        "source": item.source.words,
        "target": item.target.words,
        "links": links,
    }
    directions = [
        "rtl"
        if is_right_to_left(getattr(item.campaign, f"{side}_language"), getattr(item, side).raw)
        else "ltr"
        for side in SIDES
    ]
    return draw(pair, "lines", directions, bold)
