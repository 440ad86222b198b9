import pytest

from otel_consistency_collector.settings import Settings
from otel_consistency_collector.settings.loading import load, variable_of
from tests.support.needs import ROOT


@pytest.fixture(scope="session")
def image():
    """The arguments of each instruction in the Dockerfile's last stage."""
    text = (ROOT / "deploy/Dockerfile").read_text().replace("\\\n", " ")
    lines = text.rpartition("\nFROM ")[2].splitlines()[1:]
    return dict(line.split(" ", 1) for line in lines if line and not line.startswith("#"))


@pytest.fixture
def settings_in_image(image, monkeypatch):
    """What `serve` makes of the image's variables and those added. One that it would ignore is an error."""

    def read(added, config=None):
        variables = dict(pair.split("=", 1) for pair in image["ENV"].split()) | added
        ours = {name: value for name, value in variables.items() if name.startswith("OTEL_")}
        assert ours.keys() <= set(map(variable_of, [*Settings.model_fields, "config"]))
        for name, value in ours.items():
            monkeypatch.setenv(name, value)
        return load({}, config)

    return read
