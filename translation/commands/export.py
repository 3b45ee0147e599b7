"""workbench export DIR (--moses DIR | --arpa)"""

import argparse
from pathlib import Path

from workbench.commands.terminal import write_lines


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("system", type=Path, metavar="DIR", help="a folder that `train` wrote")
    what = parser.add_mutually_exclusive_group(required=True)
    text = "write a phrase-based system's tables, language model and moses.ini to this new folder"
    what.add_argument("--moses", type=Path, metavar="OUT", help=text)
    what.add_argument("--arpa", action="store_true", help="print the target language model")


def run(args: argparse.Namespace) -> None:
    from translation.engine.lm.arpa import arpa_lines
    from translation.engine.system import System

    system = System.open(args.system)
    if args.arpa:
        write_lines(arpa_lines(system.lm))
    else:
        system.export_moses(args.moses)
