import re
from dataclasses import replace

import numpy as np
import pytest

from tests.translation.phrases.examples import decode, factored, random_text, train
from translation.engine.lm.arpa import read_arpa
from translation.engine.lm.model import LanguageModel
from translation.engine.model import Factored
from translation.engine.phrases import moses
from translation.engine.phrases.escaping import escape
from translation.engine.phrases.features import default_weights
from translation.engine.phrases.moses import export_system, nbest_lines, read_weights
from translation.engine.settings import SystemSettings
from workbench.core.corpus import Corpus
from workbench.core.errors import InputError
from workbench.core.text import read_lines

NAMES = list(default_weights(SystemSettings("pb-distance", count_features=True)))
WEIGHTS = (
    "[weight]\nDistortion0= 1\nLM0= 2\nWordPenalty0= -3\nPhrasePenalty0= 4\nTranslationModel0= 5 6 7 8\n"
)


def fields(lines):
    return [[field.strip() for field in line.split("|||")] for line in lines]


def numbers(field):
    return [float(item) for item in field.split() if not item.endswith("=")]


@pytest.mark.parametrize("name", [moses.PHRASE_TABLE, moses.REORDERING_TABLE])
def test_exported_tables_equal_those_of_moses(data, moses_model, name, tmp_path, monkeypatch):
    monkeypatch.setattr("translation.engine.phrases.table_files.ENTRIES_PER_CHUNK", 5000)
    export_system(moses_model, moses_model.default_weights, tmp_path)
    ours, theirs = (sorted(fields(read_lines(folder / name))) for folder in (tmp_path, data / "moses"))
    assert [row[:2] + row[3:] for row in ours] == [row[:2] + row[3:] for row in theirs]
    np.testing.assert_allclose(*([numbers(row[2]) for row in rows] for rows in (ours, theirs)), rtol=3e-4)


def test_translations_and_n_best_lists_equal_those_of_moses(data, moses_model):
    weights = read_weights(data / "moses/moses.ini", list(moses_model.default_weights))
    assert weights == moses_model.default_weights
    text = Factored(Corpus.from_lines(read_lines(data / "moses/decode.es")))
    best = [line.strip() for line in read_lines(data / "moses/decode.en")]
    assert list(decode(moses_model, text).words.lines()) == best
    ours = {
        (row[0], row[1]): row for row in fields(nbest_lines(decode(moses_model, text, 12), list(weights)))
    }
    for sentence, words, features, score, _ in fields(read_lines(data / "moses/decode.10best")):
        own = ours[sentence, words]
        assert re.findall(r"\w+=", own[2]) == re.findall(r"\w+=", features)
        assert numbers(f"{own[2]} {own[3]}") == pytest.approx(numbers(f"{features} {score}"), abs=2e-3)


def test_an_export_escapes_what_moses_reserves_and_its_weights_read_back(tmp_path):
    model = train(["||| [a]"], ["<s> &lt;"], [[(0, 0), (1, 1)]], system="pb-distance")
    weights = {name: number / 7 for number, name in enumerate(model.default_weights)}
    export_system(model, weights, tmp_path)
    table = fields(read_lines(tmp_path / moses.PHRASE_TABLE))
    assert table[-1][:2] == ["&#124;&#124;&#124; &#91;a&#93;", "&lt;s&gt; &amp;lt;"]
    assert f"num-features={len(numbers(table[0][2]))} " in (tmp_path / "moses.ini").read_text()
    assert read_arpa(tmp_path / moses.LANGUAGE_MODEL).words == ["<s>", "&lt;"]
    assert "\t&lt;s&gt; &amp;lt;" in (tmp_path / moses.LANGUAGE_MODEL).read_text()
    assert read_weights(tmp_path / "moses.ini", list(weights)) == weights
    assert not (tmp_path / moses.REORDERING_TABLE).exists()
    line = next(nbest_lines(decode(model, factored(["||| [a]"])), list(weights), first=7))
    assert line.startswith("7 ||| &lt;s&gt; &amp;lt; ||| Distortion0= 0 LM0= ")


def test_a_unigram_model_is_exported_with_the_empty_bigram_section_that_kenlm_needs(tmp_path):
    model = replace(train(*random_text(0)), lm=LanguageModel.train(Corpus.from_lines(["a b a"]), 1))
    export_system(model, model.default_weights, tmp_path)
    assert {"ngram 2=0", "\\2-grams:"} <= set(read_lines(tmp_path / moses.LANGUAGE_MODEL))
    text = Corpus.from_lines([" ".join(model.lm.words)])
    assert read_arpa(tmp_path / moses.LANGUAGE_MODEL).score(text) == pytest.approx(model.lm.score(text))


def test_other_words_are_not_escaped():
    assert escape("r&d's\"&apos;") == "r&d's\"&apos;"


def test_a_factored_system_is_not_exported_as_a_different_one(tmp_path):
    model = train(*random_text(0), system="pbf-msd")
    with pytest.raises(InputError, match="factored"):
        export_system(model, model.default_weights, tmp_path)


def test_four_translation_weights_leave_the_count_features_at_zero(tmp_path):
    (tmp_path / "moses.ini").write_bytes(("\ufeff# tuned\n" + WEIGHTS).replace("\n", "\r\n").encode())
    assert list(read_weights(tmp_path / "moses.ini", NAMES).values()) == [5, 6, 7, 8, 0, 0, -3, 4, 1, 2]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            WEIGHTS + "LexicalReordering0= 1 1 1 1 1 1",
            "line 7: this system has no feature LexicalReordering0",
        ),
        (WEIGHTS.replace("7 8", "7 8 9"), "line 6: TranslationModel0 has 5 weights"),
        (WEIGHTS.replace("= 2", "= 0,2"), "line 3: this is not"),
        (WEIGHTS.replace("= 2", "= nan"), "line 3: this is not"),
        (WEIGHTS.replace("LM0= 2\n", ""), "it has no weights for LM0"),
        ("", "it has no weights for Distortion0"),
    ],
)
def test_unsuitable_weights_are_refused(tmp_path, text, message):
    (tmp_path / "moses.ini").write_text(text)
    with pytest.raises(InputError, match=message):
        read_weights(tmp_path / "moses.ini", NAMES)
