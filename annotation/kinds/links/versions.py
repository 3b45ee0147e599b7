"""A frozen set as the next version of an earlier one."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from alignment.engine.gold_changes import changes_between
from alignment.engine.links import Gold, Link, Links
from alignment.gold.models import GoldSet, Predecessor
from annotation.campaigns.models import Campaign, Item, Purpose
from annotation.engine.pairs import FinishedPair, null_links
from annotation.kinds.answers import Answer
from annotation.kinds.links.revising import gold_answer
from workbench.core.corpus import Bitext, Corpus
from workbench.core.sentences import Sentence

Wording = tuple[tuple[str, ...], tuple[str, ...]]  # a pair's source and target tokens


class FrozenPair(NamedTuple):
    line: int  # from 0, in the campaign's corpus or in the gold set that it revises
    source: Sentence
    target: Sentence
    links: Sequence[Link]
    nulls: Sequence[Link]

    @classmethod
    def merged(cls, item: Item, pair: FinishedPair, rule: str) -> "FrozenPair":
        return cls(item.line, item.source, item.target, pair.merged(rule), pair.merged_nulls(rule))

    @classmethod
    def answered(cls, line: int, source: Sentence, target: Sentence, answer: Answer) -> "FrozenPair":
        links = [Link(*link[:3]) for link in answer["links"]]
        return cls(line, source, target, links, null_links(answer["null_source"], answer["null_target"]))


def gold_of(pairs: Sequence[FrozenPair]) -> Gold:
    sources, targets = [pair.source.words for pair in pairs], [pair.target.words for pair in pairs]
    links = Links.from_rows(pair.links for pair in pairs).with_nulls(pair.nulls for pair in pairs)
    return Gold(Bitext(Corpus.from_sentences(sources), Corpus.from_sentences(targets)), links)


def whole_revision(campaign: Campaign, revised: Sequence[FrozenPair]) -> list[FrozenPair]:
    """Every pair of the set that the campaign revises, unless it is excluded. The others keep their links."""
    assert campaign.revises
    sentences = zip(campaign.revises.sentences(0), campaign.revises.sentences(1), strict=True)
    pairs = {
        row: FrozenPair.answered(row, source, target, gold_answer(campaign.revises, row))
        for row, (source, target) in enumerate(sentences)
    }
    for item in campaign.items.filter(purpose=Purpose.REGULAR, text_version__gt=0):
        pairs[item.line] = FrozenPair.answered(item.line, item.source, item.target, item.draft)
    pairs |= {pair.line: pair for pair in revised}
    excluded = {item.line for item in excluded_pairs(campaign)}
    return [pair for line, pair in pairs.items() if line not in excluded]


def excluded_pairs(campaign: Campaign) -> list[Item]:
    return [item for item in campaign.items.filter(purpose=Purpose.EXCLUDED) if not item.expected]


def latest_version(campaign: Campaign, part: str) -> GoldSet | None:
    """The newest set that was frozen from this part of the campaign, or else the one that it revises."""
    frozen = GoldSet.of(campaign.project).filter(record__campaign_key=campaign.key.hex, record__part=part)
    return frozen.first() or campaign.revises


def predecessor(campaign: Campaign, earlier: GoldSet, pairs: Sequence[FrozenPair]) -> Predecessor:
    """How the pairs differ from an earlier set of the campaign, or from the one that it revises."""
    lines = _lines_of(campaign, earlier)
    row_of = {line: row for row, line in enumerate(lines)}
    changes = changes_between(earlier.gold, gold_of(pairs), [row_of.get(pair.line) for pair in pairs])
    reasons = {row_of.get(item.line): item.exclusion["reason"] for item in excluded_pairs(campaign)}
    for change in changes:
        if change["status"] == "removed" and (reason := reasons.get((change["previous_line"] or 0) - 1)):
            change["reason"] = reason
    return Predecessor(earlier, changes)


def _lines_of(campaign: Campaign, earlier: GoldSet) -> list[int | None]:
    """The campaign's line for each pair of the set, known by any wording that the line has had.

    Lines with one wording are matched in order.
    """
    text = earlier.gold.text
    if earlier == campaign.revises:
        return list(range(len(text)))
    lines_with: dict[Wording, set[int]] = {}
    for line, wording in _wordings(campaign):
        lines_with.setdefault(wording, set()).add(line)
    found: list[int | None] = []
    last = -1  # a frozen set is in the order of its lines
    for row in range(len(text)):
        later = (line for line in lines_with.get(_wording_at(text, row), ()) if line > last)
        found.append(match := min(later, default=None))
        last = last if match is None else match
    return found


def _wordings(campaign: Campaign) -> Iterator[tuple[int, Wording]]:
    if campaign.revises:
        text = campaign.revises.gold.text
        yield from ((row, _wording_at(text, row)) for row in range(len(text)))
    for item in campaign.items.filter(expected__isnull=True).prefetch_related("corrections"):
        for then in map(item.as_of, range(item.text_version + 1)):
            yield item.line, (tuple(then.source.words), tuple(then.target.words))


def _wording_at(text: Bitext, row: int) -> Wording:
    return tuple(text.source.sentence(row)), tuple(text.target.sentence(row))
