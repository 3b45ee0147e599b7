"""The `workbench` command.

A command is a module `<package>.commands.<name>` with `add_arguments(parser)` and `run(args)`. Only the
chosen one is imported, so commands on files load no Django. Other names go to Django's own commands.
"""

import argparse
import os
import sys
from importlib import import_module
from typing import NoReturn

from workbench.commands.terminal import ProgressLine
from workbench.core.compute import process
from workbench.core.compute.threads import using_threads
from workbench.core.errors import InputError
from workbench.core.progress import listening

COMMANDS = {
    "serve": ("workbench", "Start the web pages and a worker, and print the owner's sign-in link"),
    "worker": ("workbench", "Start one more worker"),
    "signin": ("workbench", "Print a new sign-in link for the owner"),
    "backup": ("workbench", "Write everything that the server holds to one file"),
    "restore": ("workbench", "Make the server hold what a backup holds"),
    "export_project": ("workbench", "Write one project to a file"),
    "import_project": ("workbench", "Add an exported project to the server"),
    "tokenize": ("workbench", "Tokenise standard input"),
    "align": ("alignment", "Align tokenised parallel text and print its links"),
    "symmetrize": ("alignment", "Combine the links of two directions"),
    "links": ("alignment", "Convert links between formats, or print their statistics"),
    "browse": ("alignment", "Show where links differ, what a word is linked to, or a pair as SVG"),
    "score_links": ("alignment", "Score links against gold links"),
    "lexicon": ("alignment", "Print the bilingual dictionary that links give"),
    "project_labels": ("alignment", "Carry BIO labels, tags or CoNLL-U across links"),
    "score_pairs": (
        "alignment",
        "Print how well each pair is linked, to find those that are no translations",
    ),
    "tune": ("translation", "Tune an aligner to F-score or BLEU"),
    "train": ("translation", "Build a translation system from text and links"),
    "translate": ("translation", "Translate standard input with a trained system"),
    "score": ("translation", "Score translations against references"),
    "analyze": ("translation", "Find what translations omit, add, leave untranslated or change"),
    "export": ("translation", "Export a trained system in Moses's formats"),
    "study": ("translation", "Run a whole study from a TOML file, and write its report"),
    "judgments": ("annotation", "Rank systems from a file of ESA scores, MQM tags or WMT rankings"),
}


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: {message}. See '{self.prog} --help'.\n")


def main(argv: list[str] | None = None) -> int:
    name, *arguments = (sys.argv[1:] if argv is None else argv) or ["--help"]
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "workbench.settings")
    process.claim()
    if name in ("-h", "--help", "help"):
        print(_overview())
        return 0
    if name == "--version":
        print(import_module("workbench.core.store").product_version())
        return 0
    if name in COMMANDS:
        return _run(name, arguments)
    import_module("django.core.management").execute_from_command_line(["workbench", name, *arguments])
    return 0


def _overview() -> str:
    rows = "\n".join(f"  {name:<16}{summary}" for name, (_, summary) in COMMANDS.items())
    return f"usage: workbench COMMAND [ARGUMENTS]\n\n{rows}\n\n'workbench COMMAND --help' explains each."


def _run(name: str, arguments: list[str]) -> int:
    package, summary = COMMANDS[name]
    command = import_module(f"{package}.commands.{name}")
    parser = Parser(prog=f"workbench {name}", description=f"{summary}.")
    command.add_arguments(parser)
    args = parser.parse_args(arguments)
    progress = ProgressLine()
    try:
        with listening(progress), using_threads(getattr(args, "threads", None)):
            command.run(args)
    except BrokenPipeError:  # the reader, such as `head`, has had enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except (InputError, OSError) as error:
        progress.note(f"workbench {name}: {error}")
        return 1
    except KeyboardInterrupt:
        return 130
    finally:
        progress.clear()
    return 0
