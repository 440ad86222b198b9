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
    # A card's, and a telephone's in the international or the North American form.
    r"|(?P<number>(?<![\w.+-])(?:[3-6]\d{3}(?:[ -]?\d){11,12}|\+\d(?:[ ().-]{0,2}\d){8,14}"
    r"|(?:\(\d{3}\) ?|\d{3}[.-])\d{3}[.-]\d{4})(?![\w-]|\.\d))",
    re.IGNORECASE | re.ASCII,
)


class Masker(Redactor):
    """Removes what `patterns` match. With `details`, also email addresses, keys, and card and phone numbers.

    Each detail gets a stand-in of its own, or a choice between two addresses would look like no choice.
    """

    def __init__(self, patterns: Sequence[str], *, details: bool) -> None:
        super().__init__(patterns)
        self.is_active |= details
        self.changed = 0  # Cases.
        self._details = details
        self._stand_ins: dict[str, str] = {}

    def case(self, case: Case) -> Case:
        given = Content(case.request, case.expect, Fidelity.EXACT)
        masked = self.content(given)
        self.changed += masked is not given
        return replace(case, request=masked.request, expect=masked.decision)

    def _replace(self, text: str) -> str:
        text = super()._replace(text)
        return _DETAILS.sub(self._stand_in, text) if self._details else text

    def _stand_in(self, found: re.Match[str]) -> str:
        if (known := self._stand_ins.get(found[0])) is None:
            number = len(self._stand_ins) // 2 + 1
            if found["number"]:  # In its own layout.
                digits = iter(f"{number:0{sum(map(str.isdigit, found[0]))}}")
                known = re.sub(r"\d", lambda _: next(digits), found[0])
            else:
                known = f"person{number}@example.com" if found["email"] else f"key-{number}"
            self._stand_ins |= {found[0]: known, known: known}  # Text inside JSON is gone over twice.
        return known
