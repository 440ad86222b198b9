import json
import re
import tomllib

import pytest

from otel_consistency_collector.access import check_exposure
from otel_consistency_collector.model import InputError
from tests.support.needs import ROOT

PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())


def test_it_runs_our_command_as_a_user_who_owns_the_store(image, settings_in_image):
    settings, user = settings_in_image({}), image["USER"].split(":")[0]
    assert int(user) > 0
    assert re.search(rf"install -d -o {user} .* {image['VOLUME']}$", image["RUN"])
    assert settings.data_dir.is_relative_to(image["VOLUME"])
    assert json.loads(image["ENTRYPOINT"])[0] in PROJECT["project"]["scripts"]
    assert image["EXPOSE"].split() == [
        str(a.port) for a in (settings.otlp_grpc, settings.otlp_http, settings.http)
    ]


def test_it_does_not_start_without_tokens(settings_in_image):
    with pytest.raises(InputError, match="INGEST_TOKEN"):
        check_exposure(settings_in_image({}))


def test_the_build_gets_all_that_the_wheel_needs_and_nothing_else():
    first, *rest = (line for line in (ROOT / ".dockerignore").read_text().splitlines() if line[0] != "#")
    packages = {
        path.split("/")[0] for path in PROJECT["tool"]["hatch"]["build"]["targets"]["wheel"]["packages"]
    }
    assert first == "*"
    assert {line[1:] for line in rest if line[0] == "!"} == packages | {
        "pyproject.toml",
        "README.md",
        "LICENSE",
    }
    extras = re.search(r"ARG EXTRAS=(.*)", (ROOT / "deploy/Dockerfile").read_text())[1].split(",")
    assert set(extras) <= PROJECT["project"]["optional-dependencies"].keys()
