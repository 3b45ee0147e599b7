import argparse

from alignment.commands.linked_text import add_linked_text, read_linked_text
from alignment.engine.using.labels import project_labels
from workbench.commands.terminal import write_lines
from workbench.core.text import display_name, read_lines

LINES_AT_ONCE = 10_000  # CoNLL-U has a line for each word, and writing them singly is slow


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_linked_text(parser)
    text = "the source's labels: a line of BIO labels or of tags for each sentence, or CoNLL-U"
    parser.add_argument("--labels", required=True, metavar="FILE", help=text)


def run(args: argparse.Namespace) -> None:
    text, links = read_linked_text(args, args.labels)
    labels = read_lines(args.labels, args.encoding)
    carried = project_labels(text, links, labels, display_name(args.labels))
    starts = range(0, len(carried), LINES_AT_ONCE)
    write_lines("\n".join(carried[start : start + LINES_AT_ONCE]) for start in starts)
