"""The committed dashboards and rules, as their users get them."""

import json
import re
import subprocess

import yaml

from tests.support import needs

PROMETHEUS = needs.ROOT / "deploy" / "prometheus"
RULES = [
    rule
    for group in yaml.safe_load((PROMETHEUS / "rules.yml").read_text())["groups"]
    for rule in group["rules"]
]
ALERTS = {rule["alert"]: rule for rule in RULES if "alert" in rule}
BOARDS = {
    path.stem: json.loads(path.read_text())
    for path in sorted((needs.ROOT / "dashboards" / "json").glob("*.json"))
}
PANELS = {
    f"{name}: {panel['title']}": panel
    for name, board in BOARDS.items()
    for panel in board["panels"]
    if panel["type"] != "row"
}
MARKS = {mark["name"]: mark for board in BOARDS.values() for mark in board["annotations"]["list"]}
QUERIES = {
    f"{name} ({target['refId']})": target for name, panel in PANELS.items() for target in panel["targets"]
} | MARKS

_DEFAULTS = {
    **dict.fromkeys(("namespace", "job", "service", "agent", "model"), ".*"),
    "k": "3",
    "window": "1h",
    "__range": "6h",
    "__rate_interval": "1h",
}


def filled(expression, **variables):
    """With its variables replaced, as Grafana would."""
    return re.sub(r"\$(\w+)", lambda found: (_DEFAULTS | variables)[found[1]], expression)


def promtool_test(folder, suite):
    path = folder / "suite.yml"
    path.write_text(json.dumps(suite))
    done = subprocess.run([needs.program("promtool"), "test", "rules", path], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
