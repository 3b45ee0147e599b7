"""Links, marks and suggestions over a correction of the tokens. Each stays with its word."""

from collections.abc import Collection, Iterable, Sequence
from typing import Any

from annotation.engine.merging import Cell
from annotation.engine.retokenising import SIDES, Edit
from annotation.kinds.answers import Answer, parse
from annotation.kinds.links.answers import LinkAnswer, stored_answer


def carried_links(links: Iterable[Sequence[Any]], edit: Edit) -> list[list[Any]]:
    """Each piece of a split word gets its links. A joined word gets its parts', Sure where any of them was.

    Whatever follows a link's strength, such as its origin, stays with it.
    """
    found: dict[Cell, Sequence[Any]] = {}
    for link in sorted(links, key=lambda link: link[2]):  # Sure ones last, so that they win
        found |= dict.fromkeys(edit.carried_cell(link), link[2:])
    return [[*cell, *rest] for cell, rest in sorted(found.items())]


def carried_suggestion(cells: Sequence[Sequence[int]] | None, edit: Edit) -> list[list[int]] | None:
    return None if cells is None else list(map(list, edit.carried_cells(cells)))


def carried_answer(answer: Answer, edit: Edit) -> Answer:
    """The proposals for the corrected words are dropped, since the correction answers them."""
    given = parse(LinkAnswer, answer)
    links = carried_links(answer.get("links", []), edit)
    null_source, null_target = (
        _carried_marks(words, side, edit)
        for side, words in zip(SIDES, (given.null_source, given.null_target), strict=True)
    )
    dismissed = set(edit.carried_cells(given.dismissed)) - {(link[0], link[1]) for link in links}
    proposals = [moved for own in given.proposals if (moved := edit.carried_edit(own.edit))]
    return stored_answer(links, null_source, null_target, dismissed, proposals, given.unrelated)


def without_replaced_words(answer: Answer, edit: Edit) -> Answer:
    """The answer, less what it says of the cells of the words that an edit replaces."""
    parse(LinkAnswer, answer)
    names = "links", "dismissed"
    return answer | {name: [own for own in answer.get(name, []) if not edit.replaces(own)] for name in names}


def _carried_marks(words: Collection[int], side: str, edit: Edit) -> list[int]:
    """A joined word has no translation only if none of its parts had one."""
    replaced = range(edit.start, edit.end) if side == edit.side else range(0)
    if not all(word in words for word in replaced):
        words = [word for word in words if word not in replaced]
    return edit.carried_words(side, words)
