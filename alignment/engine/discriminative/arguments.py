"""The flag by which `align` and `tune` take another aligner's links."""

import argparse

import numpy as np

from alignment.engine.formats.arguments import add_link_settings, link_settings
from alignment.engine.formats.reading import announced, parse_file
from alignment.engine.gold import join_gold
from alignment.engine.links import Gold, Links
from workbench.core.corpus import Bitext
from workbench.core.progress import note


def add_extra_links(parser: argparse.ArgumentParser) -> None:
    text = (
        "another aligner's links, as a feature of the discriminative aligner's extended set: "
        "for the pairs of SRC, optionally followed by the gold pairs"
    )
    parser.add_argument("--extra-links", metavar="FILE", help=text)
    add_link_settings(parser, "extra")


def extra_links_from(args: argparse.Namespace, text: Bitext, gold: Gold | None) -> Links | None:
    """The links for the rows of `text`, or for those of `join_gold(text, gold)` if the file goes on."""
    if args.extra_links is None:
        return None
    file, settings = parse_file(args.extra_links, args.encoding), link_settings(args, "extra")
    if gold is None or file.numbers.max(initial=0) <= len(text):
        if gold and (missing := int((join_gold(text, gold).rows >= len(text)).sum())):
            note(f"{file.name} does not go on over {missing:,} gold pairs, so their scores will be too low.")
        return announced(file, text, settings, flag="--extra-base")
    links = announced(file, text + gold.text, settings, flag="--extra-base")
    rows, firsts = np.unique(join_gold(text, gold).rows, return_index=True)
    return links.select(np.append(np.arange(len(text)), len(text) + firsts[rows >= len(text)]))
