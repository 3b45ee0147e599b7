"""Reading text as people save it. Lines end at LF alone, and tokens at ASCII space and tab alone.

A file that is named by its path may have any size, and `-` names standard input. An upload comes as bytes,
which are held in memory, so it has limits.
"""

import codecs
import io
import re
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import nullcontext
from itertools import chain
from pathlib import Path
from typing import IO, Any

import webencodings

from workbench.core.errors import InputError

MAX_TEXT_BYTES = 512 << 20  # of one upload, unpacked
MAX_LINES = 10_000_000  # of one upload
MAX_LINE_CHARACTERS = 100_000
PIECE_BYTES = 1 << 20  # read at a time
STANDARD_INPUT = "-"
COMPRESSED_SUFFIXES = (".gz", ".bz2", ".xz", ".zst")
ENCODING_REMEDY = "Save the file as UTF-8, or name its encoding with the encoding option"
SPACED_BARS = re.compile(r"(?<![^ \t])\|\|\|(?![^ \t])")
NOT_TEXT = {
    b"PK\x03\x04": "a zip or an office document",
    b"%PDF-": "a PDF",
    b"\xd0\xcf\x11\xe0": "an office document",
}


def display_name(path: Path | str) -> str:
    """What messages call a file."""
    return "standard input" if str(path) == STANDARD_INPUT else str(path)


def read_lines(path: Path | str, encoding: str = "utf-8") -> list[str]:
    """The lines of a file, without their line ends. It may be compressed, a pipe, or `-`."""
    return list(iter_lines(path, encoding))


def iter_lines(path: Path | str, encoding: str = "utf-8") -> Iterator[str]:
    """The lines of `read_lines`, in constant memory. A pipe's line is given as soon as it arrives."""
    return chain.from_iterable(iter_line_batches(path, encoding))


def iter_line_batches(path: Path | str, encoding: str = "utf-8") -> Iterator[list[str]]:
    """The lines of `read_lines`, as many at a time as have arrived: at most about a megabyte of them."""
    name = display_name(path)
    try:
        opened = nullcontext(sys.stdin.buffer) if str(path) == STANDARD_INPUT else Path(path).open("rb")  # noqa: SIM115
    except OSError as error:
        raise InputError.at(path, None, str(error.strerror).lower(), "Check the path") from error
    with opened as file:
        yield from _split_lines(_decoded(_unpacked(file, name), name, encoding), name)


def iter_pairs(path: Path | str, encoding: str = "utf-8") -> Iterator[tuple[str, str]]:
    """The two sides of each `source ||| target` line of a file, read as lazily as by `iter_lines`."""
    name = display_name(path)
    for number, line in enumerate(iter_lines(path, encoding), 1):
        yield split_pair(line, name, number)


def split_pair(line: str, name: str, number: int) -> tuple[str, str]:
    """The sides of `source ||| target`. An empty line is an empty pair. `name` and `number` are for messages.

    The bars need no spaces around them, unless a word of the line holds three bars too.
    """
    sides = line.split("|||")
    if len(sides) > 2 or "||||" in line:
        sides = spaced if len(spaced := SPACED_BARS.split(line)) > 1 else line.split("|")
    if len(sides) == 2:
        return sides[0].strip(" \t"), sides[1].strip(" \t")
    if not line.strip():
        return "", ""
    cause = f"the line has ||| {line.count('|||')} times, so it is not `source ||| target`"
    if len(sides) > 2 and line.count("|||") == 1:
        cause = "more than three bars stand together, so it is not clear where the source ends"
    raise InputError.at(name, number, cause, "Mend the line, or give each language a file of its own")


def decode_lines(data: bytes, name: str, encoding: str = "utf-8") -> list[str]:
    """The lines in an upload's bytes, without their line ends. `name` is for messages."""
    pieces = list(_upload_pieces(data, name))  # all first: lines take far more memory than their bytes
    lines: list[str] = []
    for batch in _split_lines(_decoded(pieces, name, encoding), name):
        lines += batch
        if len(lines) > MAX_LINES:
            raise InputError.at(name, None, f"it has more than {MAX_LINES:,} lines", "Split it")
    return lines


def decode(data: bytes, name: str, encoding: str = "utf-8") -> str:
    """The text in an upload's bytes, without a byte order mark."""
    return "".join(_decoded(_upload_pieces(data, name), name, encoding))


def unpack(data: bytes, name: str) -> bytes:
    """An upload's bytes without compression, refused past the limit on size."""
    return b"".join(_upload_pieces(data, name))


def uncompressed_name(name: str) -> str:
    """A file's name without the suffix of its compression."""
    return name.rpartition(".")[0] if name.lower().endswith(COMPRESSED_SUFFIXES) else name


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


def require_one_standard_input(paths: Sequence[Path | str]) -> None:
    if sum(str(path) == STANDARD_INPUT for path in paths) > 1:
        raise InputError("Only one file can come from standard input. Give the others by name.")


def read_parallel(paths: Sequence[Path | str], encoding: str = "utf-8") -> list[list[str]]:
    """The lines of files that must have equally many."""
    require_one_standard_input(paths)
    files = [read_lines(path, encoding) for path in paths]
    require_parallel([(display_name(path), len(lines)) for path, lines in zip(paths, files, strict=True)])
    return files


class _Nameless(io.RawIOBase):
    """Hides a file's name from xopen, so that its contents alone say how it is compressed."""

    def __init__(self, file: Any) -> None:
        self.file = file

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        return int(self.file.readinto1(buffer))


def _unpacked(file: IO[bytes], name: str) -> Iterator[bytes]:
    """A file's bytes in pieces, without gzip, bzip2, xz or zstd."""
    from xopen import xopen  # slow to import

    try:
        stream: Any = xopen(io.BufferedReader(_Nameless(file)), "rb", threads=0)
        with stream:
            while piece := stream.read1(PIECE_BYTES):
                yield piece
    except Exception as error:  # each decompressor has errors of its own
        if isinstance(error, OSError) and error.strerror:
            raise InputError.at(name, None, error.strerror.lower(), "Check the file") from error
        raise InputError.at(name, None, "the compressed data is damaged", "Compress it again") from error


def _upload_pieces(data: bytes, name: str) -> Iterator[bytes]:
    size = 0
    for piece in _unpacked(io.BytesIO(data), name):
        size += len(piece)
        if max(size, len(data)) > MAX_TEXT_BYTES:
            cause = f"the text is larger than {MAX_TEXT_BYTES >> 20:,} MiB"
            raise InputError.at(name, None, cause, "Split it")
        yield piece


def _decoder(encoding: str, start: bytes) -> Callable[[bytes, bool], str]:
    """Decodes piece by piece. A byte order mark at the `start` overrules the given encoding."""
    try:
        b"\0\0\0\0".decode(encoding)  # refuses codecs that are not for text, such as hex
    except (LookupError, ValueError) as error:
        raise InputError(f"Text is not saved as {encoding!r}. Use a name like utf-16 or cp1252.") from error
    codec = codecs.lookup(encoding)
    if codec.name.startswith("utf-32"):  # its mark begins like that of UTF-16
        return codec.incrementaldecoder().decode
    if codec.name == "utf-16":  # Python's piecewise decoder would demand a mark
        codec = codecs.lookup("utf-16-le")
    if len(start) < len(codecs.BOM_UTF8) and start.isascii():  # no mark, so a pipe need not wait for more
        return codec.incrementaldecoder().decode
    return webencodings.IncrementalDecoder(webencodings.Encoding(codec.name, codec), "strict").decode


def _decoded(pieces: Iterable[bytes], name: str, encoding: str) -> Iterator[str]:
    pieces = chain(pieces, [b""])
    first = next(pieces)
    decode_piece = _decoder(encoding, first)
    line, at_start = 1, True
    for piece in chain([first], pieces):
        for magic, kind in NOT_TEXT.items():
            if at_start and piece.startswith(magic):
                raise InputError.at(
                    name, None, f"it is {kind}, not plain text", "Save its text as a .txt file"
                )
        try:
            text = decode_piece(piece, not piece)
        except UnicodeError as error:
            if isinstance(error, UnicodeDecodeError):
                line += error.object[: error.start].count(b"\n")
            raise InputError.at(
                name, line, f"the bytes are not {encoding.upper()}", ENCODING_REMEDY
            ) from error
        if "\0" in text:
            line += text.count("\n", 0, text.index("\0"))
            raise InputError.at(name, line, "a NUL byte shows that this is not plain text", ENCODING_REMEDY)
        yield text.removeprefix("\ufeff") if at_start else text
        line, at_start = line + text.count("\n"), False


def _split_lines(texts: Iterable[str], name: str) -> Iterator[list[str]]:
    """The whole lines that each further piece of text brings."""
    given, unfinished = 0, ""
    for text in texts:
        text = unfinished + text
        lines = text.split("\n")
        if max(map(len, lines)) > MAX_LINE_CHARACTERS:
            if not given and len(lines) == 1:
                _refuse_carriage_returns(text, name)
            number = next(n for n, line in enumerate(lines, given + 1) if len(line) > MAX_LINE_CHARACTERS)
            cause = f"the line has more than {MAX_LINE_CHARACTERS:,} characters"
            raise InputError.at(
                name, number, cause, "Put one sentence on each line, with LF or CRLF line ends"
            )
        unfinished = lines.pop()
        given += len(lines)
        if lines:
            yield [line.rstrip("\r") for line in lines] if "\r" in text else lines
    if unfinished:
        if not given:
            _refuse_carriage_returns(unfinished, name)
        yield [unfinished.rstrip("\r")]


def _refuse_carriage_returns(only_line: str, name: str) -> None:
    if only_line.count("\r") > 1 and "\r" in only_line.rstrip("\r"):
        raise InputError.at(name, None, "its lines end in CR alone", "Save it with LF or CRLF line ends")
