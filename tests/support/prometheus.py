"""A real Prometheus on loopback."""

import json
import subprocess
from contextlib import contextmanager
from urllib.parse import urlencode

from tests.support import needs
from tests.support.processes import eventually, free_port, running
from tests.support.service import get


class Prometheus:
    def __init__(self, url):
        self.url = url

    def api(self, path, **parameters):
        return json.loads(get(f"{self.url}/api/v1/{path}?{urlencode(parameters)}"))["data"]

    def query(self, expression, by=None):
        """The values, by one of their labels."""
        result = self.api("query", query=expression)["result"]
        return {series["metric"].get(by): float(series["value"][1]) for series in result}


@contextmanager
def prometheus(folder, *targets, **config):
    """Scrapes each target URL every second. `config` adds to prometheus.yml."""
    folder.mkdir(exist_ok=True)
    job = {
        "job_name": "otel-consistency",
        "static_configs": [{"targets": [url.split("//")[1] for url in targets]}],
    }
    config = {
        "global": {"scrape_interval": "1s", "evaluation_interval": "1s"},
        "scrape_configs": [job],
        **config,
    }
    (folder / "prometheus.yml").write_text(json.dumps(config))
    address = f"127.0.0.1:{free_port()}"
    command = [
        needs.program("prometheus"),
        f"--config.file={folder / 'prometheus.yml'}",
        f"--storage.tsdb.path={folder / 'data'}",
        f"--web.listen-address={address}",
        "--enable-feature=exemplar-storage",
    ]
    with running(command, stderr=subprocess.DEVNULL):
        eventually(lambda: get(f"http://{address}/-/ready"))
        yield Prometheus(f"http://{address}")
