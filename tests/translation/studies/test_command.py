import json
import re

import pytest
from sacrebleu import corpus_bleu

from alignment.engine.tuning.point_search import WeightSearch
from tests.translation.studies.toy import COMPARISON, TUNING, rows, texts, write_study
from translation.engine.studies.file import read_study

EVERYTHING = ("train", "mert", "dev", "test", "gold_dev", "gold_test")


def test_alignment_tuning_writes_the_papers_tables_and_figures(command, tmp_path):
    inputs, out = texts(*EVERYTHING), tmp_path / "out"
    code, printed, _ = command("study", write_study(tmp_path, inputs, **TUNING), "--out", out)
    assert (code, printed) == (0, f"{out / 'report.html'}\n")

    scores = rows((out / "table-1.csv").read_bytes())
    assert list(scores) == ["F1", "F2", "NB1", "NB2", "PB1", "PB2", "I", "U", "GDF", "joint"]
    outputs = [out / f"steps/build-pb-distance-on-gdf-seed-{seed}.test.txt" for seed in (1, 2)]
    references = inputs["test"][1:]
    expected = [
        corpus_bleu(own.read_text().splitlines(), references, tokenize="none").score for own in outputs
    ]
    assert float(scores["GDF"]["PB (pb-distance) BLEU"]) == pytest.approx(sum(expected) / 2)
    assert float(scores["GDF"]["PB (pb-distance) Seeds low"]) == pytest.approx(min(expected))
    gold = rows((out / "table-2.csv").read_bytes())["gold"]
    assert (float(gold["Link length"]), float(gold["Crossings per pair"])) == pytest.approx((2 / 7, 1))
    # Sets with equal links count once, and joint counts only in the second table.
    statistics = {
        name: json.loads((out / f"steps/align-{name.lower()}.json").read_text())["statistics"]
        for name in scores
    }
    for file, names in (("correlations", list(scores)[:-1]), ("correlations-of-all", list(scores))):
        distinct = {repr(statistics[name]) for name in names}
        assert int(rows((out / f"{file}.csv").read_bytes())["Recall"]["n"]) == len(distinct)

    runs = rows((out / "tuning-runs.csv").read_bytes()).values()
    untuned = {run["Kept as"] for run in runs if run["At evaluation"] == "1"}
    assert {name for name, row in scores.items() if row.get("Tuning")} == untuned != set()

    assert rows((out / "paper-table-1.csv").read_bytes())["GDF"]["PB BLEU es"] == "51.0"
    claims = rows((out / "claims.csv").read_bytes())
    best_f = claims["Tuning to F gives the best F"]
    assert (best_f["Here Verdict"], best_f["Here 95% interval low"]) == ("not tested", "")  # on eight pairs
    links = [out / "links" / name for name in ("gold_test.source", "gold_test.target", "GDF.gold_test.links")]
    code, printed, _ = command("links", links[2], "--text", *links[:2])
    assert (code, printed) == (0, links[2].read_text())
    assert len((out / "links/F1.train.links").read_text().splitlines()) == 60

    page = (out / "report.html").read_text()
    assert page.count("<svg") == 3
    assert "nrefs:2" in page and "The setting evaluations is 2" in page
    assert not re.search(r'(src|href)="[^#]', page)
    assert (out / "figure-2.pdf").read_bytes().startswith(b"%PDF")


def test_a_stopped_study_resumes_and_without_gold_leaves_out_f(command, tmp_path, monkeypatch):
    file = write_study(tmp_path, texts(*EVERYTHING[:4]), **TUNING | {"seeds": 1, "tuned_joint": True})
    evaluate, calls = WeightSearch.next_point, []

    def stop_once(tuning, history):
        calls.append((tuning.settings.objective, len(history)))
        if len(calls) == 4:
            raise KeyboardInterrupt
        return evaluate(tuning, history)

    monkeypatch.setattr(WeightSearch, "next_point", stop_once)
    assert command("study", file, "--out", tmp_path / "out")[0] == 130
    assert command("study", file, "--out", tmp_path / "out")[0] == 0
    assert calls == [("nb-graph", 0), ("nb-graph", 1), ("pb-distance", 0), *[("pb-distance", 1)] * 2]
    scores = rows((tmp_path / "out/table-1.csv").read_bytes())
    assert list(scores) == ["NB1", "PB1", "I", "U", "GDF", "joint", "joint-NB", "joint-PB"]
    assert "Test gold F" not in scores["I"]
    assert "No development gold was given" in (tmp_path / "out/report.html").read_text()


def test_a_comparison_of_raw_text_chooses_on_mert_and_keeps_its_folder(command, tmp_path):
    inputs = {
        role: [[line.replace(" .", ".").capitalize() for line in lines] for lines in files]
        for role, files in texts("train", "mert", "test").items()
    }
    settings, out = {**COMPARISON, "seeds": 1, "tokenized": False}, tmp_path / "out"
    assert command("study", write_study(tmp_path, inputs, **settings), "--out", out)[0] == 0
    assert rows((out / "table-1.csv").read_bytes())["train"]["Source (es) Words"] == str(60 * 7)
    scores = rows((out / "table-2.csv").read_bytes())
    assert len(scores) == 6 and all(float(row["MERT set BLEU"]) > 30 for row in scores.values())
    assert "nrefs:2|case:mixed|eff:no|tok:13a" in (out / "signatures.csv").read_text()
    assert json.loads((out / "report.json").read_text())["cpu_seconds"] > 0

    identity = json.loads((out / "study.json").read_text())
    (out / "study.json").write_text(json.dumps(identity | {"version": "0.0.1"}))
    assert command("study", tmp_path / "study.toml", "--out", out)[0] == 0, "it only writes the report"
    next(out.glob("steps/build*.json")).unlink()
    assert "differs from this one in version" in command("study", tmp_path / "study.toml", "--out", out)[2]
    (out / "study.json").write_text(json.dumps(identity))

    inputs["test"][2][0] = "Another reference."
    code, _, error = command("study", write_study(tmp_path, inputs, **settings | {"seed": 5}), "--out", out)
    assert code == 1 and "differs from this one in seed, test" in error
    code, _, error = command("study", tmp_path / "study.toml", "--out", tmp_path)
    assert code == 1 and "it exists already" in error


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"evalutions": 3}, "There is no key 'evalutions'. Did you mean evaluations?"),
        ({"design": "both"}, "design must be one of alignment-tuning, system-comparison"),
        ({"mert": None}, "It lacks mert"),
        ({"dev": None}, "needs a dev set"),
        ({"languages": "es-en"}, "languages must be two codes"),
        ({"seeds": "3"}, "seeds must be a whole number"),
        ({"tokenized": "yes"}, "tokenized must be true or false"),
        ({"fractions": [0.5, 2]}, "The fractions '0.5 2' cannot be used"),
        ({"fractions": [0.001]}, "0.1% of 60 pairs is no pair at all"),
        ({"schedule": "1x5"}, "ends with ibm1"),
        ({"test": ["test.0"]}, "test must be a list of file names: the source, then one or more references"),
        ({"test": ["test.0", "absent"]}, "absent, which is no file"),
        ({"test": ["test.0", "train.1"]}, "train.1: it has 60 lines, but"),
        ({"test": ["dev.0", "dev.1"]}, "test and dev are the same text"),
        ({"design": "system-comparison", "source_treebank": "dev.0"}, "dev.0, line 1"),
    ],
)
def test_a_faulty_file_is_refused_before_any_work(command, tmp_path, change, message):
    file = write_study(tmp_path, texts(*EVERYTHING[:4]), **TUNING | change)
    code, _, error = command("study", file, "--out", tmp_path / "out")
    assert code == 1 and message in error
    assert not (tmp_path / "out").exists()


def test_a_file_that_is_not_toml_is_refused_with_its_line(command, tmp_path):
    (tmp_path / "study.toml").write_text('design = "system-comparison"\ntrain = train.es\n')
    code, _, error = command("study", tmp_path / "study.toml", "--out", tmp_path / "out")
    assert code == 1 and "this is not TOML" in error and "line 2" in error


def test_a_study_file_lowers_text_by_its_languages_rules(tmp_path):
    inputs = texts("train", "mert", "dev", "test", "gold_test")
    for files in inputs.values():
        files[1][0] += " IŞIK İyi"
    data = read_study(write_study(tmp_path, inputs, **TUNING, languages=["es", "tr"], lowercase=True))[1]
    reference = data.sets["test"].tokens.references[0][0].split()
    for words in (data.text.target.sentence(0), data.gold["gold_test"].text.target.sentence(0), reference):
        assert words[-2:] == ["ışık", "iyi"]
