"""Reliability options."""

from .section import Section


class ReliabilitySettings(Section):
    pass
