"""Ingest options."""

from .section import Section


class IngestSettings(Section):
    pass
