"""Watch options."""

from .section import Section


class WatchSettings(Section):
    pass
