"""Takes personal details and keys out of cases, before they leave the store."""

import re
from collections.abc import Sequence
from dataclasses import replace

from ..ingest.redaction import Redactor
from ..model import Content, Fidelity
from .case import Case

_DETAILS = re.compile(
    r"(?P<email>(?<![\w.+-])[\w.+-]{1,64}@(?:[\w-]{1,63}\.){1,8}[a-z]{2,24}\b)"
    r"|(?P<key>\b(?:sk|pk|rk|xox[abp]|gh[opsu]|glpat)[-_](?=[\w-]{0,200}\d)[\w-]{16,}|\bAKIA[A-Z0-9]{16}\b"
    r"|\bAIza[\w-]{35}|\beyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]{8,})"
    r"|(?<![\w.+-])(?:(?P<card>[3-6]\d{3}(?:[ -]?\d){11,12})"
    # In the international or the North American form.
    r"|(?P<phone>\+\d(?:[ ().-]{0,2}\d){8,14}|(?:\(\d{3}\) ?|\d{3}[.-])\d{3}[.-]\d{4})"
    r"|(?P<bare>\d{9,14}))(?![\w-]|\.\d)",
    re.IGNORECASE | re.ASCII,
)
_SUBSCRIBER = 9  # The last digits of a phone number, which stay the same with or without its country's code.


class Masker(Redactor):
    """Removes what `patterns` match. With `details`, also email addresses, keys, and card and phone numbers.

    Each detail gets a stand-in of its own, or a choice between two addresses would look like no choice.
    It gets the same one however it is written, or an `expect` would no longer follow from its request.
    """

    def __init__(self, patterns: Sequence[str], *, details: bool) -> None:
        super().__init__(patterns)
        self.is_active |= details
        self.changed = 0  # Cases.
        self._details = details
        self._numbers: dict[str, int] = {}  # Of each detail.
        self._stand_ins: set[str] = set()
        self._has_phones = False

    def case(self, case: Case) -> Case:
        given = Content(case.request, case.expect, Fidelity.EXACT)
        masked = self.content(given)
        if self._has_phones:  # Bare digits are one only if it is known, and it may have come after them.
            masked = self.content(given)
        self.changed += masked is not given
        return replace(case, request=masked.request, expect=masked.decision)

    def _replace(self, text: str) -> str:
        text = super()._replace(text)
        return _DETAILS.sub(self._stand_in, text) if self._details else text

    def _stand_in(self, found: re.Match[str]) -> str:
        text, kind = found[0], found.lastgroup
        digits = re.sub(r"\D", "", text)
        hidden = digits if kind == "card" else digits[-_SUBSCRIBER:]
        detail = text.lower() if kind == "email" else text if kind == "key" else hidden
        is_ordinary = (kind == "card" and not _is_card(digits)) or (
            kind == "bare" and detail not in self._numbers
        )
        if is_ordinary or text in self._stand_ins:  # Text inside JSON is gone over twice.
            return text
        number = self._numbers.setdefault(detail, len(self._numbers) + 1)
        self._has_phones |= kind == "phone"
        if kind in ("email", "key"):
            stand_in = f"person{number}@example.com" if kind == "email" else f"key-{number}"
        else:  # In its own layout.
            new = iter(f"{digits[: -len(hidden)]}{number:0{len(hidden)}}")
            stand_in = re.sub(r"\d", lambda _: next(new), text)
        self._stand_ins.add(stand_in)
        return stand_in


def _is_card(digits: str) -> bool:
    """Luhn's check, which nine in ten order numbers of that length fail."""
    terms = (int(digit) << at % 2 for at, digit in enumerate(reversed(digits)))
    return sum(term // 10 + term % 10 for term in terms) % 10 == 0
