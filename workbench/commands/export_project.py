import argparse
from pathlib import Path

from workbench.core.errors import InputError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("project", type=int, metavar="NUMBER", help="as in the project's address")
    parser.add_argument("file", type=Path, metavar="FILE", help="a new zip file")


def run(args: argparse.Namespace) -> None:
    from workbench.commands.startup import archive_command

    with archive_command(reads_only=True):
        from workbench.archives.writing import write_archive
        from workbench.projects.models import Project

        projects = dict(Project.objects.values_list("pk", "name"))
        if args.project not in projects:
            raise InputError(f"There is no project {args.project}. This server has {projects or 'none'}.")
        print(write_archive(args.file, args.project))
