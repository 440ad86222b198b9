"""Opens a user's file, compressed or not and in any usual encoding, and yields its JSON records."""

from ..model.problem import Problem
from .records import MAX_NESTING, Record, json_records, records_of
from .user_file import MAX_BYTES, UNDECODABLE, OnProgress, Source, UserFile, distinct, read_text

__all__ = [
    "MAX_BYTES",
    "MAX_NESTING",
    "UNDECODABLE",
    "OnProgress",
    "Problem",
    "Record",
    "Source",
    "UserFile",
    "distinct",
    "json_records",
    "read_text",
    "records_of",
]
