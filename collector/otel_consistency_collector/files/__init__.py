"""Opens a user's file, compressed or not and in any usual encoding, and yields its JSON records."""

from ..model.problem import Problem
from .appearance import binary_kind, other_than_json
from .archive import Archive, is_archive
from .long_lists import LongList, is_list
from .records import MAX_NESTING, Record, json_records, records_of
from .user_file import MAX_BYTES, UNDECODABLE, OnProgress, Source, UserFile, distinct, read_text

__all__ = [
    "MAX_BYTES",
    "MAX_NESTING",
    "UNDECODABLE",
    "Archive",
    "LongList",
    "OnProgress",
    "Problem",
    "Record",
    "Source",
    "UserFile",
    "binary_kind",
    "distinct",
    "is_archive",
    "is_list",
    "json_records",
    "other_than_json",
    "read_text",
    "records_of",
]
