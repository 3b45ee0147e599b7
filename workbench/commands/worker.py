import argparse


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--jobs",
        type=int,
        choices=range(1, 65),
        default=2,
        metavar="N",
        help="jobs to run at once (default: 2); other jobs start beside a study's steps",
    )
    parser.add_argument("--supervised", action="store_true", help=argparse.SUPPRESS)


def run(args: argparse.Namespace) -> None:
    from workbench.commands.startup import open_database

    open_database(migrate=not args.supervised)
    from workbench.jobs.worker import exit_with_parent, work

    if args.supervised:
        exit_with_parent()
    work(args.jobs)
