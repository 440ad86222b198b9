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
    return {
        FOLDER / f"{name}.json": json.dumps(module.build(), cls=JSONEncoder, indent=2, sort_keys=True) + "\n"
        for name, module in boards.items()
    }
