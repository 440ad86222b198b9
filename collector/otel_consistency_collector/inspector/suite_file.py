"""`suite run --html`: the part of a job's page that shows a trial, as one file with no script."""

from ..suites import SuiteResult
from . import rendering


def suite_html(result: SuiteResult) -> str:
    return rendering.file("suite_file", view={"details": result.to_json()})
