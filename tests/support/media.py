"""Files in base64, with true headers and filler for the rest."""

import base64
import io
import random
import struct
import wave
import zlib


def _encoded(content, size=0):
    return base64.b64encode(content + random.Random(0).randbytes(max(size - len(content), 0))).decode()


def png(width, height, size=0):
    return _encoded(b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + struct.pack(">II5x", width, height), size)


def jpeg(width, height, size=0):
    thumbnail = b"\xff\xe2" + struct.pack(">H", 60_002) + bytes(60_000)
    return _encoded(
        b"\xff\xd8" + thumbnail + b"\xff\xc0" + struct.pack(">HBHHB", 17, 8, height, width, 3), size
    )


def pdf(pages, size=0, *, compressed=False):
    objects = b"<< /Type /Pages >>\n" + b"<< /Type /Page /Parent 1 0 R >>\n" * pages
    if compressed:
        objects = (
            b"<< /Type /ObjStm /Filter /FlateDecode >>\nstream\n" + zlib.compress(objects) + b"\nendstream"
        )
    return _encoded(b"%PDF-1.7\n" + objects, size)


def wav(seconds):
    content = io.BytesIO()
    with wave.open(content, "wb") as sound:
        sound.setparams((1, 2, 16_000, 0, "NONE", ""))
        sound.writeframes(bytes(32_000 * seconds))
    return _encoded(content.getvalue())
