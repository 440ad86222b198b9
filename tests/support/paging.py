"""The way to a pager: a real Prometheus with our rules, a real Alertmanager, and a webhook."""

import json
import subprocess
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer

from tests.support import needs
from tests.support.processes import eventually, free_port, running
from tests.support.prometheus import prometheus
from tests.support.service import get

PROVIDER_CHANGED = "AgentConsistencyProviderChanged"


@contextmanager
def _webhook(pages):
    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            notice = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            pages.extend(alert["labels"]["alertname"] for alert in notice["alerts"])
            self.send_response(200)
            self.end_headers()

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


@contextmanager
def paging(folder, target):
    """Gives Prometheus, and the names of the alerts that have reached the webhook."""
    pages, address = [], f"127.0.0.1:{free_port()}"
    with _webhook(pages) as url:
        route = {"receiver": "pager", "group_by": ["alertname"], "group_wait": "0s"}
        receiver = {"name": "pager", "webhook_configs": [{"url": url}]}
        (folder / "alertmanager.yml").write_text(json.dumps({"route": route, "receivers": [receiver]}))
        command = [
            needs.program("prometheus-alertmanager"),
            f"--config.file={folder / 'alertmanager.yml'}",
            f"--storage.path={folder / 'alertmanager'}",
            f"--web.listen-address={address}",
            "--cluster.listen-address=",
        ]
        config = {
            "rule_files": [str(needs.ROOT / "deploy/prometheus/rules.yml")],
            "alerting": {"alertmanagers": [{"static_configs": [{"targets": [address]}]}]},
        }
        with (
            running(command, stderr=subprocess.DEVNULL),
            prometheus(folder / "prometheus", target, **config) as monitor,
        ):
            eventually(lambda: get(f"http://{address}/-/ready"))
            yield monitor, pages
