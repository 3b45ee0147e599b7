import pytest

from alignment.engine.neural.encoder import Encoder
from workbench.core.errors import InputError


@pytest.fixture(scope="session")
def encoder():
    """MiniLM, which is downloaded on first use."""
    try:
        return Encoder.open("minilm")
    except InputError as error:
        pytest.skip(str(error))


@pytest.fixture
def encoded(encoder, monkeypatch):
    """The sentences that are encoded from here on."""
    seen, encode_batch = [], Encoder._encode_batch

    def recording(self, batch, spelling):
        seen.extend(batch)
        return encode_batch(self, batch, spelling)

    monkeypatch.setattr(Encoder, "_encode_batch", recording)
    return seen
