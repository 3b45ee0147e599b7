import numpy as np
import pytest

from alignment.engine.links import Links
from alignment.sets.importing import ImportLinksForm
from tests.web import TOY_LINKS, toy_pairs, upload
from translation.engine.model import Factored
from translation.engine.recipes import build_system
from translation.engine.settings import SystemSettings
from translation.engine.system import System
from translation.engine.training import TrainingText
from translation.engine.truecasing import Truecaser
from translation.outputs.building import BuildForm
from workbench.core.corpus import Bitext, Corpus

TRAINING = ["The cat sees the dog", "Anna sees Anna", "( a ) The EU sees a cat", "", "1 ."]


def test_only_a_common_first_word_loses_its_capital():
    truecaser = Truecaser.learn(Corpus.from_lines(TRAINING), "en")
    text = Corpus.from_lines(["The cat sees The", "Anna", "2 . ( a ) Cat", "CAT", "Unknown", "", "7"])
    expected = ["the cat sees The", "Anna", "2 . ( a ) cat", "CAT", "Unknown", "", "7"]
    assert list(truecaser.truecased(text).lines()) == expected


def test_a_translation_takes_its_sources_first_capital():
    truecaser = Truecaser.learn(Corpus.from_lines(TRAINING), "tr")
    source, output = Corpus.from_lines(["El", "el", "猫", ""]), Corpus.from_lines(["1 . iyi iyi"] * 3 + [""])
    restored = truecaser.restored(output, source, np.arange(4))
    assert list(restored.lines()) == ["1 . İyi iyi", "1 . iyi iyi", "1 . İyi iyi", ""]


def test_a_word_with_a_spelling_of_its_own_gets_no_capital():
    truecaser = Truecaser.learn(Corpus.from_lines(TRAINING), "en")
    source, output = Corpus.from_lines(["El"] * 3), Corpus.from_lines(["pH 7", "iPhone", "anti-EU"])
    assert list(truecaser.restored(output, source, np.arange(3)).lines()) == ["pH 7", "iPhone", "Anti-EU"]


def test_a_saved_system_translates_a_word_that_never_began_a_line(tmp_path):
    text = Bitext.from_lines(["Ana ve gatos", "Ana ve perros"], ["Anna sees cats", "Anna sees dogs"])
    links = Links.from_rows([[(0, 0), (1, 1), (2, 2)]] * 2)
    given = Factored(Corpus.from_lines(["Gatos", "gatos"]))
    for truecase, expected in ((False, "Gatos"), (True, "Cats")):
        settings, folder = SystemSettings(truecase=truecase), tmp_path / expected
        build_system(TrainingText.of(text), links, settings).save(folder)
        system = System.open(folder)
        found = system.translate(given)
        assert (
            list(found.target.lines()) == list(next(system.decode(given)).words.lines()) == [expected, "cats"]
        )
    assert found.as_modelled().row(0)[0][2:] == (["gatos"], ["cats"])


def test_a_word_that_always_or_never_has_the_capital_ignores_the_source():
    truecaser = Truecaser.learn(Corpus.from_lines(["Article 1 of the article", "1 . pants"] * 10), "en")
    source, output = (
        Corpus.from_lines(["2 . pants", "Article 2"]),
        Corpus.from_lines(["article 2", "2 . pants"]),
    )
    assert list(truecaser.restored(output, source, np.arange(2)).lines()) == ["Article 2", "2 . pants"]


@pytest.mark.parametrize("kind", ["pb-msd", "nb-graph"])
def test_a_truecased_first_word_is_traced_to_its_training_pairs(
    project, researcher, make_corpus, run_jobs, kind
):
    def cased(count, seed):
        return [list(map(str.capitalize, side)) for side in toy_pairs(count, seed)]

    source, target = cased(30, 0)
    corpus = make_corpus([*source, "Ve la la casa roja casa ."], [*target, "Sees the the red house house ."])
    links = ImportLinksForm.filled(
        {"corpus": corpus.pk, "links": upload("links", [TOY_LINKS] * 31)}, project=project
    )
    values = {"alignment": links.submit().pk, "test_set": make_corpus(*cased(3, 1), purpose="evaluation").pk}
    system = BuildForm.filled({**values, "system": kind, "truecase": True}, project=project).submit()
    run_jobs()
    output = system.outputs.get()
    assert output.lines[0].startswith("The ")
    trace = researcher.get(f"/api{output.get_absolute_url()}trace/", {"line": 1, "word": 1}).json()
    (chosen,) = (option for option in trace["options"] if option["chosen"])
    assert (chosen["target"][0], trace["pairs"][0]["target"][0]) == ("the", "The")
