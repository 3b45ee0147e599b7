import pytest

from alignment.engine.formats.reading import read_links
from translation.engine.lm.arpa import read_arpa
from translation.engine.model import Factored
from translation.engine.phrases.training import train_phrase_model
from translation.engine.settings import SystemSettings
from workbench.core.corpus import Bitext


@pytest.fixture(scope="session")
def moses_text(data):
    text = Bitext.read(data / "moses/corpus.es", data / "moses/corpus.en")
    return text, read_links(data / "moses/symal.grow-diag-final-and", text)


@pytest.fixture(scope="session")
def moses_model(data, moses_text):
    """The system that Moses was given, with its plain scores."""
    text, links = moses_text
    settings = SystemSettings("pb-msd", phrase_smoothing="none", count_features=False, beam=5000)
    lm = read_arpa(data / "moses/lm.4gram.arpa.gz")
    return train_phrase_model(Factored(text.source), Factored(text.target), links, settings, lm)
