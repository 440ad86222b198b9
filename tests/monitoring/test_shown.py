"""Every table and stat as a reader sees it: from a real Prometheus, through Grafana's own code."""

import re
import subprocess
import time
from collections import defaultdict
from copy import deepcopy
from urllib.parse import parse_qsl, urlsplit

import pytest

from tests.monitoring.series import exported
from tests.monitoring.shown import FIGURES, results, rows, shown
from tests.support import needs
from tests.support.prometheus import prometheus

pytestmark = pytest.mark.slow

NAMES = ("3", "1.10")  # Labels that look like numbers, as a k, a version or a site may.
PASS_K = "reliability: Pass^k by k and method"
TABLES = [name for name, panel in FIGURES.items() if panel["type"] == "table"]
STATS = [name for name in FIGURES if name not in TABLES]
UNITS = {
    "%": 0.01,
    "": 1,
    "K": 1e3,
    "Mil": 1e6,
    "Bil": 1e9,
    "ms": 1e-3,
    "s": 1,
    "min": 60,
    "hour": 3600,
    "day": 86_400,
    "week": 604_800,
    "year": 31_556_900,
    "B": 1,
    "KiB": 2**10,
    "MiB": 2**20,
    "kB": 1e3,
    "MB": 1e6,
}


@pytest.fixture(scope="module")
def answers(tmp_path_factory):
    """Each panel's results, for two series of every metric over ten minutes."""
    folder, end = tmp_path_factory.mktemp("prometheus"), int(time.time()) - 3600
    lines = defaultdict(list)
    for name, labels, counts, size in exported(NAMES):
        pairs = ",".join(f'{key}="{value}"' for key, value in (labels | {"job": "one"}).items())
        level = size / 256 if "_ratio" in name else size
        for minute in range(11):
            lines[name, pairs, end - 600 + 60 * minute] = 10_000 + size * minute if counts else level
    text = "".join(f"{name}{{{pairs}}} {value} {at}\n" for (name, pairs, at), value in lines.items())
    (folder / "series").write_text(text + "# EOF\n")
    backfill = ["tsdb", "create-blocks-from", "openmetrics", folder / "series", folder / "data"]
    subprocess.run([needs.program("promtool"), *backfill], check=True, capture_output=True)
    with prometheus(folder) as server:
        return {name: results(server, panel, end, window="5m") for name, panel in FIGURES.items()}


@pytest.fixture(scope="module")
def seen(answers):
    """By panel and case: with all its answers, with none, and a table without each query's in turn."""
    asked = {}
    for name, panel in FIGURES.items():
        asked[name, "all"] = panel, answers[name]
        asked[name, "none"] = panel, dict.fromkeys(answers[name], ())
        asked |= {(name, id): (panel, answers[name] | {id: []}) for id in answers[name] if name in TABLES}
    return shown(asked)


def reads_as(text, value, query):
    """Whether a reader takes the text for the value, to its last digit, and in the unit of the metric."""
    number, decimals, unit = re.fullmatch(r"(-?\d+(?:\.(\d+))?) ?(\S*)", text).groups()
    scale = UNITS[unit if unit in UNITS else unit.removesuffix("s")]
    first = re.search(r"agent_consistency_\w+", query)[0]
    is_share = ("_ratio" in first or " / " in query) and "auroc" not in first
    is_time = unit.removesuffix("s") in ("m", "min", "hour", "day", "week", "year") or unit == "s"
    return (
        abs(float(number) * scale - value) <= 0.501 * scale * 10 ** -len(decimals or "")
        and (unit == "%") == is_share
        and is_time == first.endswith("_seconds")
    )


def faults_of_table(panel, found, table):
    """There must be one row for each set of labels, with those as they are and each query's figure."""
    layout = panel["transformations"][-1]["options"]
    headings = {
        name: layout["renameByName"][name]
        for name in sorted(layout["indexByName"], key=layout["indexByName"].get)
    }
    labels = [label for label in headings if not label.startswith("Value")]
    wanted = defaultdict(dict)
    for id, result in found.items():
        for series in result:
            wanted[tuple(series["metric"][label] for label in labels)][id] = float(series["value"][1])
    if [column["heading"] for column in table[0]] != list(headings.values()):
        yield f"headings: {[column['heading'] for column in table[0]]}"
    listed = [(tuple(row[headings[label]] for label in labels), row) for row in rows(table)]
    if sorted(key for key, _ in listed) != sorted(wanted):
        yield f"rows: {[key for key, _ in listed]}"
    for key, row in listed:
        for target in panel["targets"]:
            text, value = row[headings[f"Value #{target['refId']}"]], wanted[key].get(target["refId"])
            if not (text == "-" if value is None else reads_as(text, value, target["expr"])):
                yield f"{value} in {target['refId']} is shown as {text}"


@pytest.mark.parametrize("name", TABLES)
def test_a_table_shows_each_label_and_figure_as_it_is(name, answers, seen):
    assert all(answers[name].values())
    assert list(faults_of_table(FIGURES[name], answers[name], seen[name, "all"])) == []


@pytest.mark.parametrize("name", TABLES)
def test_a_query_with_no_answer_empties_its_own_column_only(name, answers, seen):
    for id in answers[name]:
        assert list(faults_of_table(FIGURES[name], answers[name] | {id: []}, seen[name, id])) == [], id
    assert rows(seen[name, "none"]) == []


@pytest.mark.parametrize("name", STATS)
def test_a_stat_shows_each_series_under_its_name_or_else_the_advice(name, answers, seen):
    ((target,), defaults) = FIGURES[name]["targets"], FIGURES[name]["fieldConfig"]["defaults"]
    mapped = {
        float(v): to["text"] for each in defaults.get("mappings", ()) for v, to in each["options"].items()
    }
    assert answers[name]["A"]
    for series, tile in zip(answers[name]["A"], seen[name, "all"], strict=True):
        value = float(series["value"][1])
        assert (
            tile["text"] == mapped[value]
            if value in mapped
            else reads_as(tile["text"], value, target["expr"])
        )
        assert all(
            series["metric"][label] in tile["name"]
            for label in re.findall(r"{{(\w+)}}", target["legendFormat"])
        )
    assert len({tile["name"] for tile in seen[name, "all"]}) == len(seen[name, "all"])
    assert [tile["text"] for tile in seen[name, "none"]] == [defaults["noValue"]]


def test_a_link_carries_the_labels_of_what_was_clicked(seen):
    parts = [part for name in STATS for part in seen[name, "all"]]
    parts += [column for name in TABLES for column in seen[name, "all"][0]]
    values = {
        value for part in parts for link in part["links"] for _, value in parse_qsl(urlsplit(link).query)
    }
    assert values == set(NAMES)


def test_k_is_a_number_of_runs_and_the_check_notices_where_it_is_not(answers, seen):
    assert {row["k"] for row in rows(seen[PASS_K, "all"])} == {"3"}
    panel = deepcopy(FIGURES[PASS_K])
    for override in panel["fieldConfig"]["overrides"]:
        override["properties"] = [each for each in override["properties"] if each["value"] != "string"]
    table = shown({PASS_K: (panel, answers[PASS_K])})[PASS_K]
    assert {row["k"] for row in rows(table)} == {"300%"}
    assert list(faults_of_table(panel, answers[PASS_K], table))
