"""A JUnit report for a CI system."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from xml.etree import ElementTree

from ..files import Problem

_NOT_XML = re.compile("[^\t\n\x20-\x7e\xa0-\ud7ff\ue000-\ufffd\U00010000-\U0010ffff]")


@dataclass(frozen=True, slots=True)
class Case:
    name: str
    details: str = ""
    failure: str = ""
    error: str = ""
    skipped: str = ""


def junit_xml(suite_name: str, cases: Sequence[Case], problems: Sequence[Problem]) -> bytes:
    """Each problem is a case in error, so that a bad record shows in CI too."""
    unread = (Case(f"{problem.file}:{problem.line}", error=str(problem)) for problem in problems)
    cases = [*cases, *unread]
    counts = {
        "tests": str(len(cases)),
        "failures": str(sum(bool(case.failure) for case in cases)),
        "errors": str(sum(bool(case.error) for case in cases)),
        "skipped": str(sum(bool(case.skipped) for case in cases)),
    }
    root = ElementTree.Element("testsuites", counts)
    suite = ElementTree.SubElement(root, "testsuite", counts, name=suite_name)
    for case in cases:
        element = ElementTree.SubElement(suite, "testcase", classname=suite_name, name=_legal(case.name))
        for tag, message in (("failure", case.failure), ("error", case.error), ("skipped", case.skipped)):
            if message:
                ElementTree.SubElement(element, tag, message=_legal(message)).text = _legal(case.details)
        if case.details and not len(element):
            ElementTree.SubElement(element, "system-out").text = _legal(case.details)
    ElementTree.indent(root)
    document: bytes = ElementTree.tostring(root, encoding="utf-8", xml_declaration=True)
    return document


def _legal(text: str) -> str:
    """XML has no way at all to write NUL, most control characters or a lone surrogate."""
    return _NOT_XML.sub(lambda match: ascii(match[0])[1:-1], text)
