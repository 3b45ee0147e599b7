import argparse

from workbench.commands.terminal import add_encoding, read_input, write_lines
from workbench.core.tokenising import tokenize_lines


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--language", required=True, metavar="L", help="a language code, such as en or zh-CN")
    parser.add_argument("--lowercase", action="store_true", help="write the tokens in lower case")
    add_encoding(parser)


def run(args: argparse.Namespace) -> None:
    write_lines(tokenize_lines(read_input(args.encoding), args.language, args.lowercase))
