"""What a test set's links give a campaign's items: links that screens light, and errors to suggest."""

from collections.abc import Iterable, Sequence
from difflib import SequenceMatcher

from annotation.campaigns.models import Item
from translation.engine.analysis.differences import Tokens, counterparts
from translation.engine.findings.settings import KINDS
from translation.findings.stored import caught_up
from translation.outputs.comparison import Comparison
from translation.outputs.models import Output
from workbench.core.errors import InputError


class Aids:
    """Judges may see an output in other tokens than were linked, or with a planted fault."""

    def __init__(self, outputs: Sequence[Output]) -> None:
        """`outputs` are the campaign's, in the order of their numbers there."""
        links = caught_up(Comparison(outputs[0].test_set))
        if unlinked := [output for output in outputs if output not in links.outputs]:
            raise InputError(
                f"“{unlinked[0]}” is not linked yet. Link it on its test set's page of likely errors."
            )
        self._survey, self._numbers = links.required_survey(), links.numbers(outputs)
        self.method = self._survey.finder.method

    def _origin(self, item: Item, output: int) -> tuple[int, list[int | None]]:
        """The linked translation behind one of an item's outputs, and each shown token's place in that."""
        shown = item.outputs[output].words
        if item.systems:
            number = self._numbers[item.systems[output]]
            linked = self._words(number, item.line)
            return number, list(counterparts(shown, linked)) if linked else []
        candidates = (*self._numbers, *self._survey.references)
        folded = set(map(str.casefold, shown))
        number = min(
            candidates, key=lambda own: len(folded ^ set(map(str.casefold, self._words(own, item.line))))
        )
        return number, _same_words(shown, self._words(number, item.line))

    def _words(self, number: int, row: int) -> list[str]:
        return self._survey.translations[number].words.tokens.sentence(row)

    def _source_places(self, item: Item) -> Sequence[int]:
        return counterparts(item.source.words, self._survey.source.tokens.sentence(item.line))

    def links(self, item: Item) -> list[list[list[int]]]:
        """For each of its outputs, as `Item.links` holds them."""
        found, sources = [], _shown_at(self._source_places(item))
        for output in range(len(item.outputs)):
            number, places = self._origin(item, output)
            targets, pairs = _shown_at(places), self._survey.translations[number].pairs(item.line)
            found.append(
                [[one, other] for i, j in pairs for one in sources.get(i, ()) for other in targets.get(j, ())]
            )
        return found

    def findings(self, item: Item, output: int) -> list[tuple[str, int, int]]:
        """Each one's kind, and its tokens as they are shown on the side that the kind names."""
        number, places = self._origin(item, output)
        shown = {"source": _shown_at(self._source_places(item)), "output": _shown_at(places)}
        found = []
        for finding in self._survey.in_line(number, item.line):
            side = shown[KINDS[finding["kind"]].side]
            if tokens := [token for place in range(*finding["tokens"]) for token in side.get(place, ())]:
                found.append((finding["kind"], min(tokens), max(tokens) + 1))
        return found


def _shown_at(places: Iterable[int | None]) -> dict[int, list[int]]:
    """From each shown token's place among the linked ones, the shown tokens at each place."""
    found: dict[int, list[int]] = {}
    for token, place in enumerate(places):
        if place is not None:
            found.setdefault(place, []).append(token)
    return found


def _same_words(shown: Tokens, linked: Tokens) -> list[int | None]:
    """Where each shown word stands among the linked ones, which may have been mixed, dropped or added to."""
    ours, theirs = ([word.casefold() for word in side] for side in (shown, linked))
    places: list[int | None] = [None] * len(ours)
    for start, other, size in SequenceMatcher(None, ours, theirs, autojunk=False).get_matching_blocks():
        places[start : start + size] = range(other, other + size)
    free = {theirs[place]: place for place in set(range(len(theirs))).difference(places)}
    return [
        free.pop(word, None) if place is None else place for word, place in zip(ours, places, strict=True)
    ]
