import argparse

from workbench.commands.serve import add_public_url, use_public_url


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_public_url(parser)
    parser.add_argument(
        "--revoke", action="store_true", help="first end the owner's links, tokens and sessions"
    )


def run(args: argparse.Namespace) -> None:
    from workbench.commands.startup import open_database, owner_link

    use_public_url(args.public_url)
    open_database()
    if args.revoke:
        from workbench.projects.models import Person

        Person.owner().lock_out()
    print(owner_link())
