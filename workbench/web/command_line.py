"""How to type the `workbench` command on the server's computer, for pages and messages that name it."""

import os
import shlex
import shutil
import sysconfig
from pathlib import Path

from django.conf import settings


def command() -> str:
    """After `make run` it is not on the path, and is named from the folder where the server was started."""
    script = shutil.which("workbench", path=sysconfig.get_path("scripts"))
    if script and script != shutil.which("workbench") and Path(script).is_relative_to(Path.cwd()):
        return os.fspath(Path(script).relative_to(Path.cwd()))
    return "workbench"


def signin_command() -> str:
    """It names this server's address, without which its link would lead to the default one."""
    usual = settings.PUBLIC_URL == settings.DEFAULT_PUBLIC_URL
    return f"{command()} signin" + ("" if usual else f" --public-url {shlex.quote(settings.PUBLIC_URL)}")
