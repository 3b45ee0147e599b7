"""Reading text as people save it. Lines end at LF alone, and tokens at ASCII space and tab alone."""

import gzip
import io
import zlib
from collections.abc import Sequence
from pathlib import Path

from workbench.core.errors import InputError

MAX_TEXT_BYTES = 512 << 20  # of one file, unpacked
MAX_LINES = 10_000_000
MAX_LINE_CHARACTERS = 100_000
GZIP_MAGIC = b"\x1f\x8b"
ENCODING_REMEDY = "Save the file as UTF-8, or name its encoding with the encoding option"


def read_lines(path: Path | str, encoding: str = "utf-8") -> list[str]:
    """The lines of a file, which may be gzipped or a pipe."""
    try:
        with Path(path).open("rb") as file:
            data = file.read(MAX_TEXT_BYTES + 1)
    except OSError as error:
        raise InputError.at(path, None, str(error.strerror).lower(), "Check the path") from error
    return decode_lines(data, str(path), encoding)


def decode_lines(data: bytes, name: str, encoding: str = "utf-8") -> list[str]:
    """The lines in a file's bytes, without their line ends. `name` is for messages."""
    text = decode(data, name, encoding)
    if text.count("\n") > MAX_LINES:
        raise InputError.at(name, None, f"it has more than {MAX_LINES:,} lines", "Split it")
    if "\n" not in text and text.count("\r") > 1 and "\r" in text.rstrip("\r"):
        raise InputError.at(name, None, "its lines end in CR alone", "Save it with LF or CRLF line ends")
    lines = text.split("\n")
    if not lines[-1]:
        lines.pop()
    if lines and max(map(len, lines)) > MAX_LINE_CHARACTERS:
        number = next(n for n, line in enumerate(lines, 1) if len(line) > MAX_LINE_CHARACTERS)
        cause = f"the line has more than {MAX_LINE_CHARACTERS:,} characters"
        raise InputError.at(name, number, cause, "Put one sentence on each line, with LF or CRLF line ends")
    return [line.rstrip("\r") for line in lines]


def decode(data: bytes, name: str, encoding: str = "utf-8") -> str:
    """The text in a file's bytes, without a byte order mark."""
    data = unpack(data, name)
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise InputError.at(name, line, f"the bytes are not {encoding.upper()}", ENCODING_REMEDY) from error
    except (LookupError, ValueError) as error:
        raise InputError(f"Text is not saved as {encoding!r}. Use a name like utf-16 or cp1252.") from error
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        raise InputError.at(name, line, "a NUL byte shows that this is not plain text", ENCODING_REMEDY)
    return text.removeprefix("\ufeff")


def unpack(data: bytes, name: str) -> bytes:
    """A file's bytes without gzip, refused past the limit on size."""
    if data.startswith(GZIP_MAGIC) and len(data) <= MAX_TEXT_BYTES:
        try:
            data = gzip.GzipFile(fileobj=io.BytesIO(data)).read(MAX_TEXT_BYTES + 1)
        except (OSError, EOFError, zlib.error) as error:
            raise InputError.at(name, None, "the gzip data is damaged", "Compress it again") from error
    if len(data) > MAX_TEXT_BYTES:
        raise InputError.at(name, None, f"the text is larger than {MAX_TEXT_BYTES >> 20:,} MiB", "Split it")
    return data


def split_tokens(line: str) -> list[str]:
    """The tokens of a tokenised line."""
    tokens = line.replace("\t", " ").split(" ")
    return [token for token in tokens if token] if "" in tokens else tokens


def require_parallel(counts: Sequence[tuple[object, int]]) -> None:
    """Refuse files, given as (name, line count), that differ in length."""
    first, expected = counts[0]
    for name, count in counts[1:]:
        if count != expected:
            cause = f"it has {count:,} lines, but {first} has {expected:,}"
            raise InputError.at(name, None, cause, "Give files with one line for each sentence pair")


def read_parallel(paths: Sequence[Path | str], encoding: str = "utf-8") -> list[list[str]]:
    """The lines of files that must have equally many."""
    files = [read_lines(path, encoding) for path in paths]
    require_parallel([(path, len(lines)) for path, lines in zip(paths, files, strict=True)])
    return files
