"""A user's file, as people save it: compressed or not, in any usual encoding, and sometimes damaged."""

from .contents import MAX_BYTES, Contents, Source, read_contents, read_text
from .problem import Problem
from .records import MAX_NESTING, Record, json_records, records_of

__all__ = [
    "MAX_BYTES",
    "MAX_NESTING",
    "Contents",
    "Problem",
    "Record",
    "Source",
    "json_records",
    "read_contents",
    "read_text",
    "records_of",
]
