"""Time the product through each interface, beside the peers given. Prints a Markdown table."""

import argparse
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks import (
    aligning,
    comparing,
    interfaces,
    neural,
    phrase_based,
    scale,
    studies,
    translating,
    tuning_gains,
    web,
)
from benchmarks.measure import print_head
from benchmarks.workloads import DATA, SOURCES, lay_out
from translation.engine.settings import SYSTEMS

SUITES = {
    "joint": aligning.joint,
    "neural": neural.neural,
    "pipe": aligning.pipe,
    "large": aligning.large,
    "threads": aligning.threads,
    "ibm4": aligning.ibm4,
    "discriminative": aligning.discriminative,
    "systems": translating.systems,
    "opening": translating.opening,
    "language-model": phrase_based.language_model,
    "tables": phrase_based.tables,
    "search": phrase_based.search,
    "moses-loop": phrase_based.moses_loop,
    "export": phrase_based.export,
    "bleu-loop": translating.bleu_loop,
    "tuned-joint": tuning_gains.tuned_joint,
    "first-use": translating.first_use,
    "scale": scale.scale,
    "web": web.web,
    "interfaces": interfaces.interfaces,
    "comparison": comparing.comparison,
    "many-outputs": comparing.many_outputs,
    "studies": studies.short_studies,
}
PEERS = {
    "--eflomal": "the eflomal-align program, for joint",
    "--fast-align": "the fast_align program, for joint",
    "--torch": "a Python with torch and transformers, to time awesome-align's encoder for neural",
    "--mgiza": "the folder with mgiza, mkcls, plain2snt and snt2cooc, for ibm4",
    "--lmplz": "KenLM's lmplz program, with build_binary beside it, for language-model",
    "--moses": "the folder with Moses's bin and scripts, for tables, moses-loop and export",
    "--moses2": "the moses2 program, for search and export; needs --moses",
}


def absolute(path: str) -> Path:
    """Some peers run in a folder of their own."""
    return Path(path).absolute()


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks", description=__doc__)
    parser.add_argument(
        "--data", nargs="+", choices=SOURCES, default=["europarl-1k", "europarl", "hansards", "acquis"]
    )
    usual = [suite for suite in SUITES if suite not in ("large", "tuned-joint")]
    parser.add_argument("--only", nargs="+", choices=SUITES, default=usual, help="the suites to run")
    parser.add_argument(
        "--systems", nargs="+", choices=SYSTEMS, help="for the suites systems and tuned-joint"
    )
    parser.add_argument("--seeds", type=int, default=1, help="likewise")
    parser.add_argument("--keep", type=absolute, metavar="DIR", help="keep the files here")
    peers = parser.add_argument_group("peers, each timed in the suites named")
    for flag, text in PEERS.items():
        peers.add_argument(flag, type=absolute, metavar="PATH", help=text)
    arguments = parser.parse_args()
    if arguments.moses2 and not arguments.moses:
        parser.error("--moses2 decodes with Moses's tables. Give --moses too.")
    print_head()
    with TemporaryDirectory() as scratch:
        for name in arguments.data:
            workload = lay_out(name, DATA, arguments.keep or Path(scratch))
            for suite in arguments.only:
                SUITES[suite](workload, arguments)


main()
