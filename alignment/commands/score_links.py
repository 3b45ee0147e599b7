import argparse

from alignment.engine.formats.arguments import add_link_settings, link_settings
from alignment.engine.formats.reading import announced, parse_file, shared_numbers
from alignment.engine.formats.sentences import read_sentences, require_gold_links
from alignment.engine.scores import score_links
from workbench.commands.terminal import add_encoding, write_json, write_lines


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("links", metavar="LINKS", help="the links to score, in any link format")
    parser.add_argument("gold", metavar="GOLD", help="gold links for the same pairs, in any link format")
    text = "the tokenised pairs, to check the links' range, base and direction"
    parser.add_argument("--text", nargs=2, metavar=("SRC", "TGT"), help=text)
    parser.add_argument("--json", action="store_true", help="print one JSON object, unrounded")
    add_link_settings(parser, "links")
    add_link_settings(parser, "gold")
    add_encoding(parser)


def run(args: argparse.Namespace) -> None:
    files = parse_file(args.links, args.encoding), parse_file(args.gold, args.encoding)
    text, numbers = read_sentences(args.text[0], args.text[1], args.encoding) if args.text else (None, None)
    text = files[1].text if text is None else text
    if text is None:
        numbers = shared_numbers(*files)
    links, gold = (
        announced(file, text, link_settings(args, name), numbers=numbers, flag=f"--{name}-base")
        for file, name in zip(files, ("links", "gold"), strict=True)
    )
    scores = score_links(links, require_gold_links(gold, args.gold))._asdict()
    if args.json:
        write_json(scores)
    else:
        write_lines(f"{name:<10}{value:6.2f}" for name, value in scores.items())
