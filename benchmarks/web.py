"""Jobs, the API and pages, through a real server."""

import random
import shutil
import time
from argparse import Namespace
from concurrent.futures import ThreadPoolExecutor
from statistics import quantiles
from typing import Any

from benchmarks.measure import Cost, report
from benchmarks.server import Client, Server, serving
from benchmarks.workloads import Workload, write_lines
from workbench.core.text import read_lines

VISITS = 20
PEOPLE, SAVES = 50, 20  # each saves once a second
JUDGMENTS = 100_000


class Project:
    def __init__(self, server: Server, data: Workload) -> None:
        self.server, self.owner, self.data = server, server.owner, data
        languages = dict(zip(("source_language", "target_language"), data.languages, strict=True))
        self.url = f"/projects/{self.owner.post('/api/projects/', name=data.name, **languages)['id']}/"

    def make(self, path: str, work: str = "", **values: Any) -> int:
        """Create something through the API, and wait for its jobs."""
        with self.server.costing() as costs:
            made = self.owner.post(f"/api{self.url}{path}/", **values)
            self.owner.wait(self.url)
        if work:
            report(self.data, "API and job", work, costs[0])
        return int(made["id"])

    def upload(self, part: str) -> int:
        source, target = self.data.text(part)
        purpose, work = ("training", "import the training text") if part == "train" else ("evaluation", "")
        return self.make(
            "corpora", work, source=source, target=target, text_form="tokenized", purpose=purpose
        )

    def visit(self, interface: str, path: str, method: str = "get", **options: Any) -> None:
        url = f"{'/api' * (interface == 'API')}{self.url}{path}"
        first, *later = (_seconds(self.owner, method, url, **options) for _ in range(VISITS + 1))
        report(self.data, interface, f"/{path}", Cost(None, _p95(later), None), f"p95; first {first:.3f}")


def _seconds(client: Client, method: str, url: str, **options: Any) -> float:
    began = time.perf_counter()
    client.call(method, url, **options)
    return time.perf_counter() - began


def _p95(seconds: list[float]) -> float:
    return quantiles(seconds, n=20, method="inclusive")[-1]


def web(data: Workload, arguments: Namespace) -> None:
    shutil.rmtree(data / "server", ignore_errors=True)
    with serving(data / "server") as server:
        project = Project(server, data)
        made = _build(project)
        _visit_pages(project, made)
        _save_under_load(project, made)


def _build(project: Project) -> dict[str, int]:
    made = {part: project.upload(part) for part in ("train", "mert", "dev", "test")}
    made["joint"] = project.make("alignments", "align: joint", corpus=made["train"])
    made["other"] = project.make(
        "alignments", "align: discriminative", corpus=made["train"], method="discriminative"
    )
    for system in ("pb-msd", "nb-graph"):
        values = {
            "alignment": made["joint"],
            "system": system,
            "mert": made["mert"],
            "test_set": made["test"],
        }
        made[system] = project.make("systems", f"build, tune and score {system}", **values)
    made["links"] = project.make("campaigns", "open a link campaign", kind="links", size=500)
    file = write_lines(project.data / "judgments.csv", _random_judgments())
    made["judged"] = project.make("imported-campaigns", f"import {JUDGMENTS:,} random judgments", file=file)
    return made


def _random_judgments() -> list[str]:
    draw = random.Random(1)
    header = (
        "srclang,trglang,srcIndex,segmentId,judgeId,system1Id,system1rank,system2Id,system2rank,rankingID"
    )
    rows = []
    for number in range(JUDGMENTS):
        segment, (first, second) = draw.randrange(2000), draw.sample("ABCDEFGH", 2)
        ranks = f"{first},{draw.randint(1, 2)},{second},{draw.randint(1, 2)}"
        rows.append(f"xx,yy,{segment + 1},{segment + 1},judge{draw.randrange(40)},{ranks},{number}")
    return [header, *rows]


def _visit_pages(project: Project, made: dict[str, int]) -> None:
    line = read_lines(project.data.text("test")[0])[0]
    joint, word = f"alignments/{made['joint']}/", line.split(" ")[0]
    for path in (
        *("", "corpora/", "alignment/", "translation/", "campaigns/", "jobs/"),
        *(f"corpora/{made['train']}/?{query}" for query in ("page=900", f"word={word}")),
        *(
            f"{joint}?{query}"
            for query in ("line=900&view=matrix", f"other={made['other']}&order=differences")
        ),
        f"{joint}?word={word}",
        *(f"corpora/{made['test']}/", f"systems/{made['pb-msd']}/", f"comparisons/{made['test']}/"),
        *(f"campaigns/{made['links']}/", f"campaigns/{made['judged']}/results/"),
    ):
        project.visit("page", path)
    for path in (f"corpora/{made['train']}/pairs/", f"{joint}pairs/", f"comparisons/{made['test']}/"):
        project.visit("API", path)
    for interface in ("page", "API"):
        project.visit(interface, f"systems/{made['pb-msd']}/translate/", "post", data={"text": line})


def _save_under_load(project: Project, made: dict[str, int]) -> None:
    api = f"/api{project.url}"
    invitations = [
        project.owner.post(f"{api}members/", name=f"load {n}", roles="annotator") for n in range(PEOPLE)
    ]
    people = [Client(invitation["link"]) for invitation in invitations]
    tasks = [person.post(f"{api}work/{made['links']}/draw/")["tasks"][0] for person in people]
    sets = {"corpus": made["train"], "mert": made["mert"], "dev": made["dev"]}
    job = project.owner.post(f"{api}tuning-runs/", objective="pb-distance", evaluations=1000, **sets)["job"]

    def work(number: int) -> list[float]:
        task, seconds, start = tasks[number], [], time.monotonic() + number / PEOPLE
        for sequence in range(SAVES):
            time.sleep(max(0, start + sequence - time.monotonic()))
            answer = {**task["answer"], "links": [[0, 0, sequence % 2 == 0, "manual"]]}
            change = {
                "writer": "load",
                "sequence": sequence,
                "revision": 0,
                "answer": answer,
                "state": "open",
            }
            seconds.append(_seconds(people[number], "put", f"{api}tasks/{task['id']}/", json=change))
        return seconds

    with ThreadPoolExecutor(PEOPLE) as pool:
        seconds = [each for person in pool.map(work, range(PEOPLE)) for each in person]
    project.owner.post(f"{api}jobs/{job['id']}/cancel/")
    work_name = f"save a link: {PEOPLE} people, during tuning"
    report(
        project.data,
        "API",
        work_name,
        Cost(None, _p95(seconds), None),
        f"p95 of {len(seconds):,}; none failed",
    )
