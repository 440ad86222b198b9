"""From a path to bytes and text. Compression and encoding are told by content, never by name."""

import codecs
import gzip
import io
import os
import sys
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from typing import BinaryIO

from ..model import InputError

Source = str | os.PathLike[str]  # "-" is standard input.

MAX_BYTES = 512 * 2**20  # After decompression.
_CHUNK = 2**16
_GZIP, _ZSTD = b"\x1f\x8b", b"\x28\xb5\x2f\xfd"
_MARKS = (  # UTF-32's little-endian mark starts with UTF-16's.
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)


@dataclass(frozen=True, slots=True)
class Contents:
    name: str
    data: bytes
    damage: str = ""  # Why `data` is less than the whole file, if it is.

    @property
    def text(self) -> str:
        """With no byte order mark, and with `\\n` for every line end."""
        text = _decode(self.data).removeprefix("\ufeff")
        return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text

    def decompressed(self) -> "Contents":
        if not self.data.startswith((_GZIP, _ZSTD)):
            return self
        unpacked, damage = io.BytesIO(), ""
        try:
            for chunk in (_gunzip if self.data.startswith(_GZIP) else _unzstd)(self.data):
                unpacked.write(chunk)
                if unpacked.tell() > MAX_BYTES:
                    return _too_large(self.name)
        except EOFError:
            damage = "the compressed data is cut off. Copy the file again."
        except (OSError, zlib.error) as error:
            damage = f"the compressed data is damaged ({error}). Copy the file again."
        return Contents(self.name, unpacked.getvalue(), damage)


def read_contents(path: Source) -> Contents:
    """As much of the file as can be read. Never raises."""
    from_stdin = os.fspath(path) == "-"
    name = "standard input" if from_stdin else os.fspath(path)
    try:
        if from_stdin:
            data = _read(sys.stdin.buffer)
        else:
            with open(path, "rb") as file:
                data = None if os.fstat(file.fileno()).st_size > MAX_BYTES else _read(file)
    except OSError as error:
        return Contents(name, b"", f"it can't be read ({error.strerror or error}). Check the path.")
    return _too_large(name) if data is None else Contents(name, data).decompressed()


def read_text(path: Source) -> str:
    """The whole file. Raises InputError, naming the file and the cause, if any of it can't be read."""
    contents = read_contents(path)
    if contents.damage:
        raise InputError(f"{contents.name}: {contents.damage}")
    return contents.text


def _read(file: BinaryIO) -> bytes | None:
    data = io.BytesIO()
    while chunk := file.read(_CHUNK):
        data.write(chunk)
        if data.tell() > MAX_BYTES:
            return None
    return data.getvalue()


def _too_large(name: str) -> Contents:
    return Contents(name, b"", f"it holds over {MAX_BYTES // 2**20} MiB. Split it into smaller files.")


def _gunzip(data: bytes) -> Iterator[bytes]:
    with gzip.GzipFile(fileobj=io.BytesIO(data)) as file:
        while chunk := file.read1(_CHUNK):  # Unlike read, it hands over what came before an error.
            yield chunk


def _unzstd(data: bytes) -> Iterator[bytes]:
    import zstandard

    # Only this interface tells a cut-off frame from a whole one. It has no limit on its output, so it is
    # fed in pieces that can't grow past about 32 MiB.
    frame = None
    for start in range(0, len(data), 1024):
        piece = data[start : start + 1024]
        while piece:
            if frame is None or frame.eof:
                frame = zstandard.ZstdDecompressor().decompressobj()
            try:
                yield frame.decompress(piece)
            except zstandard.ZstdError as error:
                raise OSError(str(error)) from None
            piece = frame.unused_data if frame.eof else b""
    if frame and not frame.eof:
        raise EOFError


def _decode(data: bytes) -> str:
    for mark, encoding in _MARKS:
        if data.startswith(mark):
            return data.decode(encoding, "replace")
    # Without a mark, UTF-16 shows as a zero beside each ASCII character.
    even, odd = data[0:4:2], data[1:4:2]
    if odd and not any(odd) and all(even):
        return data.decode("utf-16-le", "replace")
    if odd and not any(even) and all(odd):
        return data.decode("utf-16-be", "replace")
    try:
        return data.decode()
    except UnicodeDecodeError:
        # Line by line, so that one cut-off character or pasted line does not garble the rest.
        return "".join(map(_decode_line, data.removeprefix(codecs.BOM_UTF8).splitlines(keepends=True)))


def _decode_line(line: bytes) -> str:
    try:
        return line.decode()
    except UnicodeDecodeError:
        return line.decode("cp1252", "replace")
