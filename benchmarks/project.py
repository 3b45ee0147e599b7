"""A project on a real server, whose jobs and pages are timed."""

import time
from collections.abc import Callable
from statistics import quantiles
from typing import Any

from benchmarks.measure import Cost, report
from benchmarks.server import Client, Server
from benchmarks.workloads import Workload

VISITS = 20


class Project:
    def __init__(self, server: Server, data: Workload) -> None:
        self.server, self.owner, self.data = server, server.owner, data
        languages = dict(zip(("source_language", "target_language"), data.languages, strict=True))
        self.id = self.owner.post("/api/projects/", name=data.name, **languages)["id"]
        self.url = f"/projects/{self.id}/"
        self.api = f"/api{self.url}"

    def read(self, path: str) -> Any:
        return self.owner.call("get", self.api + path).json()

    def make(self, path: str, work: str = "", **values: Any) -> int:
        """Create something through the API, and wait for its jobs."""
        with self.server.costing() as costs:
            made = self.owner.post(f"{self.api}{path}/", **values)
            self.owner.wait(self.url)
        if work:
            report(self.data, "API and job", work, costs[0])
        return int(made["id"])

    def upload(self, part: str, work: str = "") -> int:
        source, target = self.data.text(part)
        purpose = "training" if part == "train" else "evaluation"
        return self.make(
            "corpora", work, source=source, target=target, text_form="tokenized", purpose=purpose
        )

    def download(self, path: str, work: str) -> None:
        with self.server.costing() as costs:
            size = len(self.owner.call("get", self.api + path).content)
        report(self.data, "API", work, costs[0], f"{size / 2**20:,.1f} MiB")

    def visit(
        self, interface: str, path: str, change: Callable[[], object] | None = None, **posted: str
    ) -> None:
        """Time VISITS views after the first. `change` runs before each, and `{visit}` numbers them."""
        base, times = self.api if interface == "API" else self.url, []
        for visit in range(1, VISITS + 2):
            if change:
                change()
            url = base + path.format(visit=visit)
            times.append(seconds(self.owner, "post" if posted else "get", url, data=posted))
        work = f"/{path}{', after a save' * bool(change)}"
        report(self.data, interface, work, Cost(None, p95(times[1:]), None), f"p95; first {times[0]:.3f}")

    def invite(self, name: str, role: str) -> Client:
        return Client(self.owner.post(f"{self.api}members/", name=name, roles=role)["link"])

    def draw(self, person: Client, campaign: int) -> Any:
        """The person's next task, if there is one."""
        return next(iter(person.post(f"{self.api}work/{campaign}/draw/")["tasks"]), None)

    def save(
        self, person: Client, task: Any, answer: object, state: str = "done", sequence: int = 0
    ) -> float:
        """Gives the seconds that the save took."""
        change = {"writer": "load", "sequence": sequence, "revision": 0, "answer": answer, "state": state}
        return seconds(person, "put", f"{self.api}tasks/{task['id']}/", json=change)


def seconds(client: Client, method: str, url: str, **options: Any) -> float:
    began = time.perf_counter()
    client.call(method, url, **options)
    return time.perf_counter() - began


def p95(times: list[float]) -> float:
    return quantiles(times, n=20, method="inclusive")[-1]
