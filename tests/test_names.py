import ast
from collections import defaultdict
from pathlib import Path

ROOT = Path(__file__).parents[1]


def test_no_two_public_classes_share_a_name():
    files = defaultdict(list)
    for package in ("workbench", "alignment", "translation", "annotation"):
        for file in (ROOT / package).rglob("*.py"):
            if "migrations" in file.parts:
                continue
            for node in ast.parse(file.read_bytes()).body:
                if isinstance(node, ast.ClassDef) and not node.name.startswith("_"):
                    files[node.name].append(str(file.relative_to(ROOT)))
    assert len(files) > 100
    assert {name: own for name, own in files.items() if len(own) > 1} == {}
