"""What `.ci/deploy-tools` installs: found in $DEPLOY_TOOLS, else where a user would have it."""

import os
import socket
import subprocess
from contextlib import contextmanager
from pathlib import Path
from types import SimpleNamespace

from tests.support import needs
from tests.support.processes import clean_environment, eventually, free_port, running


def _installed(path):
    folder = os.environ.get("DEPLOY_TOOLS")
    return Path(folder, path).absolute() if folder and Path(folder, path).exists() else None


def tool(name):
    return str(_installed(f"bin/{name}") or needs.program(name))


def node_modules():
    found = _installed("node/node_modules") or needs.ROOT / "examples/node/node_modules"
    return (
        found if found.exists() else needs.missing("needs the Node packages; .ci/deploy-tools installs them")
    )


@contextmanager
def rotel(url, protocol="http", *flags):
    """An independent OTLP forwarder on loopback, which passes all that it gets to `url`."""
    http, grpc = free_port(), free_port()
    command = [
        *(tool("rotel-agent"), "start", "--batch-timeout=50ms"),
        *(f"--otlp-http-endpoint=127.0.0.1:{http}", f"--otlp-grpc-endpoint=127.0.0.1:{grpc}"),
        *("--exporter=otlp", f"--otlp-exporter-endpoint={url}", f"--otlp-exporter-protocol={protocol}"),
        *flags,
    ]
    environment = {
        name: value for name, value in clean_environment().items() if not name.startswith("ROTEL_")
    }
    with running(command, stdout=subprocess.DEVNULL, env=environment):
        for port in (http, grpc):
            eventually(lambda port=port: not socket.create_connection(("127.0.0.1", port)).close())
        yield SimpleNamespace(http=f"http://127.0.0.1:{http}", grpc=f"http://127.0.0.1:{grpc}")
