"""A job keeps the pieces of its text, and idle workers help with them."""

import threading

import pytest

from alignment.engine.neural import pieces
from alignment.engine.neural.model import NeuralModel
from alignment.sets.helping import help_to_align
from tests.alignment.neural.sentences import animal_gold
from workbench.core.progress import Listener, listening
from workbench.core.store import sharing_work
from workbench.jobs.slots import Slots

GOLD = animal_gold(8)


@pytest.fixture
def shared(encoder, monkeypatch, settings, tmp_path):
    """A project's shared work, in which GOLD is four pieces."""
    monkeypatch.setattr(pieces, "PIECE_WORDS", 24)
    settings.DATA_DIR = tmp_path
    with sharing_work(folder := tmp_path / "shared" / "1"):
        yield folder


class Stopping(Listener):
    def update(self, fraction, label):
        if fraction > 0.6:
            raise KeyboardInterrupt


def test_a_stopped_job_encodes_only_what_it_had_not_finished(shared, encoded):
    model = NeuralModel.pretrained("minilm")
    with pytest.raises(KeyboardInterrupt), listening(Stopping()):
        model.align(GOLD.text)
    encoded.clear()
    assert model.align(GOLD.text).digest == GOLD.links.digest
    assert len(encoded) == 8
    assert [path.name[:12] for path in shared.iterdir()] == ["neural-piece"] * 4


def test_another_model_does_not_take_the_pieces(shared):
    model, other = NeuralModel.pretrained("minilm"), animal_gold(30, first=10, link_article=False)
    assert model.align(GOLD.text).digest != model.taught(other).align(GOLD.text).digest


def test_an_idle_worker_computes_the_pieces_that_nobody_holds(shared, encoded, monkeypatch):
    weigh, by_job = NeuralModel.weigh, []

    def slow_job(self, text):
        if threading.current_thread() is threading.main_thread():
            by_job.append(len(text))
            (helper := threading.Thread(target=Slots(1).do_idle_work)).start()
            helper.join()
        return weigh(self, text)

    monkeypatch.setattr(NeuralModel, "weigh", slow_job)
    assert NeuralModel.pretrained("minilm").align(GOLD.text).digest == GOLD.links.digest
    assert (by_job, len(encoded)) == ([2], 16)


def test_help_stops_when_the_worker_is_needed_or_the_job_has_died(shared, encoded, monkeypatch):
    monkeypatch.setattr("workbench.core.store.remove", lambda path: None)  # as after a kill
    with pieces.Request.posted(shared, NeuralModel.pretrained("minilm"), GOLD.text):
        help_to_align(idle=lambda: not encoded)
    assert len(encoded) == 4
    help_to_align(idle=lambda: True)
    assert len(encoded) == 4
