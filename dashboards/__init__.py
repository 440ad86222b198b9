"""The Grafana dashboards as code. `python -m dashboards` writes them to dashboards/json."""

import json
import warnings
from pathlib import Path

from grafana_foundation_sdk.cog.encoder import JSONEncoder

with warnings.catch_warnings():
    # The SDK urges its v2 schema, which only the newest Grafana imports.
    warnings.filterwarnings("ignore", "Prefer using", DeprecationWarning)
    from . import operations, regressions, reliability

FOLDER = Path(__file__).parent / "json"


def files() -> dict[Path, str]:
    boards = {"reliability": reliability, "regressions": regressions, "operations": operations}
    return {FOLDER / f"{name}.json": _text(module.build()) for name, module in boards.items()}


def _text(board: object) -> str:
    document = json.loads(json.dumps(board, cls=JSONEncoder), object_hook=_without_unasked)
    return json.dumps(document, indent=2, sort_keys=True) + "\n"


def _without_unasked(fields: dict[str, object]) -> dict[str, object]:
    """The SDK adds keys that Grafana's schema lacks, and a placement that hides every link in a menu."""
    unknown = ("auto", "auto_count", "auto_min", "footer")
    return {key: value for key, value in fields.items() if key not in unknown and value != "inControlsMenu"}
