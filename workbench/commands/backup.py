import argparse
from pathlib import Path


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", type=Path, metavar="FILE", help="a new zip file; the server may be running")


def run(args: argparse.Namespace) -> None:
    from workbench.commands.startup import archive_command

    with archive_command(reads_only=True):
        from workbench.archives.writing import write_archive

        print(write_archive(args.file))
