"""kombu's file transport, with messages that appear whole.

kombu creates a message's file before writing it, and a worker that reads it empty dies. It also takes
messages through the system's temporary folder, and orders them by a clock that restarts with the machine.
"""

import time
import uuid
from pathlib import Path
from queue import Empty
from typing import Any

from kombu.transport import filesystem
from kombu.utils.json import dumps, loads

from workbench.core.store import draft_beside


class Channel(filesystem.Channel):
    @property
    def control_folder(self) -> Path:
        return Path(self.data_folder_in) / "control"

    def _put(self, queue: str, payload: Any, **kwargs: Any) -> None:
        message = Path(self.data_folder_in) / f"{time.time_ns()}_{uuid.uuid4().hex}.{queue}.msg"
        draft = draft_beside(message)
        draft.write_text(dumps(payload))
        draft.rename(message)

    def _get(self, queue: str) -> Any:
        for message in sorted(Path(self.data_folder_in).glob(f"*.{queue}.msg")):
            try:
                text = message.read_text()
                message.unlink()
            except (FileNotFoundError, PermissionError):  # another worker was first, or Windows has it open
                continue
            if text:  # a power cut can leave it empty; the reconciler sends it again
                return loads(text)
        raise Empty


class Transport(filesystem.Transport):
    Channel = Channel
