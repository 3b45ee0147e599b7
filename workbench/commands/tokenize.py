import argparse

from workbench.commands.terminal import add_encoding, write_lines
from workbench.core.text import STANDARD_INPUT, iter_line_batches
from workbench.core.tokenising import TOKENISER_VERSION, tokenize_lines


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--language", required=True, metavar="L", help="a language code, such as en or zh-CN")
    parser.add_argument("--lowercase", action="store_true", help="write the tokens in lower case")
    parser.add_argument(
        "--tokenizer-version",
        type=int,
        choices=range(1, TOKENISER_VERSION + 1),
        default=TOKENISER_VERSION,
        help="1 cuts text as release 0.1.0 did, to match what it stored (default: %(default)s)",
    )
    add_encoding(parser)


def run(args: argparse.Namespace) -> None:
    for lines in iter_line_batches(STANDARD_INPUT, args.encoding):
        write_lines(tokenize_lines(lines, args.language, args.lowercase, args.tokenizer_version))
