"""What a file that is not JSON looks like, for the message that refuses it."""

import re

from .user_file import UserFile

_SIGNATURES = {
    b"PK\x03\x04": "a workbook or a zip archive",
    b"\xd0\xcf\x11\xe0": "a workbook",
    b"PAR1": "a Parquet file",
    b"ARROW1": "an Arrow file",
    b"SQLite format": "an SQLite database",
    b"%PDF": "a PDF",
    b"\x89PNG": "a picture",
    b"\x80\x04\x95": "a Python pickle",
    b"\x80\x05\x95": "a Python pickle",
}
_HOLDS_JSON = re.compile(r'^[\s\ufeff]*(?:\{\s*["}\']|\[\s*(?:[\[\]{"\d]|null|\Z))', re.MULTILINE)
_TEXTS = {
    r"\s*<(?i:!doctype html|html)": "a web page",
    r"\s*<[?\w]": "XML",
    r'.*\{"': "a log with text before the JSON on its lines",
    r"(?:---|(?:- )?[\w-]+:)\s": "YAML",
    r".*([,;\t|]).*\n.*\1": "a table",
}


def binary_kind(file: UserFile) -> str:
    """Such as "a Parquet file". Empty for text."""
    start = file.binary().read(16)
    return next((kind for signature, kind in _SIGNATURES.items() if start.startswith(signature)), "")


def other_than_json(file: UserFile) -> str:
    """Such as "XML" or "a table". Empty for a file that is blank, or in which some line starts JSON."""
    if kind := binary_kind(file):
        return kind
    start = file.text().read(2**20)
    if not start.strip() or _HOLDS_JSON.search(start):
        return ""
    if start[:1000].rstrip("\0").count("\0") > 2:  # A crash or an export may leave a few in text.
        return "binary data"
    return next((kind for pattern, kind in _TEXTS.items() if re.match(pattern, start[:2000])), "plain text")
