import argparse

from alignment.commands.linked_text import add_linked_text, read_linked_text
from alignment.engine.using.pair_scores import score_lines, score_pairs
from workbench.commands.terminal import write_lines


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "A score is from 0 to 1. The lowest are the likeliest not to be translations."
    add_linked_text(parser)


def run(args: argparse.Namespace) -> None:
    write_lines(score_lines(score_pairs(*read_linked_text(args))))
