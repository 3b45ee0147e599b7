import argparse

from alignment.browser.concordance import Concordance
from alignment.browser.drawing import draw
from alignment.browser.shown_links import ShownLinks
from alignment.engine.formats.arguments import add_link_settings, link_settings
from alignment.engine.formats.reading import announced, parse_file
from alignment.engine.formats.sentences import read_sentences
from alignment.engine.links import Links
from workbench.commands.terminal import add_encoding, write_json, write_lines
from workbench.core.errors import InputError
from workbench.core.formats.spreadsheets import json_lines
from workbench.core.tokenising import is_right_to_left


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("source", metavar="SRC", help="tokenised text")
    parser.add_argument("target", metavar="TGT", help="its translation")
    parser.add_argument("links", metavar="LINKS", help="their links, in any link format")
    against = parser.add_mutually_exclusive_group()
    against.add_argument("--other", metavar="FILE", help="other links to overlay")
    against.add_argument("--gold", metavar="FILE", help="gold links to compare with")
    output = parser.add_mutually_exclusive_group()
    text = "print so many pairs as JSON Lines, the most differing first (default: 20)"
    output.add_argument("--pairs", type=int, default=20, metavar="N", help=text)
    output.add_argument("--figure", type=int, metavar="LINE", help="print one pair as SVG")
    output.add_argument("--word", help="print what this word is linked to, as JSON")
    parser.add_argument("--view", choices=("lines", "matrix"), default="lines", help="of the figure")
    parser.add_argument("--side", choices=("source", "target"), default="source", help="of the word")
    for role in ("links", "other", "gold"):
        add_link_settings(parser, role)
    add_encoding(parser)


def run(args: argparse.Namespace) -> None:
    text, numbers = read_sentences(args.source, args.target, args.encoding)

    def read(role: str) -> Links:
        file = parse_file(getattr(args, role), args.encoding)
        return announced(file, text, link_settings(args, role), numbers=numbers, flag=f"--{role}-base")

    other = read("gold" if args.gold else "other") if args.gold or args.other else None
    comparison = ShownLinks(text, read("links"), args.links, other, against_gold=bool(args.gold))
    if args.word:
        write_json(Concordance(text, comparison.links, args.word, args.side).summary())
    elif args.figure is not None:
        write_lines([_figure(comparison, args.figure, args.view)])
    else:
        pairs = map(comparison.pair, comparison.worst_first[: max(0, args.pairs)].tolist())
        write_lines(line.rstrip("\n") for line in json_lines(pairs))


def _figure(comparison: ShownLinks, line: int, view: str) -> str:
    if not 1 <= line <= len(comparison.text):
        raise InputError(f"There is no line {line}. Give one from 1 to {len(comparison.text):,}.")
    pair = comparison.pair(line - 1)
    sides = (" ".join(pair[side]) for side in ("source", "target"))
    return draw(pair, view, ["rtl" if is_right_to_left(text=side) else "ltr" for side in sides])
