import argparse
from pathlib import Path


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", type=Path, metavar="FILE", help="a new zip file; the server may be running")


def run(args: argparse.Namespace) -> None:
    from workbench.commands.startup import open_database

    open_database()
    from workbench.archives.writing import write_archive

    write_archive(args.file)
