"""A user's file as bytes or text. Compression and encoding are told by content, never by name."""

import codecs
import io
import os
import sys
from collections.abc import Callable, Iterable
from contextlib import ExitStack
from tempfile import SpooledTemporaryFile
from typing import IO, Self

from ..model import InputError

Source = str | os.PathLike[str]  # "-" is standard input.
OnProgress = Callable[[str, int, int], None]  # What is being done, how much is done, and of how much.

MAX_BYTES = 2**30  # After decompression.
UNDECODABLE = "\x15"  # Stands for bytes that the encoding lacks. JSON forbids it, so its record is a bad one.
codecs.register_error("mark-undecodable", lambda error: (UNDECODABLE, getattr(error, "end", 0)))

_BLOCK = 2**20
_WIDE = ["utf_16", "utf_16_le", "utf_16_be", "utf_32", "utf_32_le", "utf_32_be"]


class UserFile:
    """A decompressed copy of a file, on disk if it is large. Use it in a `with` statement.

    A bad file raises nothing: `damage` says why the copy is less than the whole file, if it is.
    """

    def __init__(
        self,
        source: Source | bytes,
        encoding: str | None = None,
        *,
        on_progress: OnProgress | None = None,
        max_bytes: int | None = None,
    ) -> None:
        try:
            io.TextIOWrapper(io.BytesIO(), encoding or "utf-8")
        except LookupError:
            raise InputError(
                f"There is no encoding {encoding!r}. Give one such as utf-8 or cp1252."
            ) from None
        self.name = "" if isinstance(source, bytes) else os.fspath(source)
        self.name = "standard input" if self.name == "-" else self.name
        self.damage = ""
        self.on_progress: OnProgress = on_progress or (lambda *_: None)
        self._given_encoding, self._encoding = encoding, encoding or ""
        self._copy = SpooledTemporaryFile(8 * _BLOCK)  # noqa: SIM115
        with ExitStack() as stack:
            try:
                self._decompress(_opened(source, stack), max_bytes or MAX_BYTES)
            except OSError as error:
                self.damage = f"it can't be read ({error.strerror or error}). Check the path."
        self.size = self._copy.tell()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._copy.close()

    def binary(self) -> IO[bytes]:
        """The bytes from the start. It ends the use of any earlier stream."""
        self._copy.seek(0)
        return self._copy

    def text(self) -> IO[str]:
        """The text from the start, in one encoding, with no byte order mark and `\\n` for every line end."""
        self._encoding = self._encoding or _encoding_of(self._sample())
        stream = _BorrowedText(self.binary(), self._encoding, "mark-undecodable", newline=None)
        if stream.read(1) != "\ufeff":
            stream.seek(0)
        return stream

    def report_progress(self) -> None:
        self.on_progress(f"Reading {self.name}", self._copy.tell(), self.size)

    @property
    def encoding_is_guessed(self) -> bool:
        return self._encoding == "cp1252" and not self._given_encoding

    @property
    def notices(self) -> list[str]:
        """Announces Windows-1252, which is what UTF-8 with one bad byte looks like."""
        notice = f"Read {self.name} as Windows-1252. If that is wrong, give `--encoding`."
        return [notice] * self.encoding_is_guessed

    @property
    def undecodable(self) -> str:
        """The cause to give for a line that holds UNDECODABLE."""
        name = codecs.lookup(self._encoding).name.upper()
        return f"it holds bytes that are not {name}. Correct them, or give `--encoding`."

    def _decompress(self, packed: IO[bytes], max_bytes: int) -> None:
        from xopen import xopen

        unpacked = xopen(packed, "rb", threads=0)
        # The read that meets a cut is lost, so reads are small and pass by the buffer that xopen adds.
        reader, size = (packed, _BLOCK) if unpacked is packed else (getattr(unpacked, "raw", unpacked), 512)
        try:
            while block := reader.read1(size):  # type: ignore[union-attr]
                self._copy.write(block)
                if self._copy.tell() > max_bytes:
                    self.damage = f"it holds over {max_bytes // 2**20} MiB. Split it into smaller files."
                    self._copy.truncate(self._copy.seek(0))
                    return
        except EOFError:
            self.damage = "the compressed data is cut off. Copy the file again."
        except Exception as error:  # Each codec has an error class of its own.
            if getattr(error, "errno", None):
                raise
            self.damage = f"the compressed data is damaged ({error}). Copy the file again."

    def _sample(self) -> bytes:
        """The first block that is not plain ASCII, since only that can tell encodings apart."""
        read = self.binary().read
        blocks = iter(lambda: read(_BLOCK), b"")
        first = next(blocks, b"")
        return next((block for block in blocks if not block.isascii()), first) if first.isascii() else first


class _BorrowedText(io.TextIOWrapper):
    def close(self) -> None:
        """Leaves the bytes open for the next reader."""


def _opened(source: Source | bytes, stack: ExitStack) -> IO[bytes]:
    if isinstance(source, bytes):
        return io.BytesIO(source)
    if os.fspath(source) == "-":
        return sys.stdin.buffer
    named = stack.enter_context(open(source, "rb"))  # noqa: SIM115
    return open(named.fileno(), "rb", closefd=False)  # With no name, since xopen would trust a suffix.


def _encoding_of(sample: bytes) -> str:
    from charset_normalizer import from_bytes

    # The library ranks by looks, and takes a small table with ✅ or ж for another encoding. So it is offered
    # only what the bytes allow: a wide encoding needs zeros, and one UTF-8 character rules out Windows-1252.
    narrow = ["utf_8"] + ["cp1252"] * (not sample.isascii() and sample.decode(errors="ignore").isascii())
    offered = narrow + _WIDE * (b"\0" in sample[:64])
    best = from_bytes(sample, cp_isolation=offered, threshold=99, preemptive_behaviour=False).best()
    return best.encoding if best else "utf_8"


def read_text(path: Source, max_bytes: int | None = None) -> str:
    """A whole file's text. Raises InputError, naming the file and the cause, if any of it can't be read."""
    with UserFile(path, max_bytes=max_bytes) as file:
        text = file.text().read()
    if file.damage:
        raise InputError(f"{file.name}: {file.damage}")
    if UNDECODABLE in text:
        line = text.count("\n", 0, text.index(UNDECODABLE)) + 1
        raise InputError(f"{file.name}, line {line}: it holds bytes that are not text. Save it as UTF-8.")
    return text


def distinct(paths: Iterable[Source]) -> list[Source]:
    """Each file once, so that overlapping patterns can't make runs cost twice or look repeated."""
    return list({os.path.realpath(path): path for path in paths}.values())
