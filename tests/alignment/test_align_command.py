import json
import subprocess
import sys

import pytest

from alignment.engine.discriminative.weights import DiscriminativeSettings, Weights
from alignment.engine.formats.writing import format_links
from alignment.engine.joint.model import JointModel
from alignment.engine.links import Gold, Links
from alignment.engine.methods import align
from alignment.engine.settings import AlignSettings
from tests.alignment.toy_language import toy_gold
from workbench.core.corpus import Bitext


@pytest.fixture
def write(tmp_path):
    def files(name, gold):
        paths = [tmp_path / f"{name}.{ending}" for ending in ("src", "tgt", "links")]
        contents = gold.text.source.lines(), gold.text.target.lines(), format_links(gold.links)
        for path, lines in zip(paths, contents, strict=True):
            path.write_text("".join(f"{line}\n" for line in lines))
        return paths

    return files


def test_the_default_method_prints_the_links(command, write):
    source, target, links = write("train", toy_gold(200))
    assert command("align", source, target)[:2] == (0, links.read_text())


def test_a_saved_model_keeps_its_conventions_for_new_text(command, write, tmp_path):
    train, gold = write("train", toy_gold(200)), write("gold", toy_gold(60, 1, link_article=True))
    code, out, err = command("align", *train[:2], "--gold", *gold, "--save-model", tmp_path / "model")
    assert (code, out.count("\n")) == (0, 200)
    assert "cross-validated" in err
    source, target, links = write("new", toy_gold(5, 2, link_article=True))
    assert command("align", source, target, "--model", tmp_path / "model")[1] == links.read_text()


def test_a_saved_model_warns_of_swapped_files(command, write, tmp_path):
    source, target, _ = write("train", toy_gold(50))
    command("align", source, target, "--save-model", tmp_path / "model")
    assert "never seen" not in command("align", source, target, "--model", tmp_path / "model")[2]
    assert "never seen 100%" in command("align", target, source, "--model", tmp_path / "model")[2]


def test_gold_sentences_that_stand_in_the_text_are_not_added_again(command, write, tmp_path):
    files = write("train", toy_gold(30))
    command("align", *files[:2], "--save-model", tmp_path / "plain")
    command("align", *files[:2], "--save-model", tmp_path / "taught", "--gold", *files)
    plain, taught = (JointModel.load(tmp_path / name).levels[0].counts.pairs for name in ("plain", "taught"))
    assert plain.tolist() == taught.tolist()


def test_naacl_output_gives_each_link_its_confidence(command, write):
    out = command("align", *write("train", toy_gold(10))[:2], "--format", "naacl", "--threshold", 0.1)[1]
    confidences = [float(line.split()[4]) for line in out.splitlines()]
    assert 0.1 <= min(confidences) < 0.5 < max(confidences) <= 1


def test_pairs_left_out_are_counted_and_keep_their_lines(command, tmp_path):
    (tmp_path / "s").write_text("a\n\nb\n")
    (tmp_path / "t").write_text("a\nc\nb\n")
    _, out, err = command("align", tmp_path / "s", tmp_path / "t")
    assert out == "0-0\n\n0-0\n"
    assert "1 of 3 pairs" in err


@pytest.mark.parametrize(("heuristic", "links", "aer"), [("intersection", 1, "33.3"), ("union", 2, "0.0")])
def test_the_chain_is_symmetrised_as_asked_and_scored_on_gold(command, write, heuristic, links, aer):
    def pairs(words):
        text = Bitext.from_lines(words, [f"{word}1 {word}2" for word in words])
        return Gold(text, Links.from_rows([[(0, 0), (0, 1)]] * len(words)))

    options = "--method", "ibm1", "--symmetrize", heuristic, "--gold", *write("gold", pairs("d"))
    _, out, err = command("align", *write("train", pairs("abc"))[:2], *options)
    assert [len(line.split()) for line in out.splitlines()] == [links] * 3
    assert f"AER {aer}." in err


def test_weights_imply_the_discriminative_method_and_a_threshold_overrides_theirs(command, write, tmp_path):
    files = write("train", toy_gold(20))[:2]
    weights = tmp_path / "weights.json"
    weights.write_text(json.dumps(Weights.untuned(DiscriminativeSettings(threshold=0.99)).record()))
    outputs = [
        command("align", *files, *options)[1]
        for options in (
            ["--weights", weights],
            ["--method", "discriminative", "--threshold", 0.99],
            ["--weights", weights, "--threshold", 0.5],
            ["--method", "discriminative"],
        )
    ]
    assert outputs[0] == outputs[1] != outputs[2] == outputs[3]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--symmetrize", "union"], "joint does not use --symmetrize"),
        (["--method", "hmm", "--weights", "file"], "hmm does not use --weights"),
        (["--method", "ibm1", "--classes", 9], "ibm1 does not use --classes"),
        (["--method", "hmm", "--save-model", "new"], "hmm does not use --save-model"),
        (["--method", "hmm", "--schedule", "1x5"], "ends with ibm1"),
        (["--threshold", 2], "must be from"),
        (["--save-model", "."], "exists already"),
        (["--model", "."], "not a whole stored joint aligner"),
    ],
)
def test_a_mistake_gets_one_line_and_no_links(command, write, monkeypatch, tmp_path, options, message):
    monkeypatch.chdir(tmp_path)
    code, out, err = command("align", *write("train", toy_gold(3))[:2], *options)
    assert (code, out, err.count("\n")) == (1, "", 1)
    assert message in err


@pytest.fixture
def saved(command, write, tmp_path):
    command("align", *write("train", toy_gold(200))[:2], "--save-model", tmp_path / "model")
    return tmp_path / "model"


def as_pairs(text):
    return [" ||| ".join(pair) for pair in zip(text.source.lines(), text.target.lines(), strict=True)]


def test_one_file_may_hold_both_sides_and_flags_may_stand_between_two(command, write, tmp_path):
    source, target, links = write("train", gold := toy_gold(200))
    (pairs := tmp_path / "pairs").write_text("\n".join(as_pairs(gold.text)))
    assert command("align", pairs)[1] == command("align", source, "--threads", 1, target)[1]
    assert command("align", pairs)[1] == links.read_text()
    assert "line 1: the line has ||| 0 times" in command("align", source)[2]


@pytest.mark.parametrize("method", ["joint", "hmm"])
@pytest.mark.parametrize(("direction", "side"), [("forward", 1), ("reverse", 0)])
def test_one_direction_gives_each_word_of_one_side_at_most_one_link(command, write, method, direction, side):
    files = write("train", toy_gold(50))[:2]
    lines = command("align", *files, "--method", method, "--direction", direction)[1].splitlines()
    words = [[link.split("-")[side] for link in line.split()] for line in lines]
    assert all(0 < len(row) == len(set(row)) for row in words)


def test_a_saved_model_answers_each_line_before_the_next_is_sent(saved):
    gold = toy_gold(3, 2)
    arguments = [sys.executable, "manage.py", "align", "-", "--model", saved]
    with subprocess.Popen(arguments, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:
        exchanges = zip(as_pairs(gold.text), format_links(gold.links), strict=True)
        for line, links in [("", ""), *exchanges, ("", "")]:
            print(line, file=process.stdin, flush=True)
            assert process.stdout.readline() == f"{links}\n"
    assert process.returncode == 0


@pytest.mark.parametrize("format", ["naacl", "giza"])
def test_batches_change_neither_links_nor_numbers(command, write, saved, monkeypatch, format):
    arguments = "align", *write("new", toy_gold(12, 2))[:2], "--model", saved, "--format", format
    whole = command(*arguments)
    monkeypatch.setattr("workbench.core.text.PIECE_BYTES", 100)
    monkeypatch.setattr("alignment.engine.formats.arriving.BATCH_CHARACTERS", 300)
    assert command(*arguments) == whole


def test_files_of_different_lengths_get_no_links_from_a_saved_model(command, write, saved):
    files = write("a", toy_gold(3))[0], write("b", toy_gold(2))[1]
    code, out, err = command("align", *files, "--model", saved)
    assert (code, out) == (1, "")
    assert "it has 2 lines" in err


def test_a_saved_model_is_taught_before_it_streams(command, write, saved):
    gold, new = (write(f"{n}", toy_gold(n, n, link_article=True)) for n in (60, 5))
    assert command("align", *new[:2], "--model", saved, "--gold", *gold)[1] == new[2].read_text()


def test_a_large_text_is_trained_on_in_shares_and_written_in_pieces(command, write, monkeypatch, tmp_path):
    monkeypatch.setattr("alignment.engine.joint.large_texts.WHOLE_CELLS", 0)
    monkeypatch.setattr("alignment.engine.joint.large_texts.SHARE_CELLS", 3000)
    late = Gold(Bitext.from_lines(["Qux"] * 2, ["zim"] * 2), Links.from_rows([[(0, 0)]] * 2))
    gold = toy_gold(301)
    files = write("train", Gold(gold.text + late.text, gold.links + late.links))
    out = command("align", *files[:2], "--save-model", tmp_path / "model")[1]
    assert out == files[2].read_text() == command("align", *files[:2], "--model", tmp_path / "model")[1]
    assert JointModel.load(tmp_path / "model").unknown_share(gold.text + late.text) == 0


@pytest.mark.parametrize("method", ["joint", "discriminative", "ibm2", "ibm4"])
def test_a_paragraph_is_aligned_to_its_end(method):
    sentences = toy_gold(150)
    paragraph = Bitext.from_lines(
        *([" ".join(side.select(range(60)).lines())] for side in sides(sentences.text))
    )
    links = align(sentences.text + paragraph, AlignSettings(method)).links.select([150])
    assert paragraph.source.lengths[0] > 256
    assert links.source.max() > paragraph.source.lengths[0] - 5
    assert len(links.source) > 0.6 * sentences.links.offsets[60]


def sides(text):
    return text.source, text.target
