import numpy as np
import pytest

from alignment.engine.formats.writing import format_links
from alignment.engine.links import Links
from tests.translation.toy import ADJECTIVES, NOUNS, pairs
from translation.engine.bleu_objective import BleuObjective
from translation.engine.evalset import EvalSet
from translation.engine.metrics.scoring import Scorer
from translation.engine.metrics.settings import ScoreSettings
from translation.engine.model import Factored, TrainingSide
from translation.engine.recipes import build_system
from translation.engine.settings import SYSTEMS, SystemSettings
from translation.engine.system import System
from translation.engine.training import TrainingText
from workbench.core.corpus import Bitext, Corpus
from workbench.core.text import read_lines

SENTENCE, TRANSLATION = "El gato rojo ve un perro .", "The red cat sees a dog ."
QUICK = ("--rounds", 2, "--restarts", 2)


def plain(lines):
    return Factored(Corpus.from_lines(lines))


def build(source, target, links, **settings):
    sides = TrainingSide(plain(source), "es"), TrainingSide(plain(target), "en")
    return build_system(TrainingText(*sides), links, SystemSettings(**settings))


@pytest.fixture
def write(tmp_path):
    def write_file(name, lines):
        (tmp_path / name).write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")
        return tmp_path / name

    return write_file


@pytest.fixture
def train(command, write, tmp_path):
    """Train on the toy pairs by command, and give the system's folder."""

    def run(*options, change=str, out="system"):
        source, target, links = pairs(120)
        files = write("es", map(change, source)), write("en", map(change, target))
        code, _, err = command(
            "train", *files, write("links", format_links(links)), "--out", tmp_path / out, *options
        )
        assert code == 0, err
        return tmp_path / out

    return run


@pytest.mark.parametrize("name", SYSTEMS)
def test_every_system_is_trained_tuned_saved_and_run(name, train, command, write):
    source, target, _ = pairs(10, seed=1)
    folder = train("--system", name, "--mert", write("mert.es", source), write("mert.en", target), *QUICK)
    assert command("translate", folder, stdin=f"{SENTENCE}\n\n<s>\n")[:2] == (0, f"{TRANSLATION}\n\n<s>\n")
    assert command("translate", folder)[:2] == (0, "")
    assert System.open(folder).summary()["rounds"]


def test_raw_text_comes_back_as_running_text_in_the_case_of_the_training_text(train, command):
    raw = "El gato rojo ve un perro.\n"
    cased, lower = train("--languages", "es", "en"), train(change=str.lower, out="lower")
    assert command("translate", cased, "--raw", stdin=raw)[1] == "The red cat sees a dog.\n"
    assert command("translate", lower, "--raw", stdin=raw)[1] == "the red cat sees a dog.\n"
    assert command("translate", lower, stdin="NASA\n")[1] == "NASA\n"


def test_factors_in_the_text_give_the_tags(train, command):
    def factored(line):
        tags = dict.fromkeys([*NOUNS, *NOUNS.values()], "N") | dict.fromkeys(
            [*ADJECTIVES, *ADJECTIVES.values()], "A"
        )
        return " ".join(f"{word}|{tags.get(word, 'X')}|{word.lower()}" for word in line.split())

    folder = train("--system", "pbf-msd", "--factors", "source", "target", change=factored)
    assert System.open(folder).summary()["target"]["tags"]["source"] == "factors"
    assert command("translate", folder, "--factors", stdin=factored(SENTENCE))[1] == f"{TRANSLATION}\n"
    assert command("translate", folder, stdin=SENTENCE)[1] == f"{TRANSLATION}\n"


def test_a_treebank_gives_the_tags_of_its_side_alone(train, write):
    rows = [
        f"{n}\t{word}\t{word}\t{'NOUN' if word in NOUNS else 'X'}\t_\t_\t0\t_\t_\t_"
        for n, word in enumerate(SENTENCE.split(), 1)
    ]
    folder = train("--system", "nb-graph", "--source-treebank", write("es.conllu", [*rows, ""] * 3))
    summary = System.open(folder).summary()
    assert [summary[side]["tags"]["source"] for side in ("source", "target")] == ["treebank", "induced"]


def test_extra_text_and_an_arpa_file_make_the_language_model(train, command, write):
    first = train("--monolingual", write("more", ["A zebra sees a dog ."]), "--lm-order", 2)
    arpa = write("lm.arpa", command("export", first, "--arpa")[1].splitlines())
    model = System.open(train("--arpa", arpa, out="second")).lm
    assert (model.order, "zebra" in model.words) == (2, True)


def test_weights_return_from_an_exported_moses_ini(train, command, write, tmp_path):
    source, target, _ = pairs(10, seed=1)
    tuned = train("--mert", write("mert.es", source), write("mert.en", target), *QUICK)
    assert command("export", tuned, "--moses", tmp_path / "moses")[0] == 0
    again = train("--weights", tmp_path / "moses" / "moses.ini", out="again")
    assert System.open(again).weights == pytest.approx(System.open(tuned).weights, abs=1e-5)


def test_moses_weights_turn_smoothing_off_unless_it_is_asked_for(train, command, tmp_path):
    command("export", train(), "--moses", tmp_path / "moses")
    weights = ("--weights", tmp_path / "moses" / "moses.ini")
    asked = train(*weights, "--phrase-smoothing", "kneser-ney", out="asked")
    assert System.open(train(*weights, out="plain")).settings.phrase_smoothing == "none"
    assert System.open(asked).settings.phrase_smoothing == "kneser-ney"
    assert "unsmoothed" in command("translate", asked, *weights, stdin=SENTENCE)[2]


def test_only_a_phrase_based_system_is_exported_to_moses(train, command, tmp_path):
    code, _, err = command("export", train("--system", "nb-monotone"), "--moses", tmp_path / "moses")
    assert (code, "phrase-based" in err, (tmp_path / "moses").exists()) == (1, True, False)


def test_n_best_lists_are_numbered_through_all_batches(train, command):
    out = command("translate", train(), "--n-best", 50, stdin=f"{SENTENCE}\n" * 101)[1]
    rows = [line.split(" ||| ") for line in out.splitlines()]
    assert sorted({int(row[0]) for row in rows}) == list(range(101))
    assert rows[0][1].strip() == TRANSLATION


def test_training_refuses_a_folder_in_use_and_a_text_without_usable_pairs(command, write, tmp_path):
    files = write("es", ["", "a"]), write("en", ["b", ""]), write("links", ["", ""])
    assert "exists already" in command("train", *files, "--out", tmp_path)[2]
    assert "No sentence pair" in command("train", *files, "--out", tmp_path / "new")[2]
    assert not (tmp_path / "new").exists()


@pytest.mark.parametrize("name", ["pb-msd", "nb-graph", "nb-smr"])
def test_units_cover_the_source_once_and_spell_the_translation(name):
    found = build(*pairs(120), system=name).translate(plain(["", "El gato rojo ve un ñu ."]))
    units = found.row(1)
    assert found.row(0) == []
    assert sorted(position for unit in units for position in unit.positions) == list(range(7))
    assert [word for unit in units for word in unit.target] == found.target.sentence(1)
    assert [(unit.source, unit.target) for unit in units if unit.copied] == [(["ñu"], ["ñu"])]


def test_untranslated_words_are_those_of_the_training_source_and_not_unknown_ones():
    links = Links.from_rows([[(0, 0), (1, 0)], [(0, 0)], []])
    system = build(["a b", "c", "d"], ["x", "y", ""], links)
    assert system.coverage(system.translate(plain(["a c d"]))) == {"words": 3, "copied": 2, "untranslated": 1}
    assert system.training == {"pairs": 2, "left_out": 1}
    assert system.summary()["statistics"]["ambiguity"] == 1


@pytest.mark.parametrize("name", ["pb-msd", "nb-graph"])
def test_the_objective_is_the_bleu_of_a_whole_tuned_system(name, data):
    source, target = (read_lines(data / "moses" / f"corpus.{side}") for side in ("es", "en"))
    rows = read_lines(data / "moses" / "symal.grow-diag-final-and")
    links = Links.from_rows([tuple(map(int, link.split("-"))) for link in row.split()] for row in rows)
    mert, dev = EvalSet(source[250:275], [target[250:275]]), EvalSet(source[275:], [target[275:]])
    settings = SystemSettings(system=name, rounds=2, restarts=2)
    text = TrainingText.of(Bitext.from_lines(source[:250], target[:250]))
    objective = BleuObjective(text, mert, dev, settings)

    output = build_system(text, links, settings, mert=mert).translate(dev.text()).target
    expected = (
        Scorer(dev.references, ScoreSettings("none")).measure(list(output.lines()), ["bleu"])["bleu"].score
    )
    assert objective.evaluate(links).score == objective.repeat(links, [2, 1]).scores[1] == expected
    assert objective.evaluate(links.where(np.arange(len(links.source)) % 9 == 0)).score != expected
