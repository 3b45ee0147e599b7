"""Where `templates/` and `static/` are: inside the package in a wheel, and beside it in a checkout."""

import hashlib
from importlib.metadata import version
from pathlib import Path

_PACKAGE = Path(__file__).resolve().parents[1]
ASSETS = _PACKAGE if (_PACKAGE / "templates").is_dir() else _PACKAGE.parent
PACKAGES_WITH_STATIC_FILES = ("django-htmx", "djangorestframework", "drf-spectacular-sidecar")


def static_version() -> str:
    """Changes whenever a static file does. It is in their addresses, so browsers may keep them."""
    digest = hashlib.sha256(repr(list(map(version, PACKAGES_WITH_STATIC_FILES))).encode())
    for path in sorted((ASSETS / "static").rglob("*.*")):
        digest.update(path.read_bytes())
    return digest.hexdigest()[:12]
