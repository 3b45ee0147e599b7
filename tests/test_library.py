import gzip
import json
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

import workbench
from tests.alignment.neural.conftest import encoder  # noqa: F401 - a fixture
from tests.alignment.neural.sentences import animal_gold
from tests.web import TOY_LINKS, toy_pairs
from workbench import InputError

SOURCE, TARGET = toy_pairs(300)


@pytest.fixture(scope="module")
def aligned():
    return workbench.align(SOURCE, TARGET)


def test_the_tutorial_runs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for seed, (part, size) in enumerate({"train": 300, "mert": 20, "test": 20, "gold": 20}.items()):
        for language, lines in zip(("es", "en"), toy_pairs(size, seed), strict=True):
            lines = lines if part == "gold" else [line.capitalize().replace(" .", ".") for line in lines]
            Path(f"{part}.{language}").write_text("\n".join(lines) + "\n")
    Path("gold.links").write_text(f"{TOY_LINKS}\n" * 20)
    manual, names = (Path(__file__).parents[1] / "docs" / "python.md").read_text(), {}
    for example in re.findall(r"```python\n(.*?)```", manual, re.DOTALL):
        exec(example, names)
    assert names["scores"]["bleu"].score > 90
    assert names["again"] == names["output"]
    for name in ("aligned", "pair", "gold", "tuned", "system", "output", "scores"):
        assert json.dumps(names[name].to_records()) != "[]"
        assert re.search("<(svg|table)", names[name]._repr_html_())


def test_importing_loads_nothing_heavy_and_changes_no_setting():
    code = (
        "import os, sys; before = dict(os.environ); import workbench;"
        "assert not {'numpy', 'numba', 'django'} & set(sys.modules);"
        "workbench.score(['a b'], ['a b']); workbench.read_links(['0-0'], ['a'], ['b'])[0].svg();"
        "assert dict(os.environ) == before"
    )
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


def test_the_library_gives_the_commands_links(aligned, command, tmp_path):
    for name, lines in (("source", SOURCE), ("target", TARGET)):
        (tmp_path / name).write_text("\n".join(lines) + "\n")
    printed = command("align", tmp_path / "source", tmp_path / "target")[1].splitlines()
    from_tokens = workbench.align((line.split() for line in SOURCE), np.array(TARGET))
    assert list(map(str, aligned)) == list(map(str, from_tokens)) == printed
    assert all(0.5 <= link.confidence <= 1 for link in aligned[-1].links)
    assert [pair.source.raw for pair in aligned[3:7:2]] == SOURCE[3:7:2]
    assert workbench.score_links(aligned, [TOY_LINKS] * 300)["aer"] < 10


def test_tokens_point_into_the_raw_string_and_text_stays_text():
    (pair,) = workbench.read_links(
        [[(2, 1), (0, 0, False)]], ["😀  Japan's <b>\n"], [["x y", "z"]], languages=("en", "vi")
    )
    assert (pair.source.raw, pair.source[2], pair.target.words) == (
        "😀  Japan's <b>",
        ("'s", 8, 10),
        ["x y", "z"],
    )
    assert (str(pair), pair.to_records()[1]["target_word"]) == ("0?0 2-1", "z")
    assert "&lt;" in pair._repr_html_()


def test_a_call_keeps_blas_to_one_thread_and_then_restores_it():
    def blas_threads():
        return {own["num_threads"] for own in threadpool_info() if "numpy" in own["filepath"]}

    def sentences():
        workbench.read_links(["0-0"])  # a call within a call
        during.append(blas_threads())
        yield "a"

    during = []
    with threadpool_limits(2, "blas"):
        before = blas_threads()
        workbench.read_links(["0-0"], sentences(), ["b"])
        assert (during, blas_threads()) == ([{1} if before else set()], before)  # Apple's has no such limit


def test_numpys_values_records_and_the_home_folder_are_taken(aligned, tmp_path, monkeypatch):
    sure = workbench.align(SOURCE[:3], TARGET[:3], model=aligned.model, threshold=np.float64(0.9))
    assert min(link.confidence for link in sure[0]) >= 0.9
    assert str(workbench.read_links([np.array([[0, 0], [1, 2]])])[0]) == "0-0 1-2"
    assert workbench.score_links([record["links"] for record in sure.to_records()], sure).aer == 0
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path))
    sure.write("~/links.gz")
    assert gzip.decompress((tmp_path / "links.gz").read_bytes()).decode().startswith(str(sure[0]))
    assert len(workbench.read_links("~/links.gz")) == 3


def test_a_slice_keeps_its_line_numbers(aligned):
    assert [record["line"] for record in aligned[10:20][::4].to_records()] == [11, 15, 19]
    with pytest.raises(IndexError, match="no pair 300"):
        aligned[300]


def test_neural_is_tuned_saved_and_builds_a_system(encoder, command, tmp_path):  # noqa: F811
    pairs = animal_gold(8)
    source, target = list(pairs.text.source.lines()), list(pairs.text.target.lines())
    gold = source, target, [[link[:2] for link in pairs.links.row(0)]] * 8
    tuned = workbench.tune(source, target, method="neural", encoder=Path("minilm"), gold=gold, evaluations=2)
    aligned = workbench.align(source, target, weights=tuned)
    assert "MiniLM" in aligned.model.encoder.name  # the weights' own, and not the default
    assert workbench.score_links(aligned, gold[2]).aer == 0

    tuned.save(tmp_path / "weights")
    arguments = "align", "-", "--weights", tmp_path / "weights", "--save-model", tmp_path / "by-command"
    assert command(*arguments, stdin=f"{source[0]} ||| {target[0]}\n")[1] == f"{aligned[0]}\n"
    aligned.model.save(str(tmp_path / "by-library"))
    for folder in ("by-command", "by-library"):
        again = workbench.align(source[:1], target[:1], model=tmp_path / folder)
        assert (again.model.encoder, str(again[0])) == (aligned.model.encoder, str(aligned[0]))

    assert workbench.train(source, target, aligned).translate(source[:1]) == target[:1]
    assert len(workbench.align(source, target, extra_links=aligned)[0]) > 3


@pytest.mark.parametrize("format", ["pharaoh", "talp", "naacl"])
def test_links_are_written_and_read_back(aligned, tmp_path, format):
    aligned[:5].write(tmp_path / "links", format)
    assert workbench.score_links(tmp_path / "links", aligned[:5]).aer == 0


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: workbench.align("la casa", "the house"), "no file 'la casa'. Give a path, or a list"),
        (lambda: workbench.align("la casa " * 99, ["the house"]), "source: there is no file"),
        (lambda: workbench.align(["a", float("nan")], ["a", "b"]), r"source\[1\] must be a string"),
        (lambda: workbench.align({"a"}, ["a"]), "source must be a path or a list of sentences, not set"),
        (lambda: workbench.align(["a"], ["a", "b"]), "target: it has 2 lines, but source has 1"),
        (lambda: workbench.align(["a"], ["a"], languages="es"), "languages must be two codes"),
        (lambda: workbench.align(["a"], ["a"], method="best"), "joint"),
        (lambda: workbench.align(["a"], ["a"], treshold=0.3), "Did you mean threshold"),
        (lambda: workbench.align(["a"], ["a"], threshold="high"), "must be a number"),
        (lambda: workbench.align(["a"], ["a"], method="ibm1", threshold=0.3), "ibm1 does not use threshold"),
        (
            lambda: workbench.align(
                ["a"], ["a"], method="ibm1", weights={"method": "joint", "weights": {"threshold": 0.3}}
            ),
            "ibm1 does not use weights",
        ),
        (lambda: workbench.align(["a"], ["a"], model=object()), "not a saved joint aligner"),
        (lambda: workbench.align(["a"], ["a"], gold=workbench.read_links(["0-0"])), "gold has no sentences"),
        (lambda: workbench.align(["a"], ["a"], gold=(["a"], ["a"], ["1-1"])), "gold, line 1"),
        (lambda: workbench.read_links([[(0,)]]), r"links\[0\] must be a string like"),
        (lambda: workbench.score_links(["0-0"], ["0-0", "0-0"]), "links: it has 1 lines, but gold has 2"),
        (
            lambda: workbench.train(["a b"], ["a"], workbench.read_links(["0-0"], ["a"], ["a"])),
            "other tokens",
        ),
        (lambda: workbench.train(["a"], ["a"], mert=["a"]), r"mert must be \(source, reference\)"),
        (lambda: workbench.tune(["a"], ["a"], objective="bleu"), "objective must be one of"),
        (lambda: workbench.tune(["a"], ["a"], objective="pb"), "needs a MERT set"),
        (lambda: workbench.tune(["a"], ["a"], lm_order=3), "Tuning to F does not use lm_order"),
        (lambda: workbench.align(["a"], ["a"], languages=("english", "chinese")), "must be two codes"),
        (lambda: workbench.score(["a b", "c"], [["a b", "c"], ["a d", "c"]]), "an argument of its own"),
        (lambda: workbench.score(["a"], ["a"]).against(["a"]), "must be a result of score"),
        (lambda: workbench.score_links(workbench.read_links(["0-0"])[0], ["0-0"]), "links is one pair"),
        (lambda: workbench.open_system(None), "folder must be a path"),
        (lambda: workbench.score(["a"]), "need a reference"),
        (lambda: workbench.score(["a"], ["a"], metrics="meteor"), "no metric 'meteor'"),
    ],
)
def test_a_wrong_argument_gets_a_clear_error(call, message):
    with pytest.raises(InputError, match=message):
        call()
