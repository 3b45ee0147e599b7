import argparse

from alignment.commands.linked_text import add_linked_text, read_linked_text
from alignment.engine.using.dictionary import build_dictionary
from workbench.commands.terminal import write_lines


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "The columns are source, target, count, p(target | source) and p(source | target)."
    add_linked_text(parser)
    parser.add_argument("--min-count", type=int, default=1, metavar="N", help="leave out rarer entries")
    parser.add_argument("--keep-case", action="store_true", help="count House and house apart")
    text = "their codes; needed only for a language with its own rules of case, such as Turkish"
    parser.add_argument("--languages", nargs=2, default=("", ""), metavar=("S", "T"), help=text)


def run(args: argparse.Namespace) -> None:
    dictionary = build_dictionary(*read_linked_text(args), args.keep_case, args.languages)
    write_lines(dictionary.tsv_lines(dictionary.find(min_count=args.min_count)))
