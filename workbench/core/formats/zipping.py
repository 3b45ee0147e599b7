"""Zip files: adding folders quickly, and reading an upload within the limits on size."""

import io
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile

from workbench.core.errors import InputError
from workbench.core.text import MAX_TEXT_BYTES

ZIP_MAGIC = b"PK\x03\x04"
PACKED = (".gz", ".zip")  # packing these again takes long and saves nothing


def add_folder(archive: ZipFile, folder: Path, root: Path) -> None:
    """Add every file below `folder`, named by its path from `root`."""
    for file in sorted(filter(Path.is_file, folder.rglob("*"))):
        method = ZIP_STORED if file.suffix in PACKED else ZIP_DEFLATED
        archive.write(file, file.relative_to(root), method, compresslevel=1)


@contextmanager
def opened_zip(data: bytes, name: str) -> Iterator[ZipFile]:
    """An uploaded zip. Damage that the block meets while it reads becomes a message too."""
    try:
        archive = ZipFile(io.BytesIO(data))
        if sum(member.file_size for member in archive.infolist()) > 2 * MAX_TEXT_BYTES:
            raise InputError.at(
                name, None, f"it unpacks to over {2 * MAX_TEXT_BYTES >> 20:,} MiB", "Split it"
            )
        yield archive
    except (BadZipFile, zlib.error, EOFError, OSError, RuntimeError, ValueError) as error:
        raise InputError.at(name, None, "the zip is damaged or encrypted", "Download it again") from error


def files_in(data: bytes, name: str) -> dict[str, bytes]:
    """An upload's files by name: a zip's members, without the hidden ones that macOS adds, or else itself."""
    if not data.startswith(ZIP_MAGIC):
        return {name: data}
    with opened_zip(data, name) as archive:
        members = [member for member in archive.infolist() if not member.is_dir()]
        shown = [member for member in members if not PurePosixPath(member.filename).name.startswith(".")]
        if not shown:
            raise InputError.at(name, None, "the zip is empty", "Give one with files in it")
        return {member.filename: archive.read(member) for member in shown}
