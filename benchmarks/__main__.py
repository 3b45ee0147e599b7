"""Time the product through each interface, beside the peers given. Prints a Markdown table."""

import argparse
import os
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks import aligning, translating, web
from benchmarks.measure import print_head
from benchmarks.workloads import SOURCES, lay_out
from translation.engine.settings import SYSTEMS

DATA = os.environ.get("WORKBENCH_TEST_DATA", Path(__file__).parents[2] / "shared" / "data")
SUITES = {
    "joint": aligning.joint,
    "threads": aligning.threads,
    "ibm4": aligning.ibm4,
    "discriminative": aligning.discriminative,
    "systems": translating.systems,
    "opening": translating.opening,
    "search": translating.search,
    "bleu-loop": translating.bleu_loop,
    "first-use": translating.first_use,
    "web": web.web,
}


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks", description=__doc__)
    parser.add_argument(
        "--data", nargs="+", choices=SOURCES, default=["europarl-1k", "europarl", "hansards", "acquis"]
    )
    parser.add_argument("--only", nargs="+", choices=SUITES, default=list(SUITES), help="the suites to run")
    parser.add_argument("--systems", nargs="+", choices=SYSTEMS, help="for the systems suite (default: all)")
    parser.add_argument("--seeds", type=int, default=1, help="for the systems suite")
    parser.add_argument("--eflomal", type=Path, metavar="PATH", help="the eflomal-align program")
    parser.add_argument("--keep", type=Path, metavar="DIR", help="keep the files here")
    arguments = parser.parse_args()
    print_head()
    with TemporaryDirectory() as scratch:
        for name in arguments.data:
            workload = lay_out(name, Path(DATA), arguments.keep or Path(scratch))
            for suite in arguments.only:
                SUITES[suite](workload, arguments)


main()
