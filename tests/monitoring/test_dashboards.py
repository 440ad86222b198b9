import json
import re
from itertools import combinations

import pytest

from dashboards import files
from tests.monitoring.series import exported
from tests.monitoring.shipped import BOARDS, PANELS, QUERIES, filled, promtool_test


def test_the_committed_json_is_what_the_code_generates():
    stale = [path.name for path, text in files().items() if path.read_text(encoding="utf-8") != text]
    assert not stale, "run: python -m dashboards"


def test_every_panel_explains_itself():
    for name, panel in PANELS.items():
        defaults = panel["fieldConfig"]["defaults"]
        assert panel["description"] and defaults["unit"] and defaults["noValue"], name
        # The same text shows whatever is set, so it can't order the reader to set something.
        assert not re.search(r"(?i)(^|[.:,] )(set|call|run|use|approve) ", defaults["noValue"]), name


@pytest.mark.parametrize("board", BOARDS.values(), ids=BOARDS)
def test_it_imports_as_it_is(board):
    text = json.dumps(board)
    defined = {variable["name"] for variable in board["templating"]["list"]}
    assert {"datasource", "service", "agent", "model", "inspector"} <= defined
    assert set(re.findall(r"\$\{?([a-zA-Z]\w*)", text)) == defined
    assert set(re.findall(r'"type": "prometheus", "uid": "([^"]*)"', text)) == {"${datasource}"}
    assert len({panel["id"] for panel in board["panels"]}) == len(board["panels"])
    assert [mark["name"] for mark in board["annotations"]["list"]] == ["Provider changes", "Deployments"]


@pytest.mark.parametrize("board", BOARDS.values(), ids=BOARDS)
def test_panels_fill_the_grid_without_overlap(board):
    places = [panel["gridPos"] for panel in board["panels"]]
    cells = [
        {(x, y) for x in range(at["x"], at["x"] + at["w"]) for y in range(at["y"], at["y"] + at["h"])}
        for at in places
    ]
    assert not any(one & other for one, other in combinations(cells, 2))
    height = max(at["y"] + at["h"] for at in places)
    assert set().union(*cells) == {(x, y) for x in range(24) for y in range(height)}


def scraped(job, shares):
    series = {}
    for name, labels, counts, size in exported():
        for instance, share in enumerate(shares):
            pairs = (
                f'{key}="{value}"' for key, value in (labels | {"job": job, "instance": instance}).items()
            )
            # Each counter has a past, as after a restart.
            values = f"{10_000 * (instance + 1)}+{size * share}x10" if counts else f"{size}x10"
            series[f"{name}{{{','.join(pairs)}}}"] = values
    return [{"series": name, "values": values} for name, values in series.items()]


@pytest.mark.slow
def test_every_query_gives_the_same_figures_for_one_replica_as_for_three(tmp_path):
    checks = []
    for name, query in QUERIES.items():
        one, three = (filled(query["expr"], job=job, window="5m") for job in ("one", "three"))
        same = f"({three}) == 3 * ({one})" if "Replicas" in name else f"abs(({one}) - ({three})) < 1e-6"
        checks.append(
            {
                "expr": f"count({same}) == bool count(({one}) or ({three}))",
                "eval_time": "10m",
                "exp_samples": [{"labels": "{}", "value": 1}],
            }
        )
    series = scraped("one", [1]) + scraped("three", [0.5, 0.375, 0.125])
    promtool_test(
        tmp_path, {"tests": [{"interval": "1m", "input_series": series, "promql_expr_test": checks}]}
    )


@pytest.mark.parametrize("shown", ["10m", "30m", "6h"])
def test_a_sites_rise_is_against_its_past_whatever_the_range(tmp_path, shown):
    labels = '{job="one", mode="faithful", site="s"}'
    series = {"steps_compared": "0+10x60", "sure_flips": "0+1x30 34+4x29"}  # From 0.1 to 0.4.
    [rise] = [query["expr"] for name, query in QUERIES.items() if name.endswith("Rise by site (A)")]
    check = {
        "expr": f"round(100 * ({filled(rise, window='30m', __range=shown)}))",
        "eval_time": "60m",
        "exp_samples": [{"labels": '{site="s"}', "value": 30}],
    }
    inputs = [
        {"series": f"agent_consistency_{name}_total{labels}", "values": values}
        for name, values in series.items()
    ]
    promtool_test(
        tmp_path, {"tests": [{"interval": "1m", "input_series": inputs, "promql_expr_test": [check]}]}
    )
