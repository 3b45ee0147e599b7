from collections.abc import Iterable

from django import template

from workbench.corpora.contents import ShownPair
from workbench.corpora.storage import Pair

register = template.Library()


@register.filter
def shown_pairs(pairs: Iterable[Pair], whole: bool = False) -> list[ShownPair]:
    """Pairs for corpora/pairs.html. Very long sentences are cut, unless they are wanted `whole`."""
    return [ShownPair.of(pair, whole) for pair in pairs]
