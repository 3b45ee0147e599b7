"""workbench train SRC TGT LINKS --system NAME --out DIR"""

import argparse
from dataclasses import replace
from pathlib import Path

from alignment.engine.formats.arguments import add_link_settings, link_settings
from alignment.engine.formats.reading import read_links
from translation.engine.evalset import EvalSet
from translation.engine.model import Factored, TrainingSide, Treebank
from translation.engine.settings import SystemSettings, for_moses_weights
from workbench.commands.terminal import add_encoding, add_settings, add_threads
from workbench.core import store
from workbench.core.corpus import Bitext, Corpus
from workbench.core.tagging.factors import split_factors
from workbench.core.text import read_lines

SIDES = ("source", "target")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("source", metavar="SRC", help="tokenised source text")
    parser.add_argument("target", metavar="TGT", help="its tokenised translation")
    parser.add_argument("links", metavar="LINKS", help="their links, in any link format")
    parser.add_argument("--out", required=True, type=Path, metavar="DIR", help="a new folder for the system")
    parser.add_argument(
        "--mert", nargs="+", metavar="FILE", help="source and references to tune the weights on"
    )
    parser.add_argument(
        "--weights", metavar="FILE", help="a moses.ini whose weights replace the default ones"
    )
    text = "codes such as es en, for lemmas and for `translate --raw`"
    parser.add_argument("--languages", nargs=2, default=("", ""), metavar=("SRC", "TGT"), help=text)
    text = "the sides whose tokens are word|POS|lemma, in the training and tuning text"
    parser.add_argument("--factors", nargs="+", choices=SIDES, default=(), help=text)
    for side in SIDES:
        parser.add_argument(f"--{side}-treebank", metavar="FILE", help=f"CoNLL-U to train a {side} tagger on")
    language_model = parser.add_mutually_exclusive_group()
    text = "more tokenised target text for the language model"
    language_model.add_argument("--monolingual", nargs="+", metavar="FILE", help=text)
    language_model.add_argument("--arpa", metavar="FILE", help="a language model to use as it is")
    add_settings(parser, SystemSettings)
    add_link_settings(parser, "links")
    add_encoding(parser)
    add_threads(parser)


def run(args: argparse.Namespace) -> None:
    from translation.engine.lm.arpa import read_arpa
    from translation.engine.recipes import build_system
    from translation.engine.training import TrainingText

    settings = SystemSettings.pick(for_moses_weights(vars(args)) if args.weights else vars(args))
    store.require_free(args.out)
    text = Bitext.read(args.source, args.target, args.encoding)
    links = read_links(args.links, text, link_settings(args, "links"), args.encoding)
    mert = _read_mert(args) if args.mert else None
    sides = []
    for side, corpus, language in zip(SIDES, (text.source, text.target), args.languages, strict=True):
        factors = split_factors(corpus, getattr(args, side)) if side in args.factors else (corpus,)
        path = getattr(args, f"{side}_treebank")
        treebank = Treebank(Path(path).name, read_lines(path, args.encoding)) if path else None
        sides.append(TrainingSide(Factored(*factors), language, treebank))
    extra = (line for path in args.monolingual or () for line in read_lines(path, args.encoding))
    lm = read_arpa(args.arpa, args.encoding) if args.arpa else None
    system = build_system(
        TrainingText(sides[0], sides[1], Corpus.from_lines(extra), lm),
        links,
        settings,
        mert=mert,
        weights=args.weights and Path(args.weights),
    )
    inputs = ("source", "target", "links", "mert", "weights", "monolingual", "arpa")
    files = {name: getattr(args, name) for name in inputs}
    replace(system, training={**system.training, "files": files}).save(args.out)


def _read_mert(args: argparse.Namespace) -> EvalSet:
    mert = EvalSet.read(args.mert, args.encoding)
    if "source" in args.factors:
        words, tags, lemmas = split_factors(mert.text().words, args.mert[0])
        mert = EvalSet(list(words.lines()), mert.references, tags, lemmas)
    if "target" in args.factors:
        files = zip(mert.references, args.mert[1:], strict=True)
        references = [split_factors(Corpus.from_lines(lines), name)[0] for lines, name in files]
        mert = mert._replace(references=[list(words.lines()) for words in references])
    return mert
