"""workbench tune SRC TGT [--method joint] --objective f|pb|nb"""

import argparse
from dataclasses import dataclass
from pathlib import Path

from alignment.engine.formats.arguments import add_extra_links, add_gold, extra_links_from, gold_from
from alignment.engine.tuning.checkpoint import CheckpointFile
from alignment.engine.tuning.settings import F_OBJECTIVE, TuneSettings
from translation.engine.evalset import EvalSet
from translation.engine.settings import SHORT_NAMES, SYSTEMS, SystemSettings
from workbench.commands.terminal import add_encoding, add_settings, add_threads, write_json
from workbench.core.corpus import Bitext
from workbench.core.errors import InputError
from workbench.core.options import Option, option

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
    objective = SHORT_NAMES.get(args.objective, args.objective)
    settings = TuneSettings.for_inputs(vars(args) | {"objective": objective}, bool(args.extra_links))
    _require_inputs(args, settings.objective)
    text, gold = Bitext.read(args.source, args.target, args.encoding), gold_from(args)
    mert = dev = None
    if settings.objective != F_OBJECTIVE:
        mert, dev = (EvalSet.read(paths, args.encoding) for paths in (args.mert, args.dev))

    from translation.engine.recipes import tune_aligner
    from translation.engine.training import TrainingText

    result = tune_aligner(
        TrainingText.of(text),
        settings,
        gold=gold,
        mert=mert,
        dev=dev,
        system=SystemSettings.pick(vars(args)),
        extra=extra_links_from(args, text, gold),
        checkpoint=args.checkpoint and CheckpointFile(args.checkpoint),
    )
    result.files = {name: getattr(args, name) for name in FILES}
    write_json(result.to_json())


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
