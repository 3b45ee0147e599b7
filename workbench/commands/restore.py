import argparse
from pathlib import Path


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", type=Path, metavar="FILE", help="a backup; the server may be running")
    parser.add_argument("--replace", action="store_true", help="replace what is here, after backing it up")


def run(args: argparse.Namespace) -> None:
    from workbench.commands.startup import archive_command

    with archive_command(reads_only=False):
        from workbench.archives.reading import restore

        print(restore(args.file, args.replace))
