"""Guideline options."""

from .section import Section


class GuidelineSettings(Section):
    pass
