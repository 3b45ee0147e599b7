"""Several annotators' links on the same sentence pairs: agreement, disputes and merging."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import combinations
from typing import Any, NamedTuple

from alignment.engine.links import Link
from workbench.core.errors import InputError

RULES = {
    "strict": "Sure where all say Sure, Possible where anyone links",
    "majority": "Sure or unlinked where the votes clearly say so, and otherwise Possible",
}

Answer = Iterable[Sequence[Any]]  # one person's links, each starting with source, target and sure
Cell = tuple[int, int]


class LinkAgreement(NamedTuple):
    first: str
    second: str
    pairs: int  # sentence pairs that both annotated
    sure: float | None  # Dice overlap of the Sure links, in percent; None where neither made any
    all: float | None


def dice(common: float, total: float) -> float | None:
    """The overlap of two sets in percent, from the size of their intersection and the sum of their sizes."""
    return 200 * common / total if total else None


def _cells(answer: Answer) -> dict[Cell, bool]:
    return {(link[0], link[1]): bool(link[2]) for link in answer}


def _votes(answers: Sequence[Answer]) -> dict[Cell, tuple[int, int]]:
    """For each linked cell in order, how many link it and how many of those say Sure."""
    linked: Counter[Cell] = Counter()
    sure: Counter[Cell] = Counter()
    for cells in map(_cells, answers):
        linked.update(cells.keys())
        sure.update(cell for cell in cells if cells[cell])
    return {cell: (linked[cell], sure[cell]) for cell in sorted(linked)}


def merge(answers: Sequence[Answer], rule: str) -> list[Link]:
    """One sentence pair's links by a rule of `RULES`. A single answer comes back unchanged.

    By majority each of n people scores a cell +1 for Sure, 0 for Possible and -1 for no link. A sum above
    n/2 is Sure, and one below -n/2 is no link.
    """
    if rule not in RULES:
        raise InputError(f"There is no merge rule {rule!r}. Use {' or '.join(RULES)}.")
    people, votes = len(answers), _votes(answers)
    if rule == "strict":
        return [Link(*cell, sure == people) for cell, (_, sure) in votes.items()]
    sums = {cell: sure - (people - linked) for cell, (linked, sure) in votes.items()}
    return [Link(*cell, total > people / 2) for cell, total in sums.items() if total >= -people / 2]


def disputed(answers: Sequence[Answer]) -> list[Cell]:
    """The cells that not everyone marked alike."""
    people = len(answers)
    return [cell for cell, (linked, sure) in _votes(answers).items() if linked < people or 0 < sure < people]


def link_agreement(items: Iterable[Mapping[str, Answer]]) -> list[LinkAgreement]:
    """Agreement for each two annotators who share a sentence pair. An item maps names to answers."""
    sums: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    for item in items:
        cells = {name: _cells(item[name]) for name in sorted(item)}
        for first, second in combinations(cells, 2):
            one, other = cells[first], cells[second]
            common = one.keys() & other.keys()
            sums[first, second].update(
                pairs=1,
                common=len(common),
                links=len(one) + len(other),
                common_sure=sum(one[cell] and other[cell] for cell in common),
                sure=sum(one.values()) + sum(other.values()),
            )
    return [
        LinkAgreement(*names, n["pairs"], dice(n["common_sure"], n["sure"]), dice(n["common"], n["links"]))
        for names, n in sorted(sums.items())
    ]
