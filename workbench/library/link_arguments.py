"""Links and gold pairs, in each form that a caller may give them."""

from collections.abc import Iterable, Sequence
from numbers import Integral

import numpy as np

from alignment.engine.formats.parsing import LinkFile, parse_links
from alignment.engine.formats.reading import (
    DETECT,
    SOURCE_TARGET,
    LinkSettings,
    announced,
    interpret,
    parse_file,
)
from alignment.engine.formats.sentences import read_gold, read_gold_table, require_gold_links
from alignment.engine.links import Gold, Links
from workbench.core.corpus import Bitext
from workbench.core.errors import InputError
from workbench.core.text import require_parallel
from workbench.library.arguments import GivenPairs, PathLike, Sentences, file_at, is_path, listed
from workbench.library.links import LinkedPair, LinkedText, WordLink

# An earlier result; a file in any link format; or for each pair, a string like "0-0 1?2" or (i, j) tuples.
GivenLinks = LinkedText | PathLike | Iterable[str] | Iterable[Iterable[Sequence[int]]]
# A result that has its text; one table like XL-WA's; or tokenised sources, targets and their links.
GivenGold = LinkedText | PathLike | tuple[Sentences, Sentences, GivenLinks]

AS_IN_PYTHON = LinkSettings(base="0", direction=SOURCE_TARGET)
BASE_ARGUMENT = "read_links(…) and the base"


def links_of(
    links: GivenLinks, name: str, text: Bitext | None = None, settings: LinkSettings = DETECT
) -> Links:
    """Links that fit the text, if that is given. Those in lists count from 0, unless `settings` differ."""
    if isinstance(links, LinkedText):
        if text is not None:
            _require_same_tokens(links, name, text)
        return links.links
    if is_path(links):
        return announced(parse_file(file_at(links, name)), text, settings, flag=BASE_ARGUMENT)
    pinned = {name: value for name, value in settings.record().items() if value != DETECT.record()[name]}
    return interpret(_as_file(links, name), text, LinkSettings(**AS_IN_PYTHON.record() | pinned)).links


def _require_same_tokens(links: LinkedText, name: str, text: Bitext) -> None:
    require_parallel([("the text", len(text)), (name, len(links))])
    if links.text is None:
        found = links.links
        wrong = found.rows[
            (found.source >= text.source.lengths[found.rows])
            | (found.target >= text.target.lengths[found.rows])
        ]
    else:
        own = links.text.bitext
        wrong = (
            (own.source.lengths != text.source.lengths) | (own.target.lengths != text.target.lengths)
        ).nonzero()[0]
    if len(wrong):
        raise InputError(
            f"{name}[{wrong[0]}] belongs to other tokens than the text's. Give the same sentences, tokenised "
            "in the same way."
        )


def _as_file(links: object, name: str) -> LinkFile:
    """Lists go through the reader of files, which checks them."""
    if isinstance(links, LinkedPair):
        raise InputError(f"{name} is one pair. Give a list of pairs, such as [pair].")
    rows = listed(links, name, "each pair's links")
    return parse_links([_pharaoh_line(row, f"{name}[{index}]") for index, row in enumerate(rows)], name)


def _pharaoh_line(row: object, name: str) -> str:
    if isinstance(row, str | LinkedPair):
        return str(row).strip()
    written = []
    for link in row if isinstance(row, Iterable) else [None]:
        match link.tolist() if isinstance(link, np.ndarray) else link:
            case WordLink(source, target, _, sure) | (Integral() as source, Integral() as target, bool(sure)):
                written.append(f"{source}{'-' if sure else '?'}{target}")
            case (Integral() as source, Integral() as target):
                written.append(f"{source}-{target}")
            case {"source": Integral() as source, "target": Integral() as target, **rest}:  # a record
                written.append(f"{source}{'-' if rest.get('sure', True) else '?'}{target}")
            case _:
                raise InputError(f'{name} must be a string like "0-0 1-2" or a list like [(0, 0), (1, 2)].')
    return " ".join(written)


def gold_of(gold: GivenGold | None) -> Gold | None:
    if gold is None:
        return None
    if isinstance(gold, LinkedText):
        if gold.text is None:
            raise InputError("gold has no sentences. Give them too: read_links(links, source, target).")
        return Gold(gold.text.bitext, require_gold_links(gold.links, "gold"))
    if is_path(gold):
        return read_gold_table(file_at(gold, "gold"))
    if not isinstance(gold, tuple | list) or len(gold) != 3:
        raise InputError(
            "gold must be (source, target, links), a result of read_links, or the path of a table."
        )
    if all(map(is_path, gold)):
        source, target, links = (file_at(path, "gold") for path in gold)
        return read_gold(source, target, links)
    text = GivenPairs.of(gold[0], gold[1]).bitext
    return Gold(text, require_gold_links(links_of(gold[2], "gold", text), "gold"))
