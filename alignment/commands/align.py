import argparse
from pathlib import Path

from alignment.engine.discriminative.arguments import add_extra_links, extra_links_from
from alignment.engine.discriminative.weights import read_weights
from alignment.engine.formats.arguments import add_gold, gold_from
from alignment.engine.formats.writing import FORMATS, format_links
from alignment.engine.settings import DISCRIMINATIVE, JOINT, METHODS_USING, AlignSettings
from workbench.commands.terminal import add_encoding, add_settings, add_threads, write_lines
from workbench.core.corpus import Bitext
from workbench.core.errors import InputError
from workbench.core.progress import note
from workbench.core.store import require_free

USED_BY = {
    **METHODS_USING,
    "weights": (DISCRIMINATIVE,),
    "extra_links": (DISCRIMINATIVE,),
    "model": (JOINT,),
    "save_model": (JOINT,),
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("source", metavar="SRC", help="tokenised text, a sentence per line")
    parser.add_argument("target", metavar="TGT", help="its translation, line by line")
    add_settings(parser, AlignSettings)
    add_gold(parser)
    parser.add_argument(
        "--weights", metavar="FILE", help="the JSON of `tune`; implies --method discriminative"
    )
    add_extra_links(parser)
    parser.add_argument(
        "--save-model", type=Path, metavar="DIR", help="save the joint aligner in a new folder"
    )
    parser.add_argument(
        "--model", type=Path, metavar="DIR", help="apply a saved joint aligner, without training"
    )
    text = "how to write the links (default: pharaoh); naacl gives the joint aligner's confidence"
    parser.add_argument("--format", choices=FORMATS, default="pharaoh", help=text)
    add_encoding(parser)
    add_threads(parser)


def run(args: argparse.Namespace) -> None:
    settings = _settings(args)
    if args.save_model:
        require_free(args.save_model)
    weights = read_weights(args.weights, args.encoding) if args.weights else None
    text = Bitext.read(args.source, args.target, args.encoding)
    gold = gold_from(args)
    extra = extra_links_from(args, text, gold)

    from alignment.engine.joint.model import JointModel
    from alignment.engine.methods import align, with_threshold

    if weights and args.threshold:
        weights = with_threshold(weights, args.threshold)
    model = JointModel.load(args.model) if args.model else None
    links, scores, model = align(text, settings, gold, weights=weights, extra=extra, model=model)
    if scores:
        how = "cross-validated on" if settings.method == JOINT else "on"
        figures = "precision {:.1f}, recall {:.1f}, F {:.1f}, AER {:.1f}".format(*scores)
        note(f"Scores {how} the gold pairs: {figures}.")
    if model and args.save_model:
        model.save(args.save_model)
    write_lines(format_links(links, args.format, text))


def _settings(args: argparse.Namespace) -> AlignSettings:
    """Refuse any option that the method would ignore."""
    method = args.method or (DISCRIMINATIVE if args.weights or args.extra_links else JOINT)
    for name, methods in USED_BY.items():
        if getattr(args, name) is not None and method not in methods:
            raise InputError(
                f"The method {method} does not use --{name.replace('_', '-')}. "
                f"Leave it out, or give --method {' or '.join(methods)}."
            )
    return AlignSettings.pick({**vars(args), "method": method})
