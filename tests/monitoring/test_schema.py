"""The dashboards against Grafana's own types, which .ci/grafana-schema turns into JSON schemas."""

import json
import os
from copy import deepcopy
from pathlib import Path

import pytest
from jsonschema import Draft7Validator

from tests.monitoring.shipped import BOARDS
from tests.support import needs


@pytest.fixture(scope="module")
def schemas():
    folder = os.environ.get("GRAFANA_SCHEMA") or needs.missing("needs GRAFANA_SCHEMA; see .ci/grafana-schema")
    kinds = ("dashboard", "heatmap", "stat", "table", "timeseries")
    found = {kind: json.loads(Path(folder, f"{kind}.json").read_text())["definitions"] for kind in kinds}
    for kind in kinds[1:]:
        # Grafana fills in the options of a panel that are left out.
        for definition in found[kind].values():
            definition.pop("required", None)
    # The Prometheus data source adds these to an annotation. The core types know nothing of data sources.
    found["dashboard"]["AnnotationQuery"]["properties"] |= {
        "expr": {"type": "string"},
        "titleFormat": {"type": "string"},
        "useValueForTime": {"type": "boolean"},
    }
    return found


def faults(board, schemas):
    def check(value, kind, name):
        validator = Draft7Validator({"$ref": f"#/definitions/{name}", "definitions": schemas[kind]})
        for error in validator.iter_errors(value):
            for each in error.context or [error]:
                yield f"{kind} {each.json_path}: {each.message[:200]}"

    yield from check(board, "dashboard", "Dashboard")
    for panel in board["panels"]:
        if (kind := panel["type"]) != "row":
            yield from check(panel.get("options", {}), kind, "Options")
            if custom := panel["fieldConfig"]["defaults"].get("custom"):
                yield from check(custom, kind, "FieldConfig")


@pytest.mark.parametrize("board", BOARDS.values(), ids=BOARDS)
def test_the_json_fits_the_schema(board, schemas):
    assert list(faults(board, schemas)) == []


@pytest.mark.parametrize("wrong", [{"gridpos": {}}, {"options": {"textMode": "big"}}])
def test_the_check_notices_a_wrong_key_or_value(wrong, schemas):
    board = deepcopy(BOARDS["reliability"])
    board["panels"][1].update(wrong)
    assert list(faults(board, schemas))
