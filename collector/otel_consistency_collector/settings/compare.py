"""Compare options."""

from .section import Section


class CompareSettings(Section):
    pass
