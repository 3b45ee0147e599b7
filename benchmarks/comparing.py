"""Outside systems' outputs: scoring, comparing, and 100,000 random judgments of them."""

import random
import shutil
import sys
import time
from argparse import Namespace
from collections.abc import Callable
from functools import cache
from pathlib import Path

from benchmarks.measure import WORKBENCH, emptied, report, report_peer, run
from benchmarks.project import Project
from benchmarks.server import serving
from benchmarks.workloads import Workload, write_lines
from translation.engine.metrics.table import METRICS

OUTPUTS = ("jhu-pbmt", "uedin-nmt", "online-B", "PJATK")
JUDGMENTS, JUDGES, LINES = 100_000, 40, 2001
PEOPLE_PER_ITEM = 9  # six pairs of outputs on each line then leave some of the places open


def comparison(data: Workload, arguments: Namespace) -> None:
    """The outputs are the same whatever the workload, so this runs once."""
    _compare(data.origin.with_name("outputs"), data.folder.with_name("outputs"))


@cache
def _compare(origin: Path, scratch: Path) -> None:
    data = Workload("outputs", origin, emptied(scratch), ("lv", "en"))
    _score(data)
    with serving(data / "server") as server:
        project = Project(server, data)
        files = {"source": origin / "source.lv", "target": origin / "reference.en"}
        test_set = project.make("corpora", purpose="evaluation", **files)
        outputs = _upload(project, test_set)
        file = write_lines(data / "judgments.csv", _random_rankings())
        imported = project.make(
            "imported-campaigns", f"import {JUDGMENTS:,} judgments", file=file, test_set=test_set
        )
        _visit(project, test_set, imported)
        for name in ("wmt.csv", "all.jsonl"):
            project.download(f"results/{imported}/files/{name}/", f"export the judgments as {name}")
        with server.costing() as costs:
            project.owner.call("delete", f"{project.api}imported-campaigns/{imported}/")
        report(data, "API", "delete the import", costs[0])
        _judge_live(project, test_set, outputs)


def many_outputs(data: Workload, arguments: Namespace) -> None:
    """WMT24's fifteen English-Czech outputs, whatever the workload."""
    _compare_many(data.origin.with_name("wmt24-en-cs"), data.folder.with_name("wmt24-en-cs"))


@cache
def _compare_many(origin: Path, scratch: Path) -> None:
    data = Workload("wmt24-en-cs", origin, emptied(scratch), ("en", "cs"))
    outputs, reference = sorted((origin / "outputs").iterdir()), origin / "refA.txt"
    metrics = ["--metrics", "bleu", "chrf"]
    ours = run([*WORKBENCH, "score", outputs[0], reference, "--also", *outputs[1:], *metrics], data / "out")
    report(data, "command", "score --also: BLEU and chrF of 15 outputs", ours)
    peer = run([sys.executable, "-m", "sacrebleu", reference, "-i", *outputs, *metrics], data / "out")
    report_peer(data, "sacrebleu: the same", peer, ours)
    archive = Path(shutil.make_archive(str(data / "outputs"), "zip", origin / "outputs"))
    with serving(data / "server") as server:
        project = Project(server, data)
        files = {"source": origin / "source.en", "target": reference, "documents": origin / "documents.tsv"}
        test_set = project.make("corpora", purpose="evaluation", **files)
        compared = f"comparisons/{test_set}/"
        with server.costing() as classified:
            with server.costing() as scored:
                with server.costing() as browsable:
                    first = project.owner.post(
                        f"{project.api}outputs/upload/", test_set=test_set, file=archive
                    )
                    page = project.owner.call("get", project.url + compared).text
                while len(project.read(f"outputs/{first['outputs'][-1]['id']}/scores/")) < len(METRICS):
                    time.sleep(0.25)
            project.owner.wait(project.url)
        assert page.count("p = ") >= len(outputs) - 1
        report(data, "API and page", "upload 15 outputs, and browse them with significance", browsable[0])
        report(data, "API and job", "the same, until every metric is there", scored[0])
        report(data, "API and job", "the same, until the error classes are there", classified[0])
        for path in (
            *(f"{compared}analysis/", compared, f"{compared}?order=differing&page={{visit}}"),
            *(
                f"{compared}?automatic=lexical&page={{visit}}",
                f"{compared}?text=vlády",
                f"{compared}ranking/",
            ),
            *(f"{compared}ranking/?domain=news", f"outputs/{first['id']}/", "translation/"),
        ):
            project.visit("page", path)


def _score(data: Workload) -> None:
    output, reference = data.origin / f"{OUTPUTS[0]}.en", data.origin / "reference.en"
    report(data, "command", "score: six metrics", run([*WORKBENCH, "score", output, reference], data / "out"))
    ours = run([*WORKBENCH, "score", output, reference, "--metrics", "ter"], data / "out")
    report(data, "command", "score: TER", ours, (data / "out").read_text().split()[1])
    peer = [sys.executable, "-m", "sacrebleu", reference, "-i", output, "-m", "ter", "--ter-case-sensitive"]
    cost = run([*peer, "--score-only", "--width", 2], data / "out")
    report_peer(data, "sacrebleu: TER", cost, ours, (data / "out").read_text().strip())


def _upload(project: Project, test_set: int) -> list[int]:
    with project.server.costing() as scored:
        with project.server.costing() as browsable:
            files = (project.data.origin / f"{name}.en" for name in OUTPUTS)
            made = [
                project.owner.post(f"{project.api}outputs/upload/", test_set=test_set, file=own)
                for own in files
            ]
            page = project.owner.call("get", f"{project.url}comparisons/{test_set}/").text
        project.owner.wait(project.url)
    assert page.count("p = ") >= len(OUTPUTS) - 1
    report(
        project.data, "API and page", "upload four outputs, and browse them with significance", browsable[0]
    )
    report(project.data, "API and job", "the same, until every metric is there", scored[0])
    return [own["id"] for own in made]


def _random_rankings() -> list[str]:
    draw, rows = random.Random(1), ["srcIndex,judgeId,system1Id,system1rank,system2Id,system2rank"]
    for _ in range(JUDGMENTS):
        first, second = draw.sample([*OUTPUTS, *"ABCD"], 2)
        ranks = f"{first},{draw.randint(1, 2)},{second},{draw.randint(1, 2)}"
        rows.append(f"{draw.randint(1, LINES)},judge{draw.randrange(JUDGES)},{ranks}")
    return rows


def _visit(
    project: Project, test_set: int, campaign: int, change: Callable[[], object] | None = None
) -> None:
    results, compared = f"campaigns/{campaign}/results/", f"comparisons/{test_set}/"
    for path in (
        *("campaigns/", results, f"{results}sentences/?first={OUTPUTS[0]}&second={OUTPUTS[1]}&verdict=first"),
        *(f"campaigns/{campaign}/tasks/", compared, f"{compared}?verdict=worse&order=gain&text=the"),
        f"{compared}analysis/",
    ):
        project.visit("page", path, change)
    for path in (f"results/{campaign}/", f"{compared}judged/", f"{compared}agreement/"):
        project.visit("API", path, change)


def _judge_live(project: Project, test_set: int, outputs: list[int]) -> None:
    """Each view follows a save, so no result is ever kept for it."""
    values = {"kind": "judgments", "outputs": outputs, "size": LINES, "people_per_item": PEOPLE_PER_ITEM}
    campaign = project.make("campaigns", "open a campaign of judgments", **values)
    filling = [sys.executable, "-m", "benchmarks.random_judges", campaign, JUDGMENTS, JUDGES]
    served = str(project.data / "server")
    run(filling, project.data / "out", WORKBENCH_DATA=served, DJANGO_SETTINGS_MODULE="workbench.settings")
    judge = project.invite("judge", "judge")

    def judge_one() -> None:
        project.save(judge, project.draw(judge, campaign), {"verdict": "left"})

    project.visit("page", f"campaigns/{campaign}/", judge_one)
    _visit(project, test_set, campaign, judge_one)
    project.visit("API", f"work/{campaign}/draw/", judge_one, draw="1")
