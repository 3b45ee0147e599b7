import json

import pytest

from alignment.engine.formats.writing import format_links
from tests.alignment.discriminative_oracle import invented_pairs


@pytest.fixture
def files(tmp_path):
    """Write invented pairs, and give their source, target and link files."""

    def write(count, seed):
        text, links = invented_pairs(count, 4, 9, seed)
        paths = [tmp_path / f"{seed}.{kind}" for kind in ("source", "target", "links")]
        for path, lines in zip(
            paths, (text.source.lines(), text.target.lines(), format_links(links)), strict=True
        ):
            path.write_text("".join(f"{line}\n" for line in lines))
        return paths

    return write


def test_align_reads_what_tune_prints(command, files, tmp_path):
    train, gold = files(120, 1)[:2], files(20, 2)
    code, out, _ = command(
        "tune", *train, "--objective", "f", "--gold", *gold, "--evaluations", 9, "--seed", 3
    )
    record = json.loads(out)
    assert (code, len(record["weights"]), len(record["scores"]), record["seed"]) == (0, 12, 9, 3)
    (tmp_path / "weights.json").write_text(out)
    code, out, _ = command(
        "align", *train, "--method", "discriminative", "--weights", tmp_path / "weights.json"
    )
    assert (code, out.count("\n")) == (0, 120)


def test_a_checkpoint_lets_only_the_same_run_go_on(command, files, tmp_path):
    arguments = "tune", *files(120, 1)[:2], "--gold", *files(20, 2), "--evaluations"
    checkpoint = "--checkpoint", tmp_path / "run.json"
    command(*arguments, 3, *checkpoint)
    _, out, err = command(*arguments, 6, *checkpoint)
    assert (out, err.count("best")) == (command(*arguments, 6)[1], 3)
    assert "not a checkpoint of a run with these" in command(*arguments, 6, *checkpoint, "--discount", 0.5)[2]


def test_extra_links_may_go_on_over_the_gold_pairs(command, files, tmp_path):
    (*train, links), gold = files(120, 1), files(20, 2)
    arguments = "tune", *train, "--gold", *gold, "--evaluations", 1
    assert "do not cover 20 of the gold pairs" in command(*arguments, "--extra-links", links)[2]
    (tmp_path / "extra").write_text(links.read_text() + gold[2].read_text())
    helped = json.loads(command(*arguments, "--extra-links", tmp_path / "extra")[1])
    assert len(helped["weights"]) == 16
    assert helped["score"] > json.loads(command(*arguments, "--features", "extended")[1])["score"]


@pytest.mark.parametrize(("objective", "system"), [("pb", "pb-distance"), ("nb", "nb-graph")])
def test_bleu_objectives_build_their_system(command, files, objective, system):
    sets = "--mert", *files(10, 2)[:2], "--dev", *files(10, 3)[:2]
    quick = "--evaluations", 2, "--rounds", 1, "--restarts", 0
    record = json.loads(command("tune", *files(120, 1)[:2], "--objective", objective, *sets, *quick)[1])
    assert record["objective"] == record["system"]["system"] == system
    assert min(record["scores"]) > 0


@pytest.mark.parametrize(("objective", "remedy"), [("f", "--gold"), ("pb", "--mert"), ("bleu", "pb-msd")])
def test_an_objective_without_its_inputs_names_them(command, files, objective, remedy):
    code, _, err = command("tune", *files(5, 1)[:2], "--objective", objective)
    assert code
    assert remedy in err
