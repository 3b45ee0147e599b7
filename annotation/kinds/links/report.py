"""The results of a campaign of word links."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any

from django.db.models import Q, QuerySet
from django.http import QueryDict

from annotation.campaigns.collected import AIDED, Examples, Work, kept, key_of
from annotation.campaigns.models import Item, Purpose, Task
from annotation.campaigns.trail import Revision
from annotation.engine.merging import LinkAgreement, disputed, link_agreement
from annotation.engine.pairs import FinishedPair, LinkList, null_links
from annotation.kinds.links.carrying import carried_links
from workbench.core.corpus import Bitext, Corpus


@kept
def finished_pairs(work: Work) -> list[FinishedPair]:
    """In the order of the corpus."""
    return pairs_of(work, work.finished(Purpose.ADJUDICATION))


def pairs_of(work: Work, finished: QuerySet[Task]) -> list[FinishedPair]:
    """The pairs of some of the work's finished tasks."""
    tasks = finished.order_by("item__line", "pk")
    columns = (
        "participant",
        "purpose",
        "answer",
        AIDED,
        "item",
        "item__line",
        "item__split",
        "item__wanted",
    )
    pairs: dict[int, FinishedPair] = {}
    for person, purpose, answer, aided, item, line, split, wanted in tasks.values_list(*columns).iterator():
        pair = pairs.setdefault(item, FinishedPair(item, line + 1, split or Item.Split.DEV.value, wanted))
        if purpose == Purpose.ADJUDICATION:
            pair.adjudicated = answer["links"]
            continue
        pair.answers[work.people[person]] = answer["links"]
        pair.nulls[work.people[person]] = null_links(
            answer.get("null_source", ()), answer.get("null_target", ())
        )
        if not aided:
            pair.unaided[work.people[person]] = answer["links"]
    for item, answer in tasks.filter(final=True).values_list("item", "answer"):
        if item in pairs:  # it may have been finished since the first query
            pairs[item].final_nulls = null_links(answer["null_source"], answer["null_target"])
    for item, final in tasks.filter(look_again=True).values_list("item", "final"):
        if item in pairs and (final or pairs[item].final_nulls is None):  # final links overrule the others
            pairs[item].awaits_look = True
    for item in _once_adjudicated(work) & pairs.keys():
        pairs[item].once_adjudicated = True
    for item in _with_unsettled_flags(work) & pairs.keys():
        pairs[item].flagged = True
    return list(pairs.values())


def pairs_and_items(work: Work) -> tuple[list[FinishedPair], dict[int, Item]]:
    """The finished pairs, and by id the items whose tokens they count.

    A correction between the two readings would put links on other words, so then both are read again.
    """
    while True:
        pairs, items = finished_pairs(work), work.items.in_bulk()
        decisions = work.campaign.decisions
        work.campaign.refresh_from_db(fields=["decisions"])
        if work.campaign.decisions == decisions:
            return pairs, items
        work = Work(work.campaign, work.without)


def pairs_as_in_corpus(work: Work) -> list[FinishedPair]:
    """The finished pairs, with the links of corrected ones carried back to the tokens of the corpus."""
    pairs, items = pairs_and_items(work)
    return [_carried_back(pair, items[pair.item]) for pair in pairs]


def _carried_back(pair: FinishedPair, item: Item) -> FinishedPair:
    """Without the "no translation" marks, which an alignment set has no use for."""
    answers, adjudicated = pair.answers, pair.adjudicated
    for correction in reversed(item.corrections_since(0)):
        undoing = correction.edit.reversed(correction.before.words)
        answers = {name: carried_links(links, undoing) for name, links in answers.items()}
        adjudicated = adjudicated and carried_links(adjudicated, undoing)
    return replace(pair, answers=answers, adjudicated=adjudicated, unaided={}, nulls={}, final_nulls=None)


def _rulings(work: Work) -> QuerySet[Revision]:
    """Every finished state that an adjudication has had."""
    tasks = Task.objects.filter(participant__campaign=work.campaign, purpose=Purpose.ADJUDICATION)
    return Revision.objects.filter(task__in=tasks, state=Task.State.DONE, number__isnull=False, carried=False)


def _once_adjudicated(work: Work) -> set[int]:
    return set(_rulings(work).values_list("task__item", flat=True))


def _with_unsettled_flags(work: Work) -> set[int]:
    """The items with a flag or a proposal in the researcher's queue.

    An adjudicator sees the flags, so a standing adjudication settles those that were raised before it.
    """
    standing = _rulings(work).filter(task__state=Task.State.DONE, task__flagged=False)
    ruled_at = dict(standing.order_by("pk").values_list("task__item", "pk"))  # revisions' ids rise with time
    queued = Task.objects.filter(participant__campaign=work.campaign, queued=True)
    queued = queued.exclude(participant__in=work.without, purpose__in=[Purpose.REGULAR, Purpose.REPEAT])
    flagged = queued.filter(flagged=True)
    proposing = queued.filter(Q(answer__has_key="proposals") | Q(answer__has_key="unrelated"))
    raised_at: dict[int, int] = {}  # by task, the revision since which it has been flagged
    revisions = Revision.objects.filter(task__in=flagged, number__isnull=False).order_by("task", "number")
    for task, revision, is_flagged in revisions.values_list("task", "pk", "flagged"):
        if is_flagged:
            raised_at.setdefault(task, revision)
        else:
            raised_at.pop(task, None)
    tasks = flagged.values_list("pk", "item")
    unsettled = {item for task, item in tasks if raised_at.get(task, 0) >= ruled_at.get(item, 0)}
    return unsettled | set(proposing.values_list("item", flat=True))


def open_questions(pairs: Sequence[FinishedPair]) -> dict[str, int]:
    """How many pairs are not plainly settled, for each reason. A pair may have several."""
    return {
        "flagged": sum(pair.flagged for pair in pairs),
        "lapsed": sum(pair.lapsed for pair in pairs),
        "awaiting_look": sum(pair.awaits_look for pair in pairs),
        "disputed": sum(pair.unsettled for pair in pairs),
        "incomplete": sum(not pair.complete for pair in pairs),
    }


def summary(work: Work) -> dict[str, Any]:
    pairs = finished_pairs(work)
    links = [link for pair in pairs for answer in pair.answers.values() for link in answer]
    return {
        "pairs": len(pairs),
        "parts": {split: sum(pair.split == split for pair in pairs) for split in Item.Split.values},
        **open_questions(pairs),
        "adjudicated": sum(pair.adjudicated is not None for pair in pairs),
        "links": len(links),
        "sure": sum(bool(link[2]) for link in links),
        "suggested": sum(link[3] == "suggested" for link in links),
        "agreement": _agreement(pairs),
    }


def _agreement(pairs: Iterable[FinishedPair]) -> list[LinkAgreement]:
    """Two people who accept the same suggestions agree with the aligner, so such answers stay out."""
    return link_agreement(pair.unaided for pair in pairs if len(pair.unaided) > 1)


def table(work: Work) -> Iterator[Sequence[object]]:
    yield ("first annotator", "second annotator", "sentence pairs", "Dice of Sure links", "Dice of all links")
    yield from _agreement(finished_pairs(work))


def sentences(work: Work, query: QueryDict) -> Examples:
    """The pairs on which two annotators differ, or else all pairs with a dispute that nobody has settled."""
    names = [query.get(place, "") for place in ("first", "second") if place in query]
    for name in names:
        key_of(work.people, name, "annotator")
    pairs = {}
    for pair in finished_pairs(work):
        if names and pair.unaided.keys() >= set(names):
            pairs[pair.item] = {name: pair.unaided[name] for name in names}
        elif not names and pair.adjudicated is None:
            pairs[pair.item] = pair.answers
    keys = [item for item, answers in pairs.items() if disputed([*answers.values()])]
    return Examples(
        f"Where {' and '.join(names)} differ" if names else "Disputed pairs",
        keys,
        lambda page: [_row(item, pairs[item.pk]) for item in work.items.filter(pk__in=page).order_by("line")],
    )


def _row(item: Item, answers: dict[str, LinkList]) -> dict[str, Any]:
    marks = [
        {(link[0], link[1]): "Sure" if link[2] else "Possible" for link in links}
        for links in answers.values()
    ]
    cells = disputed([*answers.values()])
    return {
        "line": item.line + 1,
        "source": item.source.words,
        "target": item.target.words,
        "marked": {
            "source": sorted({cell[0] for cell in cells}),
            "target": sorted({cell[1] for cell in cells}),
        },
        "annotators": list(answers),
        "disputes": [
            {
                "cell": (i, j),
                "words": (item.source[i].text, item.target[j].text),
                "marks": [one.get((i, j)) for one in marks],
            }
            for i, j in cells
        ],
    }


def text_of(items: Sequence[Item]) -> Bitext:
    sources, targets = [item.source.words for item in items], [item.target.words for item in items]
    return Bitext(Corpus.from_sentences(sources), Corpus.from_sentences(targets))
