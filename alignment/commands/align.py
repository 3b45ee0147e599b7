import argparse
from functools import partial
from pathlib import Path

from alignment.engine.contract import Aligned, SavedModel, Tuned
from alignment.engine.formats.arguments import add_extra_links, add_gold, extra_links_from, gold_from
from alignment.engine.formats.arriving import arriving_pairs
from alignment.engine.formats.writing import FORMATS, WITH_WORDS, format_links
from alignment.engine.links import Links
from alignment.engine.methods import align, align_batches, implied_method, load_model, with_implied
from alignment.engine.settings import AlignSettings
from alignment.engine.table import all_options, require_taken
from alignment.engine.weight_files import read_weights
from workbench.commands.terminal import add_encoding, add_settings, add_threads, write_lines
from workbench.core.compute.memory import use_one_heap
from workbench.core.corpus import Bitext
from workbench.core.progress import note
from workbench.core.store import require_free

INPUT_FLAGS = {"weights": "weights", "extra_links": "extra", "model": "model", "save_model": "model"}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    text = (
        "tokenised text, a sentence per line; without TGT, lines of `source ||| target`; - is standard input"
    )
    parser.add_argument("source", metavar="SRC", help=text)
    # With nargs="?", argparse would no longer take a flag between the two files.
    parser.add_argument("target", metavar="[TGT]", help="its translation, line by line").required = False
    add_settings(parser, AlignSettings)
    add_gold(parser)
    parser.add_argument("--weights", metavar="FILE", help="the JSON of `tune`, which names its method")
    add_extra_links(parser)
    parser.add_argument(
        "--save-model", type=Path, metavar="DIR", help="save the trained aligner in a new folder"
    )
    parser.add_argument(
        "--model", type=Path, metavar="DIR", help="apply a saved aligner, and answer each line as it arrives"
    )
    text = "how to write the links (default: pharaoh); naacl gives each link's confidence, if any"
    parser.add_argument("--format", choices=FORMATS, default="pharaoh", help=text)
    add_encoding(parser)
    add_threads(parser)


def run(args: argparse.Namespace) -> None:
    use_one_heap()
    if args.method:
        _refuse_unused(args, args.method)  # before any file is read
    weights = read_weights(args.weights, args.encoding) if args.weights else None
    settings = _settings(args, weights)
    if args.save_model:
        require_free(args.save_model)
    if args.model and not args.extra_links:
        _apply(args, settings, weights, load_model(settings.method, args.model))
        return
    model = load_model(settings.method, args.model) if args.model else None
    if args.target is None:
        text = Bitext.read_pairs(args.source, args.encoding)
    else:
        text = Bitext.read(args.source, args.target, args.encoding)
    gold = gold_from(args)
    extra = extra_links_from(args, text, gold)
    write_next = partial(_Output(args.format).write, text=text)
    aligned = align(text, settings, gold, weights=weights, extra=extra, model=model, spill=write_next)
    _report(args, settings, aligned)
    write_next(aligned.links)


def _apply(
    args: argparse.Namespace, settings: AlignSettings, weights: Tuned | None, model: SavedModel
) -> None:
    """Stream through a saved aligner, after teaching it any gold."""
    if args.gold or args.save_model:
        taught = align(Bitext.from_pairs([]), settings, gold_from(args), weights=weights, model=model)
        _report(args, settings, taught)
        assert taught.model is not None  # a method that is given a model gives one back
        model = taught.model
    output, batches = _Output(args.format), arriving_pairs(args.source, args.target, args.encoding)
    for text, links in align_batches(batches, settings, model, weights):
        output.write_batch(links, text)


def _report(args: argparse.Namespace, settings: AlignSettings, aligned: Aligned) -> None:
    """Tell the scores, and save the aligner if asked."""
    if aligned.scores:
        how = "cross-validated on" if settings.entry.learns_from_gold else "on"
        figures = "precision {:.1f}, recall {:.1f}, F {:.1f}, AER {:.1f}".format(*aligned.scores)
        note(f"Scores {how} the gold pairs: {figures}.")
    if args.save_model:
        assert aligned.model is not None
        aligned.model.save(args.save_model)


class _Output:
    """Standard output, which gets the links of one run of pairs after another."""

    def __init__(self, format: str) -> None:
        self.format, self.pairs_written = format, 0

    def write(self, links: Links, text: Bitext) -> None:
        """Write the links of the next pairs of the whole `text`."""
        rows = range(self.pairs_written, self.pairs_written + len(links))
        self.write_batch(links, text.select(rows) if self.format in WITH_WORDS else None)

    def write_batch(self, links: Links, pairs: Bitext | None) -> None:
        write_lines(format_links(links, self.format, pairs, self.pairs_written))
        self.pairs_written += len(links)


def _settings(args: argparse.Namespace, weights: Tuned | None) -> AlignSettings:
    method = args.method or implied_method(weights, args.model, bool(args.extra_links))
    _refuse_unused(args, method)
    return AlignSettings.pick(
        with_implied(vars(args), method, weights, bool(args.model)) | {"method": method}
    )


def _refuse_unused(args: argparse.Namespace, method: str) -> None:
    """Refuse any flag that the method would ignore."""
    flags = {name: name for name in all_options() if name != "method"} | INPUT_FLAGS
    for flag, name in flags.items():
        if getattr(args, flag) is not None:
            require_taken(method, name, f"--{flag.replace('_', '-')}", "--method")
