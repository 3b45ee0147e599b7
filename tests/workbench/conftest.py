import pytest
from django.db import connections


@pytest.fixture
def archives(settings, tmp_path, monkeypatch):
    """A data folder of the test's own, and leave to open archives' databases, which pytest-django refuses."""
    settings.DATA_DIR = tmp_path / "data"
    settings.DATA_DIR.mkdir()
    wrapper = type(connections["default"]).__base__
    monkeypatch.setattr(wrapper, "ensure_connection", lambda self: self.connection or self.connect())
