import argparse
from pathlib import Path


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", type=Path, metavar="FILE", help="what export_project wrote")


def run(args: argparse.Namespace) -> None:
    from workbench.commands.startup import archive_command

    with archive_command(reads_only=False):
        from workbench.archives.reading import import_project

        project = import_project(args.file)
    print(f"Imported “{project}” as project {project.pk}. Give its members new links on its People page.")
