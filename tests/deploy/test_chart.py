import json
import re
import subprocess
from base64 import b64decode
from importlib.metadata import version

import pytest
import yaml

from otel_consistency_collector.access import check_exposure
from tests.support.deploy_tools import tool
from tests.support.needs import ROOT
from tests.support.processes import clean_environment

pytestmark = pytest.mark.slow

CHART = ROOT / "deploy/helm/otel-consistency"
MONITORING = {name: {"enabled": True} for name in ("serviceMonitor", "prometheusRule", "dashboards")}
POSTGRES = {
    "store": "postgres",
    "replicas": 3,
    "tlsSecret": "tls",
    "image": {"pullSecrets": ["registry"]},
    "secrets": {
        "databaseUrl": "postgresql://db/x",
        "readToken": "1234",
        "viewToken": "look",
        "openaiApiKey": "k",
        "extra": {"KEY": "v"},
    },
    "settings": {"max-queue": 1_000_000, "allowed_hosts": ["ours.example"], "replay_url": "http://model/v1"},
    "extraEnv": [{"name": "OTEL_CONSISTENCY_K", "value": "7"}],
    "extraVolumes": [{"name": "ca", "configMap": {"name": "ca"}}],
    "extraVolumeMounts": [{"name": "ca", "mountPath": "/ca"}],
    "podLabels": {"team": "agents"},
    "podAnnotations": {"note": "x"},
    **MONITORING,
}
EXISTING = {"secrets": {"existing": "own"}, "persistence": {"existingClaim": "own"}}


def helm(*arguments, values=None):
    command = [tool("helm"), *arguments, CHART, "--values=-"]
    environment = clean_environment(KUBECONFIG="/dev/null")
    return subprocess.run(
        command, input=json.dumps(values or {}), capture_output=True, text=True, env=environment
    )


def rendered(values, release="prod"):
    result = helm("template", release, "--namespace=agents", values=values)
    assert result.returncode == 0, result.stderr
    return [document for document in yaml.safe_load_all(result.stdout) if document]


def only(kind, documents):
    return next(document for document in documents if document["kind"] == kind)


@pytest.fixture
def pod_settings(settings_in_image, tmp_path):
    def read(documents):
        [container] = only("StatefulSet", documents)["spec"]["template"]["spec"]["containers"]
        variables = {
            name: b64decode(value).decode() for name, value in only("Secret", documents)["data"].items()
        }
        variables |= {entry["name"]: entry["value"] for entry in container["env"] if "value" in entry}
        [(name, text)] = only("ConfigMap", documents)["data"].items()
        mounts = {mount["name"]: mount["mountPath"] for mount in container["volumeMounts"]}
        assert variables["OTEL_CONSISTENCY_CONFIG"] == f"{mounts['config']}/{name}"
        (tmp_path / name).write_text(text)
        settings = settings_in_image(variables, tmp_path / name)
        check_exposure(settings)
        assert settings.data_dir.is_relative_to(mounts["data"])
        assert settings.tls_cert is None or settings.tls_cert.is_relative_to(mounts["tls"])
        ports = {port["name"]: port["containerPort"] for port in container["ports"]}
        assert ports == {
            "otlp-grpc": settings.otlp_grpc.port,
            "otlp-http": settings.otlp_http.port,
            "web": settings.http.port,
        }
        return settings

    return read


def test_it_lints_and_has_the_packages_version():
    assert helm("lint", "--strict", values=POSTGRES).returncode == 0
    assert yaml.safe_load((CHART / "Chart.yaml").read_text())["appVersion"] == version("otel-consistency")


def test_every_shape_validates_against_the_kubernetes_schemas(tmp_path):
    documents = [*rendered({}), *rendered(POSTGRES), *rendered(EXISTING, "r" * 53)]

    def verdicts():
        (tmp_path / "all.yaml").write_text(yaml.safe_dump_all(documents))
        command = [tool("kubernetes-validate"), "--strict", tmp_path / "all.yaml"]
        return subprocess.run(command, capture_output=True, text=True).stdout.splitlines()

    # A misspelt field goes last, to show that the check can fail.
    documents.append(only("Service", rendered({})) | {"spek": {}})
    *lines, misspelt = (line for line in verdicts() if re.match("INFO|WARN|ERROR", line))
    assert misspelt.startswith("ERROR") and len(lines) == len(documents) - 1
    others = [
        re.search(r"find schema for kind (\w+)|$", line)[1] for line in lines if not line.startswith("INFO")
    ]
    assert sorted(others) == ["PrometheusRule", "ServiceMonitor"]
    assert max(len(document["metadata"]["name"]) for document in documents) <= 52


def test_by_default_one_confined_pod_has_a_volume_and_tokens(pod_settings, image):
    documents = rendered({}, "otel-consistency")
    settings, workload = pod_settings(documents), only("StatefulSet", documents)["spec"]
    pod = workload["template"]["spec"]
    [container] = pod["containers"]
    assert settings.ingest_token != settings.read_token and settings.database_url is None
    assert "otel-consistency.agents.svc" in settings.allowed_hosts
    assert workload["replicas"] == 1 and pod["terminationGracePeriodSeconds"] > 25
    assert pod["enableServiceLinks"] is False
    assert pod["securityContext"]["runAsUser"] == int(image["USER"].split(":")[0])
    assert (
        container["securityContext"]["readOnlyRootFilesystem"] and container["resources"]["limits"]["memory"]
    )
    paths = [container[f"{kind}Probe"]["httpGet"]["path"] for kind in ("startup", "liveness", "readiness")]
    assert paths == ["/healthz", "/healthz", "/readyz"]
    claim = only("PersistentVolumeClaim", documents)
    assert {"name": "data", "persistentVolumeClaim": {"claimName": claim["metadata"]["name"]}} in pod[
        "volumes"
    ]
    assert (
        int(claim["spec"]["resources"]["requests"]["storage"].removesuffix("Gi")) * 2**30
        > settings.max_store_bytes
    )
    assert (
        only("Service", documents)["spec"]["selector"].items()
        <= workload["template"]["metadata"]["labels"].items()
    )


def test_postgres_takes_replicas_and_settings_arrive(pod_settings):
    documents = rendered(POSTGRES)
    settings = pod_settings(documents)
    assert (settings.max_queue, settings.k, settings.read_token.get_secret_value()) == (1_000_000, 7, "1234")
    assert settings.view_token.get_secret_value() == "look"
    assert settings.database_url and "ours.example" in settings.allowed_hosts
    assert only("StatefulSet", documents)["spec"]["replicas"] == 3
    assert "PersistentVolumeClaim" not in {document["kind"] for document in documents}
    assert "postgresql://" not in json.dumps(documents)
    [scrape] = only("ServiceMonitor", documents)["spec"]["endpoints"]
    assert (scrape["honorLabels"], scrape["scheme"], scrape["port"]) == (True, "https", "web")


def test_an_existing_secret_and_claim_are_used():
    documents = rendered(EXISTING)
    assert {document["kind"] for document in documents} == {"ConfigMap", "Service", "StatefulSet"}
    assert json.dumps(only("StatefulSet", documents)).count('"own"') == 2


def test_rules_and_dashboards_are_those_of_the_repository():
    documents = rendered(MONITORING)
    assert only("PrometheusRule", documents)["spec"] == yaml.safe_load(
        (ROOT / "deploy/prometheus/rules.yml").read_text()
    )
    boards = {
        name.removeprefix("otel-consistency-"): json.loads(text)
        for document in documents
        if "grafana_dashboard" in document["metadata"]["labels"]
        for name, text in document["data"].items()
    }
    assert len(boards) >= 3
    assert boards == {
        path.name: json.loads(path.read_text()) for path in (ROOT / "dashboards/json").glob("*.json")
    }


def test_the_inspectors_address_reaches_dashboards_alerts_and_allowed_hosts(pod_settings):
    dashboards = {"enabled": True, "inspectorUrl": "https://flips.example:8443/"}
    documents = rendered({"dashboards": dashboards, "prometheusRule": {"enabled": True}})
    assert "https://flips.example:8443/patterns?service=" in json.dumps(only("PrometheusRule", documents))
    assert "flips.example" in pod_settings(documents).allowed_hosts
    assert "localhost:9464" not in json.dumps(documents) and 'https://flips.example:8443\\"' in json.dumps(
        documents
    )


@pytest.mark.parametrize(
    ("values", "advice"),
    [
        ({"replicas": 2}, "store=postgres"),
        ({"store": "postgres"}, "secrets.databaseUrl"),
        ({"secrets": {"databaseUrl": "postgresql://db"}}, "store=postgres"),
        ({"settings": {"ingest-token": "x"}}, "ingest_token is the chart's"),
        ({"terminationGracePeriodSeconds": 10}, "terminationGracePeriodSeconds"),
        ({"servicemonitor": {"enabled": True}}, "servicemonitor"),
    ],
)
def test_contradictions_are_refused(values, advice):
    result = helm("template", "prod", values=values)
    assert result.returncode and advice in result.stderr
