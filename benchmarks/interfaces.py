"""One feature through each of its interfaces, at a size that follows the workload's."""

import random
import sys
from argparse import Namespace

from benchmarks.measure import WORKBENCH, emptied, report, run
from benchmarks.project import Project
from benchmarks.server import serving
from benchmarks.workloads import Workload, write_lines
from workbench.core.text import read_lines

MOST_SCORES, SYSTEMS, JUDGES = 100_000, 16, 100
SPAN = '"[{""start_i"":1,""end_i"":5,""severity"":""minor""}]"'
ALIGN_IN_PYTHON = "import sys, workbench; workbench.align(*sys.argv[1:3]).write(sys.argv[3])"


def interfaces(data: Workload, arguments: Namespace) -> None:
    links = data / "interfaces.links"
    python = [sys.executable, "-c", ALIGN_IN_PYTHON, *data.text("train"), links]
    report(data, "library", "align", run(python, data / "out"))
    for command in ("lexicon", "score_pairs"):
        report(data, "command", command, run([*WORKBENCH, command, *data.text("train"), links], data / "out"))
    with serving(emptied(data / "server")) as server:
        project = Project(server, data)
        corpus = project.upload("train")
        _use_links(project, project.make("alignments/import", corpus=corpus, links=links))
        _rank_scores(project, min(MOST_SCORES, len(read_lines(links))))


def _use_links(project: Project, alignment: int) -> None:
    for interface in ("page", "API"):
        for path in ("dictionary/", "worst-pairs/"):
            project.visit(interface, f"alignments/{alignment}/{path}")


def _rank_scores(project: Project, count: int) -> None:
    """Random ESA scores, of which every other one has a span."""
    data, draw = project.data, random.Random(1)
    rows = [
        f"judge{draw.randrange(JUDGES)},system{number % SYSTEMS},{number // SYSTEMS},TGT,eng,ces,"
        f"{draw.randint(0, 100)},document,False,{draw.choice([SPAN, '[]'])},1,2"
        for number in range(count)
    ]
    file = write_lines(data / "esa.csv", rows)
    report(
        data, "command", f"judgments: {count:,} scores", run([*WORKBENCH, "judgments", file], data / "out")
    )
    campaign = project.make("imported-campaigns", f"import {count:,} scores", file=file)
    project.download(f"results/{campaign}/files/ranking.csv/", "rank them")
    project.visit("page", f"campaigns/{campaign}/results/")
    project.visit("API", f"results/{campaign}/")
