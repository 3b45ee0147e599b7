"""The commands, options, API routes and Python examples that version 0.1.0 promised."""

import re
from pathlib import Path

from drf_spectacular.generators import SchemaGenerator

from tests.web import TOY_LINKS, toy_pairs
from tests.workbench.test_tagging import TREEBANK

MANUAL = (Path(__file__).parent / "0.1.0-manual.md").read_text(encoding="utf-8")


def test_the_five_python_examples_run_unchanged(command, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    files = {"es_gsd-ud-dev.conllu": [*TREEBANK, ""] * 30}
    for part, size in (("train", 100), ("gold", 10)):
        files[f"{part}.es"], files[f"{part}.en"] = toy_pairs(size)
        files[f"{part}.links"] = [TOY_LINKS] * size
    for name, lines in files.items():
        Path(name).write_text("\n".join(lines) + "\n", encoding="utf-8")
    assert command("train", "train.es", "train.en", "train.links", "--out", "pb")[0] == 0

    names = dict.fromkeys(("lines", "reference_lines", "output_lines"), files["train.en"])
    examples = re.findall(r"```python\n(.*?)```", MANUAL, re.DOTALL)
    for example in examples:
        exec(example, names)
    assert len(examples) == 5
    assert len(names["links"].row(0)) == 3 and Path("es-en").is_dir()
    assert len(names["analyser"].tags(names["text"]).sentence(0)) == 6
    assert "debate" in names["texts"][0]
    assert names["lm"].score(names["text"])[0] < 0
    assert round(names["bleu"].score) == 100


def test_every_command_has_its_options(command):
    commands = re.findall(r"^    workbench (\S+)(.*)", MANUAL, re.MULTILINE)
    assert commands
    for name, options in commands:
        offered = re.findall(r"--[\w-]+", command(name, "--help")[1])
        assert set(options.split()) <= set(offered), name


def test_every_api_route_has_its_methods(db):
    routes = re.findall(r"^    (/api/\S*)(.*)", MANUAL, re.MULTILINE)
    assert routes
    offered = SchemaGenerator().get_schema(public=True)["paths"]
    for route, methods in routes:
        assert set(methods.split()) <= set(offered[route]), route
