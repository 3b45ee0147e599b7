"""Jobs, the API and pages of a project with its own systems, through a real server."""

import time
from argparse import Namespace
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from urllib.parse import quote

from benchmarks.measure import WORKBENCH, Cost, emptied, report, run
from benchmarks.project import Project, p95
from benchmarks.server import serving
from benchmarks.workloads import Workload
from workbench.core.text import read_lines

PEOPLE, SAVES = 50, 20  # each saves once a second
SYSTEMS = ("pb-msd", "nb-graph")
TAG = {"side": "output", "start": 0, "end": 1, "category": "Punctuation", "severity": ""}
PAGES = """
    settings/ people/ jobs/ jobs/{job}/ corpora/ corpora/new/ corpora/{train}/?page=900
    corpora/{train}/?word={word} corpora/{test}/ alignment/ alignments/new/ alignments/import/
    alignments/symmetrize/ alignments/{joint}/?line=900&view=matrix alignments/{joint}/?word={word}
    alignments/{joint}/?other={other}&order=differences gold-sets/new/ gold-sets/{gold}/ tuning-runs/new/
    tuning-runs/{run}/ translation/ systems/new/ systems/{pb-msd}/ outputs/new/ outputs/upload/
    outputs/{output}/ outputs/{output}/rebuild/ outputs/{rebuilt}/effect/ system-exports/new/
    system-exports/{export}/ comparisons/{test}/ comparisons/{test}/?category=* comparisons/{test}/analysis/
    studies/ studies/new/ campaigns/ campaigns/new/ campaigns/import/ campaigns/{links}/
    campaigns/{links}/edit/ campaigns/{links}/adjudicate/ campaigns/{corrections}/results/
    campaigns/{corrections}/results/freeze/ campaigns/{errors}/tasks/ campaigns/{errors}/results/
    campaigns/{errors}/results/sentences/?system=pb-msd schemes/ schemes/new/ schemes/mqm/ work/
    work/{links}/ work/{errors}/items/ tasks/{task}/
    corpora/summary/ alignment/summary/ translation/summary/ campaigns/summary/ jobs/summary/
"""
API = """
    corpora/ corpora/{train}/pairs/ alignments/ alignments/{joint}/pairs/ alignments/{joint}/scores/ systems/
    outputs/ outputs/{output}/sentences/ comparisons/{test}/ comparisons/{test}/analysis/ campaigns/ work/
    tasks/ jobs/
"""


def web(data: Workload, arguments: Namespace) -> None:
    folder = emptied(data / "server")
    with serving(folder) as server:
        project = Project(server, data)
        made = _build(project)
        _trace_and_rebuild(project, made)
        _annotate(project, made)
        _export(project, made)
        _visit_pages(project, made)
        _save_under_load(project, made)
    _archive(data, folder, project.id)


def _build(project: Project) -> dict[str, int]:
    made = {"train": project.upload("train", "import the training text")}
    made |= {part: project.upload(part) for part in ("mert", "dev", "test")}
    made["joint"] = project.make("alignments", "align: joint", corpus=made["train"])
    made["other"] = project.make(
        "alignments", "align: discriminative", corpus=made["train"], method="discriminative"
    )
    sets = {"alignment": made["joint"], "mert": made["mert"], "test_set": made["test"]}
    for system in SYSTEMS:
        made[system] = project.make("systems", f"build, tune and score {system}", system=system, **sets)
    return made


def _trace_and_rebuild(project: Project, made: dict[str, int]) -> None:
    """The first trace is the server's first use of a kernel. A page would have asked for that in advance."""
    outputs = {own["name"]: own["id"] for own in project.read("outputs/")["results"]}
    made["output"], made["rival"] = (outputs[system] for system in SYSTEMS)
    for system in SYSTEMS:
        for interface in ("page", "API"):
            project.visit(interface, f"outputs/{outputs[system]}/trace/?line={{visit}}&side=source")
    address = f"outputs/{made['output']}"
    line = next(
        line for line in range(1, 100) if project.read(f"{address}/trace/?line={line}&side=source")["pairs"]
    )
    made["corrections"] = project.make(
        f"{address}/correct", "send a trace to a campaign", line=line, side="source"
    )
    while task := project.draw(project.owner, made["corrections"]):
        project.save(
            project.owner, task, {"links": [[*link, True] for link in task["content"]["suggestions"][1:]]}
        )
    made["rebuilt"] = project.make(f"{address}/rebuild", "rebuild pb-msd from corrected links, and score it")


def _annotate(project: Project, made: dict[str, int]) -> None:
    made["links"] = project.make("campaigns", "open a link campaign", kind="links", size=500)
    outputs = [made["output"], made["rival"]]
    made["errors"] = project.make(
        "campaigns", "open a campaign of error tags", kind="errors", outputs=outputs
    )
    while task := project.draw(project.owner, made["errors"]):
        sheets = [{"tags": [TAG]} if own["tokens"] else {"clean": True} for own in task["content"]["outputs"]]
        project.save(project.owner, task, {"outputs": sheets})
        made["task"] = task["id"]
    made["gold"] = project.owner.post(f"{project.api}results/{made['corrections']}/freeze/")["gold_sets"][0][
        "id"
    ]
    made["run"] = project.make(
        "tuning-runs", "tune to F, 2 evaluations", corpus=made["train"], gold=made["gold"], evaluations=2
    )


def _export(project: Project, made: dict[str, int]) -> None:
    for kind in ("pharaoh", "naacl"):
        project.download(f"alignments/{made['joint']}/files/{kind}/", f"export the links as {kind}")
    project.download(f"results/{made['errors']}/files/mqm.tsv/", "export error tags as MQM")
    for kind in ("arpa", "n-best", "moses"):
        values = {"system": made["pb-msd"], "format": kind, "test_set": made["mert"]}
        made["export"] = project.make("system-exports", f"export pb-msd: {kind}", **values)


def _visit_pages(project: Project, made: dict[str, int]) -> None:
    lines = read_lines(project.data.text("test")[0])
    ((commonest, _),) = Counter(" ".join(lines).split(" ")).most_common(1)
    known = {**made, "word": quote(commonest), "job": project.read("jobs/")["results"][0]["id"]}
    for interface, paths in (("page", ["", *PAGES.split()]), ("API", API.split())):
        for path in paths:
            project.visit(interface, path.format_map(known))
        project.visit(interface, f"systems/{made['pb-msd']}/translate/", text=lines[0])


def _save_under_load(project: Project, made: dict[str, int]) -> None:
    people = [project.invite(f"load {number}", "annotator") for number in range(PEOPLE)]
    tasks = [project.draw(person, made["links"]) for person in people]
    sets = {"corpus": made["train"], "mert": made["mert"], "dev": made["dev"]}
    job = project.owner.post(f"{project.api}tuning-runs/", objective="pb-distance", evaluations=1000, **sets)[
        "job"
    ]

    def work(number: int) -> list[float]:
        times, start = [], time.monotonic() + number / PEOPLE
        for sequence in range(SAVES):
            time.sleep(max(0, start + sequence - time.monotonic()))
            answer = {"links": [[0, 0, sequence % 2 == 0]]}
            times.append(project.save(people[number], tasks[number], answer, "open", sequence))
        return times

    with ThreadPoolExecutor(PEOPLE) as pool:
        times = [each for person in pool.map(work, range(PEOPLE)) for each in person]
    project.owner.post(f"{project.api}jobs/{job['id']}/cancel/")
    name, cost = f"save a link: {PEOPLE} people, during tuning", Cost(None, p95(times), None)
    report(project.data, "API", name, cost, f"p95 of {len(times):,}; none failed")


def _archive(data: Workload, served: Path, project: int) -> None:
    for writer, reader in ((["backup"], "restore"), (["export_project", project], "import_project")):
        scratch = emptied(data / "archive")
        file = scratch / "archive.zip"
        cost = run([*WORKBENCH, *writer, file], data / "out", WORKBENCH_DATA=str(served))
        report(data, "command", str(writer[0]), cost, f"{file.stat().st_size / 2**20:,.0f} MiB")
        cost = run([*WORKBENCH, reader, file], data / "out", WORKBENCH_DATA=str(scratch / "data"))
        report(data, "command", reader, cost)
    emptied(data / "archive")
