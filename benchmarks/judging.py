"""Judges on a real server: how soon a long document opens, and how soon their saves are acknowledged.

Run `python -m benchmarks.judging`. It needs the folder `wmt24-en-cs` of the test data, and Chromium.
"""

import argparse
import shutil
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any

from playwright.sync_api import Browser, sync_playwright

from benchmarks.project import p95, seconds
from benchmarks.server import Client, Server, serving
from benchmarks.workloads import DATA

SYSTEMS = ("Aya23", "CUNI-MH", "IKUN", "ONLINE-W")
PARAGRAPHS = range(1, 51)  # the rows after the set's marker line: news, whose paragraphs are long
JUDGES, SAVES = 100, 20  # each saves once a second
OPENINGS = 5

# The time from the start of navigation to the frame after the one that drew the document.
WATCH_OPENING = """window.opened = new Promise((resolve) => {
    const look = () => document.querySelector(".segment")
        ? setTimeout(() => resolve(performance.now()))
        : requestAnimationFrame(look);
    requestAnimationFrame(look);
})"""


class Judged:
    """WMT24's English-Czech set and four of its outputs, in a project."""

    def __init__(self, server: Server, documents: Path) -> None:
        self.owner, folder = server.owner, DATA / "wmt24-en-cs"
        project = self.owner.post("/api/projects/", name="WMT24", source_language="en", target_language="cs")
        self.url = f"/projects/{project['id']}/"
        text = {"source": folder / "source.en", "target": folder / "refA.txt", "documents": documents}
        test_set = self.make("corpora", purpose="evaluation", **text)
        self.outputs = [
            self.make("outputs/upload", test_set=test_set, name=name, file=folder / "outputs" / f"{name}.txt")
            for name in SYSTEMS
        ]

    def make(self, path: str, **values: Any) -> int:
        made = self.owner.post(f"/api{self.url}{path}/", **values)
        self.owner.wait(self.url)
        return int(made["id"])

    def campaign(self, scheme: str, **values: Any) -> int:
        values = {"kind": "errors", "outputs": self.outputs, "side_by_side": len(SYSTEMS), **values}
        return self.make("campaigns", scheme=scheme, **values)

    def invite(self, name: str) -> str:
        """Gives a new judge's link."""
        return str(self.owner.post(f"/api{self.url}members/", name=name, roles="judge")["link"])


def with_long_document(scratch: Path) -> Path:
    """The set's documents file, with `PARAGRAPHS` made one document."""
    lines = (DATA / "wmt24-en-cs" / "documents.tsv").read_text("utf-8").rstrip("\n").split("\n")
    path = scratch / "documents.tsv"
    path.write_text("\n".join("news\tlong" if row in PARAGRAPHS else line for row, line in enumerate(lines)))
    return path


def open_document(judged: Judged, browser: Browser, scheme: str) -> None:
    """Each judge is new, so the time includes dealing. The browser has the scripts already."""
    lines = f"{PARAGRAPHS[0] + 1}-{PARAGRAPHS[-1] + 1}"
    campaign = judged.campaign(scheme, lines=lines, people_per_item=OPENINGS + 1)
    page, dealt, resumed = browser.new_page(viewport={"width": 1360, "height": 768}), [], []
    page.add_init_script(WATCH_OPENING)
    for judge in range(OPENINGS + 1):
        page.context.clear_cookies()
        page.goto(judged.invite(f"{scheme} {judge}"))
        page.wait_for_url(lambda url: "/signin/" not in url)
        for times in (dealt, resumed):
            page.goto(f"{judged.owner.origin}{judged.url}work/{campaign}/")
            times.append(page.evaluate("window.opened"))
    segments = page.locator(".segment:not(.context)").count()
    print(
        f"{scheme}: {segments} paragraphs and {len(SYSTEMS)} systems open in {median(dealt[1:]):.0f} ms "
        f"when dealt, and {median(resumed[1:]):.0f} ms when resumed (medians of {OPENINGS}); "
        f"the very first in {dealt[0]:.0f} ms"
    )
    page.close()


def save_under_load(judged: Judged, server: Server) -> None:
    """Every fifth save finishes a segment. Judges take a new document when theirs ends."""
    campaign = judged.campaign("esa", size=900, people_per_item=3)
    judges = [Client(judged.invite(f"load {number}")) for number in range(JUDGES)]
    draw = f"/api{judged.url}work/{campaign}/draw/"
    hands = [judge.post(draw)["tasks"] for judge in judges]

    def work(number: int) -> list[float]:
        times, hand = [], hands[number]
        for sequence in range(SAVES):
            time.sleep(max(0, start + number / JUDGES + sequence - time.monotonic()))
            task, finished = hand[0], sequence % 5 == 4
            tag = {"side": "missing", "start": 0, "end": 0, "category": "", "severity": "Minor"}
            change = {
                **{name: task[name] for name in ("revision", "fingerprint")},
                "writer": "load",
                "sequence": sequence,
                "state": "done" if finished else "open",
                "answer": {"outputs": [{"tags": [tag], "score": sequence}] * len(SYSTEMS)},
            }
            times.append(seconds(judges[number], "put", f"/api{judged.url}tasks/{task['id']}/", json=change))
            if finished:
                hand = hand[1:] if len(hand) > 2 else judges[number].post(draw)["tasks"]
        return times

    start = time.monotonic() + 0.5
    with server.costing() as costs, ThreadPoolExecutor(JUDGES) as pool:
        times = [each for judge in pool.map(work, range(JUDGES)) for each in judge]
    print(
        f"{JUDGES} judges at a save a second: median {1000 * median(times):.0f} ms, 95th percentile "
        f"{1000 * p95(times):.0f} ms, of {len(times):,} saves; the server's cost was {costs[0]}"
    )


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.judging", description=__doc__)
    parser.add_argument("--only", choices=("opening", "saving"))
    only = parser.parse_args().only
    with TemporaryDirectory() as scratch, serving(Path(scratch) / "data") as server:
        judged = Judged(server, with_long_document(Path(scratch)))
        if only != "saving":
            with sync_playwright() as playwright:
                browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
                for scheme in ("esa", "mqm"):
                    open_document(judged, browser, scheme)
        if only != "opening":
            save_under_load(judged, server)


if __name__ == "__main__":
    main()
