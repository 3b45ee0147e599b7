"""Link WMT24's fifteen English-Czech outputs on a real server, and time the pages that use the links."""

import argparse
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.measure import emptied, print_head, report
from benchmarks.project import Project
from benchmarks.server import serving
from benchmarks.workloads import DATA, Workload
from translation.engine.findings.settings import JOINT, NEURAL


def link_and_visit(scratch: Path, methods: list[str]) -> None:
    origin = DATA / "wmt24-en-cs"
    data = Workload(origin.name, origin, emptied(scratch), ("en", "cs"))
    archive = Path(shutil.make_archive(str(data / "outputs"), "zip", origin / "outputs"))
    with serving(data / "server") as server:
        project = Project(server, data)
        files = {"source": origin / "source.en", "target": origin / "refA.txt"}
        test_set = project.make("corpora", purpose="evaluation", documents=origin / "documents.tsv", **files)
        output = project.make("outputs/upload", test_set=test_set, file=archive)
        compared = f"comparisons/{test_set}/"
        for method in methods:
            with server.costing() as costs:
                project.owner.post(f"{project.api}{compared}links/", method=method)
                project.owner.wait(project.url)
            report(data, "API and job", f"link 15 outputs and the reference with {method}", costs[0])
        for path in (
            f"{compared}findings/",
            f"{compared}terms/",
            f"{compared}terms/?term=people",
            f"{compared}?page={{visit}}",
            f"{compared}?finding=missing&order=missing&page={{visit}}",
            f"outputs/{output}/word/?line=5&word={{visit}}",
        ):
            project.visit("page", path)


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.linking", description=__doc__)
    parser.add_argument("--methods", nargs="+", choices=(JOINT, NEURAL), default=[JOINT, NEURAL])
    parser.add_argument("--keep", type=Path, metavar="DIR", help="keep the server's data here")
    arguments = parser.parse_args()
    print_head()
    with TemporaryDirectory() as scratch:
        link_and_visit((arguments.keep or Path(scratch)).absolute() / "wmt24-en-cs", arguments.methods)


if __name__ == "__main__":
    main()
