"""What the commands share: arguments, standard streams and the progress line."""

import argparse
import json
import sys
import time
from collections.abc import Iterable
from typing import Protocol

from workbench.core.options import Option
from workbench.core.progress import Listener
from workbench.core.text import STANDARD_INPUT, read_lines

MAX_THREADS = 1024


class HasOptions(Protocol):
    """A `Settings` class, or one that gathers the options of several."""

    def options(self) -> dict[str, Option]: ...


def add_settings(parser: argparse.ArgumentParser, settings: HasOptions) -> None:
    """Add a flag for each setting. Read them back with `settings.pick(vars(args))`."""
    for name, spec in settings.options().items():
        flag, text = f"--{name.replace('_', '-')}", spec.help.replace("%", "%%")
        if spec.default != "":
            text += f" (default: {spec.default})"
        if isinstance(spec.default, bool):
            parser.add_argument(flag, action=argparse.BooleanOptionalAction, help=text)
        else:
            parser.add_argument(flag, type=type(spec.default), choices=spec.choices or None, help=text)


def add_threads(parser: argparse.ArgumentParser) -> None:
    """Add `--threads`, which `workbench.cli` applies."""

    def count(text: str) -> int:
        if not text.isdecimal() or not 1 <= int(text) <= MAX_THREADS:
            raise argparse.ArgumentTypeError(f"give a number from 1 to {MAX_THREADS}")
        return int(text)

    parser.add_argument("--threads", type=count, metavar="N", help="threads to use (default: all cores)")


def add_encoding(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--encoding", default="utf-8", help="encoding of the input text (default: utf-8)")


def read_input(encoding: str) -> list[str]:
    return read_lines(STANDARD_INPUT, encoding)


def write_lines(lines: Iterable[str]) -> None:
    """Write to standard output, as UTF-8 with LF whatever the locale."""
    sys.stdout.buffer.writelines(f"{line}\n".encode() for line in lines)
    sys.stdout.buffer.flush()


def write_json(value: object) -> None:
    write_lines([json.dumps(value, indent=1, ensure_ascii=False)])


class ProgressLine(Listener):
    """Progress on standard error: one line redrawn on a terminal, or a line every few seconds in a log."""

    def __init__(self) -> None:
        self.live = sys.stderr.isatty()
        self.interval = 0.1 if self.live else 5.0
        self.shown_at = time.monotonic()
        self.fraction = 0.0

    def update(self, fraction: float, label: str) -> None:
        self.fraction = max(self.fraction, fraction)
        if time.monotonic() - self.shown_at >= self.interval:
            self.shown_at = time.monotonic()
            self.clear()
            print(f"{self.fraction:4.0%} {label}", end="" if self.live else "\n", file=sys.stderr, flush=True)

    def note(self, message: str) -> None:
        self.clear()
        print(message, file=sys.stderr, flush=True)

    def clear(self) -> None:
        if self.live:
            print("\r\x1b[K", end="", file=sys.stderr, flush=True)
