"""A real server with its worker, driven over HTTP on this computer. Reads /proc, so it needs Linux."""

import os
import re
import subprocess
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import requests

from benchmarks.measure import WORKBENCH, Cost, cpu_seconds

JOB_SECONDS = 3600


class Client:
    """One person's session."""

    def __init__(self, link: str) -> None:
        self.origin = link.partition("/signin/")[0]
        self.session = requests.Session()
        self.session.trust_env = False
        self.call("get", "/signin/")
        self.call("post", "/signin/", data={"link": link})

    def call(self, method: str, path: str, **options: Any) -> requests.Response:
        headers = {"X-CSRFToken": self.session.cookies.get("workbench_csrf") or ""}
        response = self.session.request(method, self.origin + path, headers=headers, timeout=300, **options)
        if not response.ok:
            raise RuntimeError(f"{method} {path}: {response.status_code} {response.text[:300]}")
        return response

    def post(self, path: str, **values: Any) -> Any:
        """Paths among the values are sent as files."""
        with ExitStack() as stack:
            files = {
                name: stack.enter_context(v.open("rb")) for name, v in values.items() if isinstance(v, Path)
            }
            data = {name: value for name, value in values.items() if name not in files}
            return self.call("post", path, data=data, files=files).json()

    def wait(self, project: str) -> None:
        """Until the project has no active job."""
        deadline = time.monotonic() + JOB_SECONDS
        while time.monotonic() < deadline:
            jobs = self.call("get", f"/api{project}jobs/").json()["results"]
            if failed := [job for job in jobs if job["status"] == "failed"]:
                raise RuntimeError(f"{failed[0]['title']}: {failed[0]['error']}")
            if not any(job["status"] in ("queued", "running") for job in jobs):
                return
            time.sleep(0.25)
        raise RuntimeError("a job did not end")


class Server:
    def __init__(self, pid: int, link: str) -> None:
        self.pid = pid
        self.owner = Client(link)

    def _processes(self) -> list[Path]:
        children = (path.read_text().split() for path in Path(f"/proc/{self.pid}/task").glob("*/children"))
        return [Path(f"/proc/{pid}") for pid in (self.pid, *(pid for pids in children for pid in pids))]

    def _cpu(self) -> float:
        return sum(cpu_seconds(int(process.name)) for process in self._processes())

    @contextmanager
    def costing(self) -> Iterator[list[Cost]]:
        """Puts the block's cost into the list: CPU of the server and its worker, and the larger peak."""
        for process in self._processes():
            (process / "clear_refs").write_text("5")  # resets the peak
        costs: list[Cost] = []
        cpu, began = self._cpu(), time.perf_counter()
        yield costs
        status = "".join((process / "status").read_text() for process in self._processes())
        peak = max(map(int, re.findall(r"VmHWM:\s*(\d+)", status))) / 1024
        costs.append(Cost(self._cpu() - cpu, time.perf_counter() - began, peak))


@contextmanager
def serving(folder: Path) -> Iterator[Server]:
    command = [*WORKBENCH, "serve", "--port", "0", "--no-demo"]
    environment = os.environ | {"WORKBENCH_DATA": str(folder)}
    with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True) as process:
        try:
            assert process.stdout
            yield Server(process.pid, next(line.strip() for line in process.stdout if "/signin/#" in line))
        finally:
            process.terminate()
