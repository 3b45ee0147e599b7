"""The flags of every command that reads links."""

import argparse

import numpy as np

from alignment.engine.formats.reading import LinkSettings, announced, parse_file
from alignment.engine.formats.sentences import read_gold, read_gold_table
from alignment.engine.gold import join_gold
from alignment.engine.links import Gold, Links
from workbench.core.corpus import Bitext
from workbench.core.progress import note


def add_link_settings(parser: argparse.ArgumentParser, file: str) -> None:
    """Add `--FILE-base` and `--FILE-direction`, which say how to read one link file."""
    for name, spec in LinkSettings.options().items():
        text = f"{spec.help} (default: {spec.default})"
        parser.add_argument(f"--{file}-{name}", choices=spec.choices, default=spec.default, help=text)


def link_settings(args: argparse.Namespace, file: str) -> LinkSettings:
    return LinkSettings(**{name: getattr(args, f"{file}_{name}") for name in LinkSettings.options()})


def add_gold(parser: argparse.ArgumentParser) -> None:
    text = "gold pairs and their links, in any link format; the sentences join the training text"
    either = parser.add_mutually_exclusive_group()
    either.add_argument("--gold", nargs=3, metavar=("SRC", "TGT", "LINKS"), help=text)
    text = "the same in one file, like XL-WA's: source, target and links, with tabs between them"
    either.add_argument("--gold-table", dest="gold", nargs=1, metavar="TSV", help=text)
    add_link_settings(parser, "gold")


def gold_from(args: argparse.Namespace) -> Gold | None:
    """The gold pairs that `add_gold` asked for. The command must have `--encoding` too."""
    if not args.gold:
        return None
    if len(args.gold) == 1:
        return read_gold_table(args.gold[0], link_settings(args, "gold"), args.encoding)
    source, target, links = args.gold
    return read_gold(source, target, links, link_settings(args, "gold"), args.encoding)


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
