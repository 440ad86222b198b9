"""Links between pages. In a template, `link` carries the page's filters on, so write every href with it."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from urllib.parse import urlencode

from yarl import URL

from ..model import InputError
from .queries import Filters, PatternsQuery, StepsQuery

SHARED = ("service", "agent", "model", "mode", "window")  # The others stay within a part, such as /steps.
_DEFAULTS = StepsQuery().model_dump() | PatternsQuery().model_dump()


def link(path: str, base: Mapping[str, object] | None = None, **changes: object) -> str:
    wanted = {**(base or {}), **changes}.items()
    given = {name: value for name, value in wanted if value and value != _DEFAULTS.get(name)}
    if not given:
        return path
    path, mark, fragment = path.partition("#")
    return f"{path}{'&' if '?' in path else '?'}{urlencode(given, errors='replace')}{mark}{fragment}"


@dataclass(frozen=True, slots=True)
class Place:
    """A page that the user is on, and the filters that came with it, whether or not it applies them."""

    path: str = "/"
    filters: Mapping[str, object] = field(default_factory=dict)

    @staticmethod
    def of(url: URL) -> "Place":
        filters: dict[str, object] = {}
        for name in Filters.model_fields:
            with suppress(InputError):  # A page that applies a bad filter refuses it. The others drop it.
                value = getattr(Filters.read({name: url.query.get(name, "")}), name)
                filters |= {name: value} if value and value != _DEFAULTS.get(name) else {}
        return Place(url.path, filters)

    def kept(self, path: str) -> dict[str, object]:
        """The filters that go on to that path."""
        target = URL(path)
        same_part = target.parts[1:2] == URL.build(path=self.path).parts[1:2]
        return {
            name: value
            for name, value in self.filters.items()
            if (same_part or name in SHARED) and name not in target.query
        }

    def link(self, path: str, base: Mapping[str, object] | None = None, **changes: object) -> str:
        return link(path, {**self.kept(path), **(base or {})}, **changes)
