import argparse

from alignment.commands.linked_text import add_linked_text, read_linked_text
from alignment.engine.using.labels import project_labels
from workbench.commands.terminal import write_lines
from workbench.core.text import display_name, read_lines


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_linked_text(parser)
    text = "the source's labels: a line of BIO labels or of tags for each sentence, or CoNLL-U"
    parser.add_argument("--labels", required=True, metavar="FILE", help=text)


def run(args: argparse.Namespace) -> None:
    text, links = read_linked_text(args, args.labels)
    labels = read_lines(args.labels, args.encoding)
    write_lines(project_labels(text, links, labels, display_name(args.labels)))
