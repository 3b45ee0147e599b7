"""workbench tune SRC TGT --objective f|pb|nb"""

import argparse
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from alignment.engine.discriminative.arguments import add_extra_links, extra_links_from
from alignment.engine.discriminative.weights import EXTENDED
from alignment.engine.formats.arguments import add_gold, gold_from
from alignment.engine.tuning.checkpoint import Checkpoint
from alignment.engine.tuning.history import tuning_record
from alignment.engine.tuning.settings import F_OBJECTIVE, TuneSettings
from translation.engine.evalset import EvalSet
from translation.engine.settings import SYSTEMS, SystemSettings
from workbench.commands.terminal import add_encoding, add_settings, add_threads, write_json
from workbench.core import store
from workbench.core.corpus import Bitext
from workbench.core.errors import InputError
from workbench.core.options import Option, option
from workbench.core.progress import stage

SHORT_NAMES = {"pb": "pb-distance", "nb": "nb-graph"}
FILES = ("source", "target", "gold", "mert", "dev", "extra_links")


@dataclass(frozen=True)
class Flags(TuneSettings, SystemSettings):
    """The run's settings and its system's. They share the seed, and the objective names the system."""

    objective: str = option(
        F_OBJECTIVE,
        "F on the gold links, or a system's BLEU; pb is pb-distance and nb is nb-graph",
        choices=[F_OBJECTIVE, *SHORT_NAMES, *SYSTEMS],
    )

    @classmethod
    def options(cls) -> dict[str, Option]:
        return {name: spec for name, spec in super().options().items() if name != "system"}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("source", metavar="SRC", help="tokenised source text")
    parser.add_argument("target", metavar="TGT", help="its tokenised translation")
    add_gold(parser)
    text = "for BLEU: source and references that tune each system's weights"
    parser.add_argument("--mert", nargs="+", metavar="FILE", help=text)
    text = "for BLEU: source and references that each system is scored on"
    parser.add_argument("--dev", nargs="+", metavar="FILE", help=text)
    add_extra_links(parser)
    text = "a file that keeps every evaluation; give it again to resume, or to go on with more --evaluations"
    parser.add_argument("--checkpoint", type=Path, metavar="FILE", help=text)
    add_settings(parser, Flags)
    add_encoding(parser)
    add_threads(parser)


def run(args: argparse.Namespace) -> None:
    chosen = {"objective": SHORT_NAMES.get(args.objective, args.objective)}
    chosen["features"] = args.features or (args.extra_links and EXTENDED)
    settings = TuneSettings.pick(vars(args) | chosen)
    _require_inputs(args, settings.objective)
    text, gold = Bitext.read(args.source, args.target, args.encoding), gold_from(args)
    extra = extra_links_from(args, text, gold)
    record: dict[str, Any] = {}
    sets = []

    from alignment.engine.tuning.run import Tuning

    with TemporaryDirectory() as folder, store.sharing_work(Path(folder)):
        objective = None
        if settings.objective != F_OBJECTIVE:
            from translation.engine.bleu_objective import BleuObjective

            system = SystemSettings.pick(vars(args) | {"system": settings.objective})
            sets = [EvalSet.read(paths, args.encoding) for paths in (args.mert, args.dev)]
            with stage("Preparing the translation system", 0.01):
                objective = BleuObjective(text, sets[0], sets[1], system)
            record["system"] = system.record()
        tuning = Tuning(text, settings, gold=gold, objective=objective, extra=extra)
        history = tuning.run(args.checkpoint and Checkpoint(args.checkpoint, [tuning.inputs, record, sets]))
    write_json(
        tuning_record(settings, history) | record | {"files": {name: getattr(args, name) for name in FILES}}
    )


def _require_inputs(args: argparse.Namespace, objective: str) -> None:
    if objective != F_OBJECTIVE:
        if not (args.mert and args.dev):
            raise InputError(
                "Tuning to BLEU needs a MERT set and a development set. Add --mert SRC REF and --dev SRC REF."
            )
    elif not args.gold:
        raise InputError(
            "Tuning to F needs gold links. Add --gold SRC TGT LINKS, or choose another --objective."
        )
