"""The arguments of the commands that use a text's links."""

import argparse

from alignment.engine.formats.arguments import add_link_settings, link_settings
from alignment.engine.formats.reading import announced, parse_file
from alignment.engine.formats.sentences import read_sentences
from alignment.engine.links import Links
from workbench.commands.terminal import add_encoding
from workbench.core.corpus import Bitext
from workbench.core.text import require_one_standard_input


def add_linked_text(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("source", metavar="SRC", help="tokenised text")
    parser.add_argument("target", metavar="TGT", help="its translation")
    parser.add_argument("links", metavar="LINKS", help="their links, in any link format")
    add_link_settings(parser, "links")
    add_encoding(parser)


def read_linked_text(args: argparse.Namespace, *other_files: str) -> tuple[Bitext, Links]:
    """`other_files` are the command's further inputs, which must not want standard input too."""
    require_one_standard_input([args.source, args.target, args.links, *other_files])
    text, numbers = read_sentences(args.source, args.target, args.encoding)
    file = parse_file(args.links, args.encoding)
    return text, announced(file, text, link_settings(args, "links"), numbers=numbers, flag="--links-base")
