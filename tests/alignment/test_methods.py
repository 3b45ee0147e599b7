"""The table of aligners, which pages, the API and commands follow."""

import json
import subprocess
import sys
from dataclasses import dataclass

import numpy as np
import pytest

from alignment.engine.contract import Aligned, Method, Tunable
from alignment.engine.discriminative.weights import DiscriminativeSettings, Weights
from alignment.engine.joint.decoding import Evidence
from alignment.engine.joint.entry import JointSettings
from alignment.engine.link_keys import keys_of
from alignment.engine.links import Links
from alignment.engine.methods import align, prepare_decoder
from alignment.engine.settings import AlignSettings
from alignment.engine.table import METHODS
from alignment.engine.weight_files import TunedSettings, weights_from_record
from alignment.sets.models import AlignmentSet
from tests.alignment.toy_language import toy_gold
from workbench.core.errors import InputError
from workbench.core.options import Settings, option


@dataclass(frozen=True)
class ToySettings(Settings):
    shift: int = option(0, "The target word that the first source word is linked to", low=0, high=2)


def link_first_words(task):
    return Aligned(Links.from_rows([[(0, task.settings.shift)]] * len(task.text)))


@pytest.fixture
def toy(monkeypatch):
    run, tunable = f"{__name__}:link_first_words", {"shift": Tunable(0, 2, 1)}
    entry = Method("toy", "Links first words", run, ToySettings, needs_corpus=False, tunable=tunable)
    monkeypatch.setitem(METHODS, "toy", entry)


def test_a_new_aligner_is_offered_by_the_command(toy, command, tmp_path):
    (text := tmp_path / "text").write_text("a b c\n")
    (weights := tmp_path / "weights").write_text(json.dumps({"method": "toy", "weights": {"shift": 1}}))
    assert command("align", text, text, "--method", "toy", "--shift", 2)[:2] == (0, "0-2\n")
    assert command("align", text, text, "--weights", weights)[:2] == (0, "0-1\n")
    assert command("align", text, text, "--weights", weights, "--shift", 0)[:2] == (0, "0-0\n")
    assert "give --method toy" in command("align", text, text, "--shift", 2)[2]
    assert "1 pair is too few for good links" in (note := command("align", text, text)[2])
    assert "toy" in note


def test_a_new_aligner_is_offered_by_the_page_and_the_api(toy, researcher, project, corpus, run_jobs):
    page = researcher.get(f"/projects/{project.pk}/alignments/new/").text
    assert "toy: Links first words" in page
    assert 'name="shift"' in page
    url, values = f"/api/projects/{project.pk}/alignments/", {"corpus": corpus.pk, "shift": 1}
    assert "joint does not use “Shift”" in researcher.post(url, values).json()["detail"]
    researcher.post(url, {**values, "method": "toy"})
    run_jobs()
    assert AlignmentSet.objects.get().links.row(0) == [(0, 1, True)]


def test_the_table_loads_no_numba():
    code = "import sys, alignment.commands.align; sys.exit('numba' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


@pytest.mark.parametrize(
    ("method", "inputs", "message"),
    [
        ("ibm1", {"weights": TunedSettings("joint", {})}, "ibm1 does not use weights"),
        ("joint", {"weights": Weights.untuned(DiscriminativeSettings())}, "discriminative, not joint"),
        ("joint", {"extra": Links.from_rows([])}, "joint does not use extra links"),
        ("joint", {"model": "a folder's name"}, "not a saved joint aligner"),
        ("hmm", {"model": object()}, "hmm does not use a saved model"),
    ],
)
def test_an_input_that_the_method_cannot_use_is_refused(method, inputs, message):
    with pytest.raises(InputError, match=message):
        align(toy_gold(3).text, AlignSettings(method), **inputs)


def test_weights_that_name_no_method_are_the_discriminative_aligners():
    weights = Weights.untuned(DiscriminativeSettings())
    assert weights_from_record({"weights": weights.values}, "file") == weights
    with pytest.raises(InputError, match="file: the weight 'beam' is unknown"):
        weights_from_record({"method": "joint", "weights": {"beam": 1}}, "file")


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({}, [(0, 0), (0, 1)]),
        ({"balance": 1}, [(0, 0), (0, 1), (1, 2)]),
        ({"attach_source": 0.3}, [(0, 0), (0, 1), (1, 2)]),
        ({"attach_target": 0.7}, [(0, 0), (0, 1), (1, 2), (1, 3)]),
        ({"attach_target": 0.1}, [(0, 0), (0, 1)]),
        ({"direction": "reverse", "threshold": 0.1}, [(0, 0), (1, 3)]),
    ],
)
def test_decoding_settings_choose_among_the_evidence(settings, expected):
    keys = keys_of(Links.from_rows([[(0, 0), (0, 1), (1, 2), (1, 3)]]))
    forward, reverse = np.array([[1, 0.9, 0.7, 0.1], [0.8, 0.2, 0.1, 0.3]], np.float32)
    links = Evidence(keys, (forward + reverse) / 2, forward - reverse).links(JointSettings(**settings), 1)
    assert [link[:2] for link in links.row(0)] == expected


@pytest.mark.parametrize("gold", [None, toy_gold(5, 1, link_article=True)])
def test_decoding_kept_evidence_gives_the_links_of_aligning_again(gold):
    text = toy_gold(12).text
    decoder = prepare_decoder(text, AlignSettings(), gold)
    for chosen in ({}, {"threshold": 0.9, "balance": 0.7, "attach_source": 0.5, "attach_target": 0.9}):
        settings = AlignSettings(**chosen)
        links = align(text, settings, gold).links
        assert decoder.decode(settings.values).digest == links.digest
        assert decoder.decode(settings.values, np.array([7, 2])).digest == links.select([7, 2]).digest
