"""What differs between two versions of a gold set."""

from collections import Counter
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from typing import Literal, NotRequired, TypedDict

from alignment.engine.links import NULL, Gold

Cell = tuple[int, int]  # either word may be NULL


class LinkChange(TypedDict):
    source: str | None  # None for a mark that the other word has no translation
    target: str | None
    before: str | None  # "Sure", "Possible", or None for no link
    after: str | None


class PairChange(TypedDict):
    status: Literal["added", "removed", "changed"]
    line: int | None  # from 1
    previous_line: int | None
    source: list[str]
    target: list[str]
    previous_source: NotRequired[list[str]]  # if it differs
    previous_target: NotRequired[list[str]]
    links: list[LinkChange]
    reason: NotRequired[str]  # why it was removed, if somebody said


def changes_between(old: Gold, new: Gold, old_rows: Sequence[int | None]) -> list[PairChange]:
    """`old_rows` has, for each new pair, the row of the pair that it continues. Removed pairs come last."""
    changes = []
    for row, old_row in enumerate(old_rows):
        source, target = _words(new, row)
        change = PairChange(
            status="added", line=row + 1, previous_line=None, source=source, target=target, links=[]
        )
        if old_row is not None:
            change["status"], change["previous_line"] = "changed", old_row + 1
            change["links"] = list(_link_changes(old, old_row, new, row))
            old_source, old_target = _words(old, old_row)
            if old_source != source:
                change["previous_source"] = old_source
            if old_target != target:
                change["previous_target"] = old_target
            if not change["links"] and (old_source, old_target) == (source, target):
                continue
        changes.append(change)
    for row in sorted(set(range(len(old.text))).difference(old_rows)):
        source, target = _words(old, row)
        changes.append(
            PairChange(
                status="removed", line=None, previous_line=row + 1, source=source, target=target, links=[]
            )
        )
    return changes


def totals(changes: Sequence[PairChange]) -> dict[str, int]:
    """Links are counted in the pairs that both versions have."""
    pairs = Counter(change["status"] for change in changes)
    links = [link for change in changes for link in change["links"]]
    return {
        "pairs_added": pairs["added"],
        "pairs_removed": pairs["removed"],
        "pairs_changed": pairs["changed"],
        "texts_corrected": sum("previous_source" in own or "previous_target" in own for own in changes),
        "links_added": sum(link["before"] is None for link in links),
        "links_removed": sum(link["after"] is None for link in links),
        "strengths_changed": sum(bool(link["before"] and link["after"]) for link in links),
    }


def _words(gold: Gold, row: int) -> tuple[list[str], list[str]]:
    return gold.text.source.sentence(row), gold.text.target.sentence(row)


def _strengths(gold: Gold, row: int) -> dict[Cell, str]:
    links = [*gold.links.row(row), *(gold.links.nulls.row(row) if gold.links.nulls else ())]
    return {(link.source, link.target): "Sure" if link.sure else "Possible" for link in links}


def _link_changes(old: Gold, old_row: int, new: Gold, row: int) -> Iterator[LinkChange]:
    """The links of a word that was split or joined count as removed, and those of its successors as added."""
    old_words, words, after = _words(old, old_row), _words(new, row), _strengths(new, row)
    source_places, target_places = map(_new_places, old_words, words)
    for (source, target), before in _strengths(old, old_row).items():
        survives = source in source_places and target in target_places
        now = after.pop((source_places[source], target_places[target]), None) if survives else None
        if now != before:
            yield _link_change(old_words, (source, target), before, now)
    for cell, strength in after.items():
        yield _link_change(words, cell, None, strength)


def _link_change(
    words: Sequence[Sequence[str]], cell: Cell, before: str | None, after: str | None
) -> LinkChange:
    source, target = (None if word == NULL else side[word] for side, word in zip(words, cell, strict=True))
    return LinkChange(source=source, target=target, before=before, after=after)


def _new_places(old: Sequence[str], new: Sequence[str]) -> dict[int, int]:
    """Where each word stands that is still one word, perhaps respelled."""
    places = {NULL: NULL}
    for _, old_start, old_end, start, end in SequenceMatcher(None, old, new, autojunk=False).get_opcodes():
        if old_end - old_start == end - start:
            places |= zip(range(old_start, old_end), range(start, end), strict=True)
    return places
