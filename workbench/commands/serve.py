import argparse
import gc
import ipaddress
import os
import signal
import socket
import sys
from importlib import import_module
from urllib.parse import urlsplit

from workbench.core.errors import InputError
from workbench.core.progress import note

EVERY_ADDRESS = ("0.0.0.0", "::")
MAX_CONNECTIONS = 500 if sys.platform == "win32" else 1000  # Windows can wait on 512 sockets at most
MAX_REQUEST_BYTES = 2 << 30
OBJECTS_BETWEEN_COLLECTIONS = 50_000  # Python's own 700 is reached by the tokens of a single paragraph
# The server speaks no TLS, so an https address means that a proxy stands before it and names each client.
BEHIND_PROXY = {"url_scheme": "https", "trusted_proxy": "*", "trusted_proxy_headers": "x-forwarded-for"}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--host", default="127.0.0.1", help="address to listen on (default: this computer only)"
    )
    parser.add_argument("--port", type=int, default=8000, help="port to listen on (default: 8000)")
    add_public_url(parser)
    parser.add_argument(
        "--demo",
        action=argparse.BooleanOptionalAction,
        help="load the demo project (default: on the first start)",
    )
    parser.add_argument(
        "--worker", action=argparse.BooleanOptionalAction, default=True, help="run a worker (default: yes)"
    )
    parser.add_argument(
        "--link",
        action=argparse.BooleanOptionalAction,
        default=True,
        help="print the owner's sign-in link (default: yes); turn it off where the output is logged",
    )


def add_public_url(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--public-url",
        default=os.environ.get("WORKBENCH_PUBLIC_URL"),
        metavar="URL",
        help="the address that people open, such as http://lab.example.org:8000",
    )


def use_public_url(url: str | None) -> None:
    """Pass the address to Django's settings, here and in the worker."""
    if url is None:
        return
    try:
        parts = urlsplit(url)
        valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        valid = False
    if not valid or url.rstrip("/").lower() != f"{parts.scheme}://{parts.netloc}".lower():
        raise InputError(
            f"{url!r} is not a site's address. Give one like http://lab.example.org:8000, with no path."
        )
    os.environ["WORKBENCH_PUBLIC_URL"] = url


def run(args: argparse.Namespace) -> None:
    from workbench.commands.startup import open_database

    if args.host in EVERY_ADDRESS and not args.public_url:
        raise InputError("Invitations need the address that other computers open. Add --public-url URL.")
    listener = _listen(args.host, args.port)
    host = f"[{args.host}]" if ":" in args.host else args.host
    use_public_url(args.public_url or f"http://{host}:{listener.getsockname()[1]}")
    open_database()
    _serve(listener, args)


def _listen(host: str, port: int) -> socket.socket:
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except (OSError, OverflowError) as error:
        raise InputError(
            f"Cannot listen on {host}:{port} ({error}). Choose another --port or --host."
        ) from error


def _serve(listener: socket.socket, args: argparse.Namespace) -> None:
    from contextlib import nullcontext

    import waitress
    from django.conf import settings
    from django.core.management import call_command
    from django.core.wsgi import get_wsgi_application

    from workbench.commands.startup import owner_link
    from workbench.jobs.worker import Supervisor
    from workbench.projects.invitations import links_are_local
    from workbench.projects.models import Person
    from workbench.web.command_line import signin_command

    first_start = not Person.objects.exists()
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with Supervisor() if args.worker else nullcontext():
        if args.demo or (args.demo is None and first_start):
            call_command("demo")
        server = waitress.create_server(
            get_wsgi_application(),
            sockets=[listener],
            **(BEHIND_PROXY if settings.SECURE_SSL_REDIRECT else {}),
            threads=8,
            connection_limit=MAX_CONNECTIONS,
            asyncore_use_poll=True,
            max_request_body_size=MAX_REQUEST_BYTES,
        )
        on_loopback = ipaddress.ip_address(listener.getsockname()[0]).is_loopback
        if on_loopback and not (links_are_local() or settings.SECURE_SSL_REDIRECT):
            note("Only this computer can connect. Without a proxy, add --host 0.0.0.0 to let others in.")
        entry = (
            f"Sign in here:\n\n    {owner_link()}\n" if args.link else f"`{signin_command()}` prints a link."
        )
        print(f"Your data is in {settings.DATA_DIR}. Press Ctrl+C to stop. {entry}", flush=True)
        _load_for_good()
        server.run()


def _load_for_good() -> None:
    """Import the pages, and hide all that is loaded from the garbage collector.

    It would otherwise walk every module now and then, and hold up all requests for a tenth of a second.
    """
    import_module("workbench.urls")
    for needed_by_pages in ("langcodes", "scipy.stats"):  # slow to load, so commands put them off
        import_module(needed_by_pages)
    gc.collect()
    gc.freeze()
    gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)
