"""Where the data folder is. This loads no Django, so a command can look before the settings create it."""

import os
from pathlib import Path

from platformdirs import user_data_path

SECRET_KEY_FILE = "secret-key"
SQLITE_FILE = "workbench.sqlite3"


def data_folder() -> Path:
    return Path(os.environ.get("WORKBENCH_DATA") or user_data_path("alignment-workbench")).resolve()


def has_been_used(folder: Path) -> bool:
    return (folder / SECRET_KEY_FILE).exists() or (folder / SQLITE_FILE).exists()
