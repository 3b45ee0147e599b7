import argparse

from alignment.engine.formats.arguments import add_link_settings, link_settings
from alignment.engine.formats.reading import announced, parse_file
from alignment.engine.formats.sentences import read_sentences
from alignment.engine.formats.writing import FORMATS, format_links, naacl_sentences
from alignment.engine.statistics import link_statistics
from workbench.commands.terminal import add_encoding, write_json, write_lines
from workbench.core.errors import InputError

SENTENCE_FILES = ("naacl-source", "naacl-target")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("links", metavar="LINKS", help="links in any link format")
    text = "the tokenised pairs, to check the links' range, base and direction"
    parser.add_argument("--text", nargs=2, metavar=("SRC", "TGT"), help=text)
    output = parser.add_mutually_exclusive_group()
    text = "the format to print (default: pharaoh), or one of NAACL's two sentence files"
    output.add_argument("--format", choices=[*FORMATS, *SENTENCE_FILES], default="pharaoh", help=text)
    output.add_argument("--statistics", action="store_true", help="print the links' statistics as JSON")
    add_link_settings(parser, "links")
    add_encoding(parser)


def run(args: argparse.Namespace) -> None:
    text, numbers = read_sentences(args.text[0], args.text[1], args.encoding) if args.text else (None, None)
    file = parse_file(args.links, args.encoding)
    text = file.text if text is None else text
    links = announced(file, text, link_settings(args, "links"), numbers=numbers, flag="--links-base")
    if args.format in FORMATS and not args.statistics:
        write_lines(format_links(links, args.format, text))
    elif text is None:
        raise InputError("This needs the words as well as the links. Add --text SRC TGT.")
    elif args.statistics:
        write_json(link_statistics(links, text)._asdict())
    else:
        write_lines(naacl_sentences(text.source if args.format == SENTENCE_FILES[0] else text.target))
