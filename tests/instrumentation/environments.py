"""The environments that `.ci/sdk-environments` builds, and variables that keep their packages on loopback."""

import os
from pathlib import Path

from tests.support import needs
from tests.support.processes import clean_environment

OFFLINE = {
    **dict.fromkeys(("OPENAI_API_KEY", "ANTHROPIC_API_KEY", "GOOGLE_API_KEY"), "key"),
    **dict.fromkeys(("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY"), "key"),
    **dict.fromkeys(("AWS_REGION", "AWS_DEFAULT_REGION"), "eu-west-1"),
    **dict.fromkeys(("LITELLM_LOCAL_MODEL_COST_MAP", "LITELLM_LOCAL_ANTHROPIC_BETA_HEADERS"), "True"),
    **{f"CREWAI_DISABLE_{what}": "true" for what in ("TELEMETRY", "TRACKING", "VERSION_CHECK")},
    **dict.fromkeys(("CREWAI_TRACING_ENABLED", "LANGSMITH_TRACING", "ANONYMIZED_TELEMETRY"), "false"),
    **dict.fromkeys(("HF_HUB_OFFLINE", "HF_HUB_DISABLE_TELEMETRY", "DO_NOT_TRACK"), "1"),
    "AWS_EC2_METADATA_DISABLED": "true",
    "CREWAI_TESTING": "true",  # Else its first run asks whether to send traces.
}


def python(name):
    found = Path(os.environ.get("SDK_ENVIRONMENTS", "absent")).absolute() / name / "bin" / "python"
    if not found.exists():
        needs.missing("needs SDK_ENVIRONMENTS, a folder that .ci/sdk-environments has filled")
    return found


def variables(home, **added):
    """A home of its own keeps a child from the user's credentials, and the user from its caches."""
    own = {
        name: value for name, value in clean_environment().items() if not name.startswith(("AWS_", "GOOGLE_"))
    }
    # Other instrumentors are installed there too, for the tests that run beside them.
    others = {"OTEL_PYTHON_DISABLED_INSTRUMENTATIONS": "openai,langchain,threading"}
    return own | OFFLINE | others | {"HOME": str(home)} | added
