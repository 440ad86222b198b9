"""Gives exported guidelines to the real ALTK-Evolve, and prints them as it gives them back.

Run it with ALTK-Evolve's interpreter:

    otel-consistency guidelines export | ALTK/bin/python benchmarks/guideline_altk.py
"""

import json
import os
import sys
import tempfile
from importlib import import_module


def main() -> None:
    exported = json.load(sys.stdin)
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(EVOLVE_BACKEND="filesystem", EVOLVE_DATA_DIR=folder, HF_HUB_OFFLINE="1")
        os.environ.update(LITELLM_LOCAL_MODEL_COST_MAP="True", OTEL_SDK_DISABLED="true", DO_NOT_TRACK="1")
        client = import_module("altk_evolve.frontend.client.evolve_client").EvolveClient()
        entity = import_module("altk_evolve.schema.core").Entity
        guideline = import_module("altk_evolve.schema.guidelines").Guideline
        for given in exported:
            guideline(content=given["content"], **given["metadata"])  # Its own, stricter check.
        client.create_namespace("check")
        client.update_entities(
            "check", [entity(**given) for given in exported], enable_conflict_resolution=False
        )
        kept = [
            found.model_dump(mode="json") for found in client.search_entities("check", limit=len(exported))
        ]
    for given in exported:
        same_content = (found for found in kept if found["content"] == given["content"])
        if not any(given["metadata"].items() <= found["metadata"].items() for found in same_content):
            sys.exit(f"ALTK-Evolve did not keep this as it was: {given!r}")
    print(json.dumps(kept, indent=2))


if __name__ == "__main__":
    main()
