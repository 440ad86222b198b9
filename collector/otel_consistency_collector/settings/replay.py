"""Replay options."""

from .section import Section


class ReplaySettings(Section):
    pass
