import json
import os
import re
import subprocess
import sys
from pathlib import Path

from tests.web import toy_pairs


def test_the_commands_in_the_manual_build_a_system_that_translates(tmp_path):
    (tmp_path / "raw").mkdir()
    for seed, (part, size) in enumerate({"train": 300, "mert": 20, "test": 20}.items()):
        for language, lines in zip(("es", "en"), toy_pairs(size, seed), strict=True):
            raw = (line.capitalize().replace(" .", ".\n") for line in lines)
            (tmp_path / "raw" / f"{part}.{language}").write_text("".join(raw))
    manual = (Path(__file__).parents[2] / "docs" / "commands.md").read_text()
    script = re.search(r"```sh\n(.*?)```", manual, re.DOTALL)[1]
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    subprocess.run(["sh", "-ec", script], cwd=tmp_path, env=os.environ | {"PATH": path}, check=True)
    assert json.loads((tmp_path / "scores.json").read_text())["bleu"] > 90
