import json
import subprocess
from pathlib import Path

import pytest
import yaml

from otel_consistency_collector.access import check_exposure
from tests.support import needs
from tests.support.deploy_tools import rotel, tool
from tests.support.processes import clean_environment, free_port, running
from tests.support.service import COMMAND, serving

pytestmark = pytest.mark.slow

FOLDER = needs.ROOT / "deploy/compose"


@pytest.fixture(scope="module")
def services():
    command = [tool("docker-compose"), "--file", FOLDER / "compose.yaml", "config", "--format=json"]
    result = subprocess.run(command, capture_output=True, text=True)
    assert (result.returncode, result.stderr) == (0, "")
    return json.loads(result.stdout)["services"]


def on_host(service, path):
    """The file that a path in the container is."""
    [volume] = [v for v in service["volumes"] if Path(path).is_relative_to(v["target"])]
    return Path(volume["source"]) / Path(path).relative_to(volume["target"])


def test_files_exist_images_are_pinned_and_ports_are_on_loopback(services):
    assert services.keys() == {"agent", "collector", "processor", "prometheus", "alertmanager", "grafana"}
    for service in services.values():
        assert all(Path(v["source"]).exists() for v in service.get("volumes", ()) if v["type"] == "bind")
        assert all(port["host_ip"] == "127.0.0.1" for port in service.get("ports", ()))
        if build := service.get("build"):
            assert Path(build["context"], build["dockerfile"]).is_file()
        else:
            assert service["image"][-1].isdigit()


def test_the_services_find_each_other(services, settings_in_image):
    settings = settings_in_image(services["processor"]["environment"])
    check_exposure(settings)
    collector, grafana = services["collector"], services["grafana"]
    assert collector["environment"]["CONSISTENCY_URL"] == f"http://processor:{settings.otlp_http.port}"
    config = on_host(collector, collector["command"][1]).read_text()
    assert all(f"${{env:{name}" in config for name in collector["environment"])
    [job] = yaml.safe_load((FOLDER / "prometheus.yml").read_text())["scrape_configs"]
    assert job["static_configs"] == [{"targets": [f"processor:{settings.http.port}"]}]
    [provider] = yaml.safe_load((FOLDER / "grafana/dashboards.yaml").read_text())["providers"]
    assert on_host(grafana, provider["options"]["path"]) == needs.ROOT / "dashboards/json"
    assert on_host(grafana, grafana["environment"]["GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH"]).is_file()
    assert grafana["environment"]["GF_ANALYTICS_REPORTING_ENABLED"] == "false"


def test_prometheus_and_alertmanager_accept_their_files(services, tmp_path):
    config = yaml.safe_load((FOLDER / "prometheus.yml").read_text())
    config["rule_files"] = [str(on_host(services["prometheus"], path)) for path in config["rule_files"]]
    assert config["rule_files"] == [str(needs.ROOT / "deploy/prometheus/rules.yml")]
    (tmp_path / "prometheus.yml").write_text(json.dumps(config))
    subprocess.run([needs.program("promtool"), "check", "config", tmp_path / "prometheus.yml"], check=True)
    subprocess.run([needs.program("amtool"), "check-config", FOLDER / "alertmanager.yml"], check=True)


def test_the_agent_and_the_processor_work_as_the_stack_starts_them(services, tmp_path):
    """Without containers: addresses move to loopback, and rotel stands in for the Collector."""
    provider = f"127.0.0.1:{free_port()}"
    variables = {
        name: value.replace("agent:8000", provider)
        for name, value in services["processor"]["environment"].items()
    }
    with serving(variables, data_dir=tmp_path) as served, rotel(served.otlp) as collector:
        moved = {"http://collector:4318": collector.http, "0.0.0.0:8000": provider}
        assert moved.keys() <= set(services["agent"]["command"])
        command = [*COMMAND, *(moved.get(word, word) for word in services["agent"]["command"])]
        with running(command, env=clean_environment(), stdout=subprocess.DEVNULL):
            served.until(
                lambda now: now.sum("steps_scored_total") and now.sum("replay_cost_total"), seconds=120
            )
