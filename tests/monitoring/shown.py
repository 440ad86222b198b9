"""What Grafana's own transformation and formatting code makes of Prometheus' answers."""

import json
import os
import subprocess
from pathlib import Path

from tests.monitoring.shipped import PANELS, filled
from tests.support import needs
from tests.support.deploy_tools import tool

FIGURES = {name: panel for name, panel in PANELS.items() if panel["type"] in ("table", "stat")}


def results(server, panel, time, **variables):
    """By refId. All are of one moment, as in Grafana."""
    queries = {target["refId"]: filled(target["expr"], **variables) for target in panel["targets"]}
    return {id: server.api("query", query=query, time=time)["result"] for id, query in queries.items()}


def shown(asked):
    """For each name's panel and results: a table's frames, each a list of columns, or a stat's tiles."""
    folder = os.environ.get("GRAFANA_SCHEMA", "")
    if not Path(folder, "prometheus", "dist").is_dir():
        needs.missing("needs Grafana's packages in GRAFANA_SCHEMA; see .ci/grafana-schema")
    done = subprocess.run(
        [tool("node"), Path(__file__).with_name("shown.cjs"), folder],
        input=json.dumps([{"panel": panel, "results": found} for panel, found in asked.values()]),
        capture_output=True,
        text=True,
    )
    assert (done.returncode, done.stderr) == (0, "")
    return dict(zip(asked, json.loads(done.stdout), strict=True))


def rows(table):
    (columns,) = table  # Grafana shows one frame, and hides any others behind a menu.
    return [
        dict(zip((column["heading"] for column in columns), cells, strict=True))
        for cells in zip(*(column["cells"] for column in columns), strict=True)
    ]
