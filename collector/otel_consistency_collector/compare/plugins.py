"""Comparators: the built-in ones that loosen a value, and those that other packages install."""

import logging
from dataclasses import dataclass
from decimal import Decimal, InvalidOperation
from importlib.metadata import entry_points
from typing import Protocol

from ..model import InputError

ENTRY_POINT_GROUP = "otel_consistency.comparators"
_log = logging.getLogger(__name__)


class Comparator(Protocol):
    def same(self, left: object, right: object) -> bool | None:
        """Whether two JSON values are the same decision. None leaves it to the default comparison.

        It is called from several threads, and must not depend on which value is on the left.
        """


class _Caseless:
    def same(self, left: object, right: object) -> bool | None:
        if isinstance(left, str) and isinstance(right, str):
            return left.casefold().split() == right.casefold().split()
        return None


@dataclass(frozen=True)
class _Within:
    tolerance: Decimal
    relative: bool

    def same(self, left: object, right: object) -> bool | None:
        try:
            one, other = Decimal(str(left)), Decimal(str(right))
            scale = max(abs(one), abs(other)) / 100 if self.relative else 1
            return abs(one - other) <= self.tolerance * scale
        except ArithmeticError:
            return None


class _Guarded:
    """Another package's fault must not stop the scoring."""

    def __init__(self, name: str, comparator: Comparator) -> None:
        self._name, self._comparator, self._reported = name, comparator, False

    def same(self, left: object, right: object) -> bool | None:
        try:
            return self._comparator.same(left, right)
        except Exception as error:
            if not self._reported:  # Only its type is logged: its message may quote an answer.
                self._reported = True
                _log.warning(
                    "Comparator %s raised %s; the default is used.", self._name, type(error).__name__
                )
            return None


def comparator(name: str) -> Comparator:
    if name == "caseless":
        return _Caseless()
    if name.startswith("within:"):
        return _within(name)
    installed = entry_points(group=ENTRY_POINT_GROUP)
    if name not in installed.names:
        raise InputError(
            f"There is no comparator named {name!r}. Use exact, caseless, unordered, prose, code, sql or "
            f"within:N, or install one under the entry point {ENTRY_POINT_GROUP} "
            f"(installed: {', '.join(sorted(installed.names)) or 'none'})."
        )
    try:
        loaded: Comparator = installed[name].load()()
    except Exception as error:
        raise InputError(f"The comparator {name!r} can't be loaded: {error!r}. Reinstall it.") from error
    if not callable(getattr(loaded, "same", None)):
        raise InputError(f"The comparator {name!r} needs a method same(left, right).")
    return _Guarded(name, loaded)


def installed_names() -> set[str]:
    return entry_points(group=ENTRY_POINT_GROUP).names


def _within(rule: str) -> Comparator:
    try:
        tolerance = Decimal(rule.removeprefix("within:").removesuffix("%"))
        if tolerance.is_finite() and tolerance >= 0:
            return _Within(tolerance, rule.endswith("%"))
    except InvalidOperation:
        pass
    raise InputError(f"The rule {rule!r} needs a tolerance of 0 or more, as in within:0.01 or within:5%.")
