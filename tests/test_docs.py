import re

import pytest

from docs.reference.generate import pages
from otel_consistency_collector.metrics import METRICS
from tests.support.needs import ROOT

PAGES = [ROOT / "README.md", *(ROOT / "docs").rglob("*.md")]


def test_the_reference_is_up_to_date():
    stale = [path.name for path, text in pages().items() if path.read_text(encoding="utf-8") != text]
    assert not stale, "run: python docs/reference/generate.py"


def test_links_lead_somewhere():
    links = (
        (page, target)
        for page in PAGES
        for target in re.findall(r"\]\(([^)#\s]+)(?:#[^)]*)?\)", page.read_text(encoding="utf-8"))
        if "://" not in target
    )
    assert [(page.name, target) for page, target in links if not (page.parent / target).exists()] == []


@pytest.mark.slow
def test_every_metric_that_the_docs_name_exists():
    named = {name for page in PAGES for name in re.findall(r"agent_consistency_\w+", page.read_text("utf-8"))}
    assert {re.sub(r"_(sum|count|bucket)$", "", name) for name in named} <= METRICS.keys()
