"""The results of a campaign of word links, and the gold sets made of them."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from django.db import transaction
from django.http import QueryDict

from alignment.engine.links import Gold, Link, Links
from alignment.gold.models import GoldSet
from alignment.sets.models import informed_by
from annotation.campaigns.models import Item, Purpose
from annotation.engine.merging import LinkAgreement, disputed, link_agreement, merge
from annotation.results.work import AIDED, Sentences, Work, kept, key_of
from workbench.core.corpus import Bitext, Corpus
from workbench.core.errors import InputError

Answer = list[list[Any]]


@dataclass
class Pair:
    """A sentence pair that somebody has finished."""

    item: int
    line: int
    split: str
    wanted: int
    answers: dict[str, Answer] = field(default_factory=dict)  # by annotator
    unaided: dict[str, Answer] = field(default_factory=dict)  # those made without suggestions
    adjudicated: Answer | None = None

    @property
    def complete(self) -> bool:
        return self.adjudicated is not None or len(self.answers) >= self.wanted

    @property
    def unsettled(self) -> bool:
        """Whether a merge rule must decide some cell."""
        return self.adjudicated is None and len(self.answers) > 1 and bool(disputed([*self.answers.values()]))

    def merged(self, rule: str) -> list[Link]:
        return merge([*self.answers.values()] if self.adjudicated is None else [self.adjudicated], rule)


@kept
def finished_pairs(work: Work) -> list[Pair]:
    """In the order of the corpus."""
    tasks = work.finished(Purpose.ADJUDICATION).order_by("item__line", "pk")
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
    pairs: dict[int, Pair] = {}
    for person, purpose, answer, aided, item, line, split, wanted in tasks.values_list(*columns).iterator():
        pair = pairs.setdefault(item, Pair(item, line + 1, split or Item.Split.DEV.value, wanted))
        if purpose == Purpose.ADJUDICATION:
            pair.adjudicated = answer["links"]
            continue
        pair.answers[work.people[person]] = answer["links"]
        if not aided:
            pair.unaided[work.people[person]] = answer["links"]
    return list(pairs.values())


def summary(work: Work) -> dict[str, Any]:
    pairs = finished_pairs(work)
    links = [link for pair in pairs for answer in pair.answers.values() for link in answer]
    return {
        "pairs": len(pairs),
        "parts": {split: sum(pair.split == split for pair in pairs) for split in Item.Split.values},
        "incomplete": sum(not pair.complete for pair in pairs),
        "disputed": sum(pair.unsettled for pair in pairs),
        "adjudicated": sum(pair.adjudicated is not None for pair in pairs),
        "links": len(links),
        "sure": sum(bool(link[2]) for link in links),
        "suggested": sum(link[3] == "suggested" for link in links),
        "agreement": _agreement(pairs),
    }


def gold_sets(work: Work) -> list[Any]:
    campaign = work.campaign
    frozen = GoldSet.objects.filter(project=campaign.project_id, record__campaign_key=campaign.key.hex)
    return list(frozen.values("id", "name", "pairs", "record", "created"))


def _agreement(pairs: Iterable[Pair]) -> list[LinkAgreement]:
    """Two people who accept the same suggestions agree with the aligner, so such answers stay out."""
    return link_agreement(pair.unaided for pair in pairs if len(pair.unaided) > 1)


def table(work: Work) -> Iterator[Sequence[object]]:
    yield ("first annotator", "second annotator", "sentence pairs", "Dice of Sure links", "Dice of all links")
    yield from _agreement(finished_pairs(work))


def sentences(work: Work, query: QueryDict) -> Sentences:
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
    return Sentences(
        f"Where {' and '.join(names)} differ" if names else "Disputed pairs",
        keys,
        lambda page: [_row(item, pairs[item.pk]) for item in work.items.filter(pk__in=page).order_by("line")],
    )


def _row(item: Item, answers: dict[str, Answer]) -> dict[str, Any]:
    marks = [
        {(link[0], link[1]): "Sure" if link[2] else "Possible" for link in links}
        for links in answers.values()
    ]
    cells = disputed([*answers.values()])
    return {
        "line": item.line + 1,
        "source": item.source,
        "target": item.target,
        "marked": {
            "source": sorted({cell[0] for cell in cells}),
            "target": sorted({cell[1] for cell in cells}),
        },
        "annotators": list(answers),
        "disputes": [
            {
                "cell": (i, j),
                "words": (item.source[i], item.target[j]),
                "marks": [one.get((i, j)) for one in marks],
            }
            for i, j in cells
        ],
    }


def texts(work: Work) -> dict[int, tuple[list[str], list[str]]]:
    return {pk: (source, target) for pk, source, target in work.items.values_list("pk", "source", "target")}


def as_gold(tokens: Sequence[tuple[list[str], list[str]]], links: Iterable[Iterable[Sequence[int]]]) -> Gold:
    source, target = (Corpus.from_sentences(pair[side] for pair in tokens) for side in range(2))
    return Gold(Bitext(source, target), Links.from_rows(links))


def freeze(work: Work, name: str, rule: str, split: bool, complete_only: bool) -> list[GoldSet]:
    """Store the finished pairs as gold: one set, or one for each part of the split that has pairs."""
    pairs = [pair for pair in finished_pairs(work) if pair.complete or not complete_only]
    if not pairs:
        raise InputError("No pair is finished yet, so there is nothing to freeze.")
    parts = (
        {part: [p for p in pairs if p.split == part] for part in Item.Split.values} if split else {"": pairs}
    )
    tokens, campaign = texts(work), work.campaign
    origin = {"campaign": campaign.name, "campaign_key": campaign.key.hex, "merge_rule": rule}
    origin |= informed_by(campaign)
    made = [
        (
            GoldSet(project=campaign.project).free_name(f"{name[:85]} {part}".strip()),
            as_gold([tokens[pair.item] for pair in chosen], (pair.merged(rule) for pair in chosen)),
            {**origin, "part": part or "whole", **_provenance(chosen)},
        )
        for part, chosen in parts.items()
        if chosen
    ]
    with transaction.atomic():
        return [GoldSet.freeze(campaign.project, *arguments) for arguments in made]


def _provenance(pairs: Sequence[Pair]) -> dict[str, Any]:
    return {
        "annotators": sorted({name for pair in pairs for name in pair.answers}),
        "adjudicated_pairs": sum(pair.adjudicated is not None for pair in pairs),
        "pairs_merged_by_rule": sum(pair.unsettled for pair in pairs),
        "pairs_with_suggestions": sum(len(pair.unaided) < len(pair.answers) for pair in pairs),
    }
