"""The tokens of an image, a PDF or a sound, for a step whose live call reported no usage."""

import re
import zlib
from base64 import b64decode
from contextlib import suppress
from io import BytesIO
from itertools import islice
from math import ceil
from typing import NamedTuple

import imagesize  # type: ignore[import-untyped]

from ..providers.media import Attachment


class Tokens(NamedTuple):
    typical: int
    most: int


_UNSEEN_IMAGE = Tokens(1_500, 6_000)
_MINI_IMAGE = Tokens(25_000, 50_000)  # gpt-4o-mini counts an image many times over.
_UNSEEN_FILE = Tokens(10_000, 100_000)
_PAGE = Tokens(2_000, 5_000)  # Its text, and a picture of it.
_BYTES_PER_PAGE = 50_000  # Of a PDF whose pages can't be counted.
_PATCH = 28  # Pixels on the side of the smallest patch that any provider makes a token of.
_SCALES_DOWN = re.compile(r"claude|gemini|gpt-4|gpt-5(?![.\d])|nova", re.IGNORECASE)
_RASTERS = ("iVBORw0KGg", "/9j/", "R0lGOD", "UklGR")  # How PNG, JPEG, GIF and WebP begin, in base64.
_HEADER_CHARACTERS = 2**18  # A JPEG's size comes after its thumbnail.
_SOUND_TOKENS_A_SECOND = 32
_VIDEO_TOKENS_A_SECOND = 300

_PAGE_OBJECT = re.compile(rb"/Type\s{0,4}/Page\b")
_OBJECT_STREAM = re.compile(rb"/ObjStm\b.{0,300}?stream\r?\n", re.DOTALL)
_MOST_OBJECT_STREAMS = 100
_MOST_STREAM_BYTES = 2**18


def tokens(attachment: Attachment, model: str) -> Tokens:
    kind, data = attachment
    if kind == "image":
        return _MINI_IMAGE if "4o-mini" in model else _image(data, model)
    size = len(data) * 3 // 4
    if not size:
        return _UNSEEN_FILE
    if kind == "audio":
        header = _decoded(data[:64])
        rate = int.from_bytes(header[28:32], "little") if header[8:16] == b"WAVEfmt " else 0
        # Bytes in a second of compressed sound: 128 kbit/s as a rule, and 16 at the least.
        return _timed(size, _SOUND_TOKENS_A_SECOND, rate or 16_000, rate or 2_000)
    if kind == "video":
        return _timed(size, _VIDEO_TOKENS_A_SECOND, 250_000, 25_000)
    if data.startswith("JVBERi"):
        pages = _pages(_decoded(data)) or ceil(size / _BYTES_PER_PAGE)
        return Tokens(pages * _PAGE.typical, pages * _PAGE.most)
    return Tokens(size // 4, size)  # The provider reads it as text.


def _image(data: str, model: str) -> Tokens:
    width = height = 0
    if data.startswith(_RASTERS):
        with suppress(Exception):  # The bytes are a stranger's, and the library names no errors.
            width, height = imagesize.get(BytesIO(_decoded(data[:_HEADER_CHARACTERS])), exif_rotation=False)
    if width <= 0 or height <= 0:
        return _UNSEEN_IMAGE
    patches = min(ceil(width / _PATCH) * ceil(height / _PATCH), _MINI_IMAGE.most)
    if _SCALES_DOWN.search(model):
        return Tokens(min(patches, _UNSEEN_IMAGE.typical), _UNSEEN_IMAGE.most)
    return Tokens(patches, max(patches, _UNSEEN_IMAGE.most))


def _timed(size: int, tokens_a_second: int, usual_rate: int, least_rate: int) -> Tokens:
    return Tokens(ceil(size / usual_rate) * tokens_a_second, ceil(size / least_rate) * tokens_a_second)


def _pages(pdf: bytes) -> int:
    """Count the page objects, which newer files keep in compressed streams."""
    texts = [pdf]
    for stream in islice(_OBJECT_STREAM.finditer(pdf), _MOST_OBJECT_STREAMS):
        with suppress(zlib.error):
            packed = pdf[stream.end() : stream.end() + _MOST_STREAM_BYTES]
            texts.append(zlib.decompressobj().decompress(packed, _MOST_STREAM_BYTES))
    return sum(len(_PAGE_OBJECT.findall(text)) for text in texts)


def _decoded(data: str) -> bytes:
    try:
        return b64decode(data + "==", altchars=b"-_")  # Google's SDK writes the URL-safe kind.
    except ValueError:
        return b""
