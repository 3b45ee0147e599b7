"""Tells running processes that an archive was loaded, after which rows may be older or have other ids."""

from django.conf import settings

FILE = "last-load"


def renew() -> None:
    """Call after the rows are committed."""
    (settings.DATA_DIR / FILE).touch()


def current() -> int:
    """Part of the key of whatever a process keeps of rows that can change."""
    try:
        return (settings.DATA_DIR / FILE).stat().st_mtime_ns
    except FileNotFoundError:
        return 0
