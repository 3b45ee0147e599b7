import argparse

from alignment.engine.formats.arguments import add_link_settings, link_settings
from alignment.engine.formats.direction_files import read_directions
from alignment.engine.formats.writing import format_links
from alignment.engine.heuristics import HEURISTICS
from workbench.commands.terminal import add_encoding, add_threads, write_lines


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("forward", metavar="FORWARD", help="links in which a target word has at most one")
    parser.add_argument("reverse", metavar="REVERSE", help="the other direction's links, also source-target")
    parser.add_argument("--heuristic", required=True, choices=HEURISTICS)
    add_link_settings(parser, "forward")
    add_link_settings(parser, "reverse")
    add_encoding(parser)
    add_threads(parser)


def run(args: argparse.Namespace) -> None:
    from alignment.engine.symmetrize import symmetrize

    settings = link_settings(args, "forward"), link_settings(args, "reverse")
    forward, reverse = read_directions(args.forward, args.reverse, *settings, args.encoding)
    write_lines(format_links(symmetrize(forward, reverse, args.heuristic)))
