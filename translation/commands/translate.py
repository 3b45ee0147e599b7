"""workbench translate DIR"""

import argparse
from pathlib import Path

from translation.engine.model import Factored
from translation.engine.settings import SEARCH_SETTINGS, SystemSettings, for_moses_weights
from workbench.commands.terminal import add_encoding, add_threads, read_input, write_lines
from workbench.core.corpus import Corpus
from workbench.core.errors import InputError
from workbench.core.progress import stage


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("system", type=Path, metavar="DIR", help="a folder that `train` wrote")
    form = parser.add_mutually_exclusive_group()
    form.add_argument("--raw", action="store_true", help="read and write raw text, not tokens")
    form.add_argument("--factors", action="store_true", help="the input's tokens are word|POS|lemma")
    parser.add_argument("--n-best", type=int, metavar="N", help="print N-best lists in Moses's format")
    parser.add_argument("--weights", metavar="FILE", help="a moses.ini whose weights replace the system's")
    for name in SEARCH_SETTINGS:
        spec = SystemSettings.options()[name]
        text = f"{spec.help} (default: as trained)"
        flag = f"--{name.replace('_', '-')}"
        parser.add_argument(flag, type=type(spec.default), choices=spec.choices or None, help=text)
    add_encoding(parser)
    add_threads(parser)


def run(args: argparse.Namespace) -> None:
    from translation.engine.system import System
    from workbench.core.tagging.factors import split_factors

    most = SystemSettings.options()["n_best"].high
    if args.n_best is not None and not 1 <= args.n_best <= most:
        raise InputError(f"--n-best must be from 1 to {most:,}, not {args.n_best}.")
    changes = {name: value for name in SEARCH_SETTINGS if (value := getattr(args, name)) is not None}
    system = System.open(args.system, for_moses_weights(changes) if args.weights else changes)
    if args.weights:
        system = system.with_moses_weights(args.weights)
    lines = read_input(args.encoding)
    text = system.source.tokenize(lines) if args.raw else Factored(Corpus.from_lines(lines))
    if args.factors:
        text = Factored(*split_factors(text.words, "standard input"))
    with stage("Translating", 1):
        if args.n_best:
            write_lines(system.n_best_lines(text, args.n_best))
            return
        for batch in system.decode(text):
            write_lines(system.target.detokenize(batch.words) if args.raw else batch.words.lines())
