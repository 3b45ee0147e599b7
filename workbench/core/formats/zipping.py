"""Adding folders to a zip, quickly."""

from pathlib import Path
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile

PACKED = (".gz", ".zip")  # packing these again takes long and saves nothing


def add_folder(archive: ZipFile, folder: Path, root: Path) -> None:
    """Add every file below `folder`, named by its path from `root`."""
    for file in sorted(filter(Path.is_file, folder.rglob("*"))):
        method = ZIP_STORED if file.suffix in PACKED else ZIP_DEFLATED
        archive.write(file, file.relative_to(root), method, compresslevel=1)
