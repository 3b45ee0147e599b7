"""The demo's gold set. Its links are model-labelled: they show what the pages do, and measure nothing.

`gold.txt` has a line for each pair: a checksum of its tokens, then its links. The text itself stays in
Django's package, so a pair whose translation changes there drops out, rather than getting wrong links.
"""

import zlib
from collections.abc import Sequence
from importlib.resources import files

from workbench.core.tokenising import tokenize_lines

NAME = "Model-labelled sample"


def gold_table(pairs: Sequence[tuple[str, str]]) -> str:
    """The labelled ones of these English and Spanish pairs, as rows of source, target and links."""
    labelled = files("annotation.demo").joinpath("gold.txt").read_text(encoding="utf-8").splitlines()
    links_of = dict(line.split(" ", 1) for line in labelled)
    english, spanish = zip(*pairs, strict=True)
    rows = map("\t".join, zip(tokenize_lines(english, "en"), tokenize_lines(spanish, "es"), strict=True))
    found = ((row, links_of.get(f"{zlib.crc32(row.encode()):08x}")) for row in rows)
    return "".join(f"{row}\t{links}\n" for row, links in found if links)
