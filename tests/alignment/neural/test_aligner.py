"""The neural aligner with MiniLM, through the library and the command."""

import json

import numpy as np
import pytest

from alignment.engine.links import Gold, Links
from alignment.engine.methods import align, prepare_decoder
from alignment.engine.neural import background, pieces, reading
from alignment.engine.neural.catalogue import MINILM
from alignment.engine.neural.linking import SourceLinker
from alignment.engine.neural.model import NeuralModel
from alignment.engine.scores import score_links
from alignment.engine.settings import AlignSettings
from tests.alignment.neural.sentences import animal_gold
from tests.alignment.toy_language import toy_gold
from workbench.core.compute.threads import using_threads
from workbench.core.corpus import Bitext, Corpus

pytestmark = pytest.mark.usefixtures("encoder")

SETTINGS = AlignSettings("neural", encoder="minilm")


def cells(links, row=0):
    return [link[:2] for link in links.row(row)]


def same(one, other):
    return one.digest == other.digest and np.array_equal(one.confidence, other.confidence)


@pytest.fixture
def small_corpora(monkeypatch):
    monkeypatch.setattr(background, "FEWEST_PAIRS", 20)


def test_a_single_pair_needs_no_corpus():
    gold = animal_gold(1)
    aligned = align(gold.text, SETTINGS)
    assert cells(aligned.links) == cells(gold.links)
    assert aligned.links.confidence.min() > 0.5
    assert aligned.model.background is None


def test_neither_language_is_favoured():
    text = Bitext.from_lines(["I have not seen the white house ."], ["No he visto la casa blanca ."])
    model = NeuralModel.pretrained("minilm")
    links, turned = model.align(text, 0.1), model.align(text.swapped(), 0.1).swapped()
    assert links.digest == turned.digest
    assert links.confidence == pytest.approx(turned.confidence, abs=1e-4)


def test_a_token_that_the_encoder_drops_shifts_no_index():
    text = Bitext(
        Corpus.from_sentences([["\u200b", "dogs", "eat", "bread"]]),
        Corpus.from_sentences([["perros", "\u200d", "comen", "pan"]]),
    )
    assert {(1, 0), (2, 2), (3, 3)} <= set(cells(align(text, SETTINGS).links))


def test_pairs_with_an_empty_side_keep_their_rows():
    text = Bitext.from_lines(["", "dog", "cat"], ["perro", "perro", ""])
    links = align(text, SETTINGS).links
    assert [cells(links, row) for row in range(3)] == [[], [(0, 0)], []]
    assert len(align(Bitext.from_lines([], []), SETTINGS).links) == 0


def test_links_depend_on_neither_threads_nor_neighbours_nor_pieces(monkeypatch):
    text = animal_gold(24).text
    model = NeuralModel.pretrained("minilm").taught(animal_gold(3, first=100))
    with using_threads(1):
        together = model.align(text)
    monkeypatch.setattr(reading, "ROUND_WORDS", 50)
    monkeypatch.setattr(pieces, "PIECE_WORDS", 110)
    with using_threads(3):
        assert same(model.align(text), together)
    assert same(model.align(text.select([7])), together.select([7]))


def test_gold_teaches_its_conventions_and_is_encoded_once(encoded):
    gold, unseen = animal_gold(80, link_article=False), animal_gold(10, first=80, link_article=False)
    aligned = align(unseen.text + gold.text, SETTINGS, gold)
    assert len(encoded) == len(set(encoded)) == 180
    assert score_links(aligned.links.first_rows(10), unseen.links).aer < 5
    assert aligned.scores.aer < 5
    assert score_links(align(unseen.text, SETTINGS).links, unseen.links).aer > 15


def test_gold_without_links_or_words_teaches_nothing():
    model = NeuralModel.pretrained("minilm")
    assert model.taught(Gold(animal_gold(1).text, Links.from_rows([[]]))).corrector is None
    empty = Gold(Bitext.from_lines(["dog"], [""]), Links.from_rows([[]]))
    assert align(animal_gold(1).text, SETTINGS, empty).held_out.row(0) == []


def test_a_saved_aligner_gives_the_same_links_and_names_its_revision(small_corpora, command, tmp_path):
    text = animal_gold(25).text
    aligned = align(text, SETTINGS, animal_gold(1, first=50))
    aligned.model.save(folder := tmp_path / "model")
    loaded = NeuralModel.load(folder)
    assert loaded.background and loaded.corrector and loaded.digest == aligned.model.digest
    assert same(loaded.align(text), aligned.links)
    assert (
        json.loads((folder / "manifest.json").read_text())["record"]["encoder"]["revision"] == MINILM.revision
    )

    (source := tmp_path / "en").write_text("The dog sleeps .\n")
    (target := tmp_path / "es").write_text("El perro duerme .\n")
    assert command("align", source, target, "--model", folder)[:2] == (0, "0-0 1-1 2-2 3-3\n")


def test_kept_evidence_decodes_as_aligning_does(encoded, monkeypatch):
    monkeypatch.setattr(pieces, "PIECE_WORDS", 30)
    text = animal_gold(6).text
    decoder = prepare_decoder(text, SETTINGS)
    tuned = AlignSettings("neural", encoder="minilm", threshold=0.9, balance=0.8, attach_target=0.5)
    links = decoder.decode(tuned.values)
    assert len(encoded) == 12
    assert same(links, align(text, tuned).links)


def test_a_source_is_encoded_once_for_all_its_translations(encoded):
    source = Corpus.from_lines(["The black dog eats bread .", "Good morning"])
    model = NeuralModel.pretrained("minilm")
    linker = SourceLinker(model, source)
    whole = linker.link(translation := Corpus.from_lines(["El perro negro come pan .", "Buenos días"]))
    cut = linker.link(Corpus.from_lines(["El perro come pan .", ""]))
    assert len(encoded) == 5
    kept = whole[0].confidence >= 0.45
    assert list(zip(whole[0].source[kept], whole[0].target[kept], strict=True)) == cells(
        model.align(Bitext(source, translation))
    )
    assert np.argmax(whole[0].source_best - cut[0].source_best) == 1  # "black"
    assert (len(cut[1].source), cut[1].source_best.tolist()) == (0, [0, 0])


def test_gold_beyond_the_lesson_is_scored_too(monkeypatch):
    monkeypatch.setattr("alignment.engine.neural.model.LESSON_WORDS", 24)
    gold = animal_gold(6)
    aligned = align(animal_gold(1).text, SETTINGS, gold)
    assert len(aligned.model.lesson.text) == 2
    assert aligned.held_out.digest == gold.links.digest


def test_a_language_that_the_encoder_lacks_is_left_to_the_corpus(small_corpora, command, tmp_path):
    gold, unseen = toy_gold(300), toy_gold(20, seed=1)
    unknown = str.maketrans("pqrstouyhe", "ⴰⴱⴲⴳⴴⴵⴶⴷⴸⴹ")
    corpus, text = (
        Bitext(each.text.source, each.text.target.map_words(lambda word: word.translate(unknown)))
        for each in (gold, unseen)
    )
    assert score_links(NeuralModel.train(corpus, "minilm").align(text), unseen.links).aer < 10

    (source := tmp_path / "one").write_text("The old woman sold her house to the baker last winter\n")
    (target := tmp_path / "other").write_text("ⴰⴱⴲ ⴳⴴ ⴵⴶⴷ ⴸⴹ ⴰⴳ ⴱⴴⴷ\n")
    assert (
        "little in common" in command("align", source, target, "--method", "neural", "--encoder", "minilm")[2]
    )


def test_a_paragraph_of_nearly_a_thousand_words_aligns_whole():
    gold = animal_gold(160)
    text = Bitext.from_lines(*([" ".join(side.lines())] for side in (gold.text.source, gold.text.target)))
    right = [
        (6 * row + source, 6 * row + target) for row in range(160) for source, target in cells(gold.links)
    ]
    assert score_links(align(text, SETTINGS).links, Links.from_rows([right])).aer < 5
