"""The vendors' real libraries, with their token services played on loopback."""

import hmac
import json
import os
import sys
import threading
import time
from datetime import UTC, datetime
from hashlib import sha256
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import quote

import pytest
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import rsa

from otel_consistency_collector.model import Api, InputError
from otel_consistency_collector.providers.shapes import json_bytes
from otel_consistency_collector.replay import Replayer, WaitCause
from otel_consistency_collector.settings import ReplaySettings
from tests.support.replay import captured

pytestmark = pytest.mark.slow

AGENTS = "http://agent-side.test"
CONVERSE = captured(Api.CONVERSE, f"{AGENTS}/model/amazon.nova-lite-v1%3A0/converse")
VERTEX = captured(
    Api.GEMINI, f"{AGENTS}/v1/projects/p/locations/l/publishers/google/models/g:generateContent"
)
AZURE = captured(Api.CHAT, f"{AGENTS}/openai/deployments/d/chat/completions?api-version=7")


class TokenService(BaseHTTPRequestHandler):
    """Gives a new token each time, in every vendor's words."""

    def do_GET(self):
        self.rfile.read(int(self.headers.get("content-length", 0)))
        self.server.issued += 1
        token, life = f"token-{self.server.issued}", self.server.life
        ends = datetime.fromtimestamp(time.time() + life, UTC)
        aws = {
            "AccessKeyId": "AKID",
            "SecretAccessKey": "secret",
            "Token": token,
            "Expiration": ends.isoformat(),
        }
        oauth = {"access_token": token, "expires_in": life, "expires_on": int(ends.timestamp())}
        self.send_response(200 if life else 400)
        self.send_header("content-type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(aws | oauth if life else {"error": "invalid_grant"}).encode())

    do_POST = do_GET

    def log_message(self, *_):
        pass


@pytest.fixture
def tokens(monkeypatch, tmp_path, provider):
    server = HTTPServer(("127.0.0.1", 0), TokenService)
    server.issued, server.life = 0, 3600
    url = f"http://127.0.0.1:{server.server_port}/token"
    key = rsa.generate_private_key(65537, 2048).private_bytes(
        serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    )
    account = {"type": "service_account", "client_email": "a@b.test", "project_id": "ours", "token_uri": url}
    (tmp_path / "google.json").write_text(json.dumps(account | {"private_key": key.decode()}))
    for name in [name for name in os.environ if name.startswith(("AWS_", "AZURE_", "GOOGLE_", "ANTHROPIC_"))]:
        monkeypatch.delenv(name)
    variables = {
        "HOME": str(tmp_path),
        "http_proxy": provider.origin,  # Whatever is not for loopback stays on this machine too.
        "https_proxy": provider.origin,
        "no_proxy": "127.0.0.1",
        "AWS_EC2_METADATA_DISABLED": "true",
        "AWS_CONTAINER_CREDENTIALS_FULL_URI": url,
        "GOOGLE_APPLICATION_CREDENTIALS": str(tmp_path / "google.json"),
        "AZURE_TOKEN_CREDENTIALS": "ManagedIdentityCredential",
        "IDENTITY_ENDPOINT": url,
        "IDENTITY_HEADER": "h",
    }
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    yield server
    server.shutdown()
    server.server_close()


def at(rig, kind, url, **entry):
    return rig(replay_url=None, endpoints=[{"name": "a", "kind": kind, "url": url, **entry}])


def token_of(received):
    return received.headers.get("x-amz-security-token") or received.headers["authorization"].split()[1]


@pytest.mark.parametrize(
    ("kind", "url", "step"),
    [
        ("bedrock", "http://bedrock-runtime.eu-west-1.amazonaws.com", CONVERSE),
        ("gemini", "http://us-east5-aiplatform.googleapis.com", VERTEX),
        ("azure", "http://example.openai.azure.com", AZURE),
    ],
)
async def test_a_token_is_renewed_as_it_runs_out_and_kept_while_it_lasts(
    rig, provider, tokens, kind, url, step
):
    replaying, tokens.life = at(rig, kind, url), 2
    await replaying.replay(step, k=1)
    tokens.life = 3600
    for _ in range(2):
        await replaying.replay(step, k=2, independent=True)
    first, *later = map(token_of, provider.requests)
    assert len(later) == 4 and len(set(later)) == 1 and first not in later
    assert kind != "gemini" or "/projects/ours/locations/us-east5/" in provider.requests[0].path


async def test_bedrocks_signature_covers_what_was_sent(rig, provider, tokens):
    await at(rig, "bedrock", provider.origin, region="eu-west-1").replay(CONVERSE, k=1)
    (sent,) = provider.requests
    fields = dict(part.split("=") for part in sent.headers["authorization"].replace(",", "").split()[1:])
    scope, signed = fields["Credential"].partition("/")[2], fields["SignedHeaders"]
    headers = "".join(f"{name}:{sent.headers[name]}\n" for name in signed.split(";"))
    canonical = (
        f"POST\n{quote(sent.path)}\n\n{headers}\n{signed}\n{sha256(json_bytes(sent.body)).hexdigest()}"
    )
    digest = sha256(canonical.encode()).hexdigest()
    text = f"AWS4-HMAC-SHA256\n{sent.headers['x-amz-date']}\n{scope}\n{digest}"
    key = b"AWS4secret"
    for part in (*scope.split("/"), text):
        key = hmac.digest(key, part.encode(), "sha256")
    assert fields["Signature"] == key.hex() and "/eu-west-1/bedrock/" in scope


async def test_a_stranger_gets_a_token_only_if_its_entry_says_so(rig, provider, tokens):
    await at(rig, "gemini", "http://gateway.test").replay(VERTEX, k=1)
    await at(rig, "gemini", provider.origin, credentials="none").replay(VERTEX, k=1)
    assert not tokens.issued and not any("authorization" in sent.headers for sent in provider.requests)
    await at(rig, "gemini", "http://gateway.test", credentials="cloud").replay(VERTEX, k=1)
    assert token_of(provider.requests[2]) == "token-1"


async def test_without_a_token_the_endpoint_pauses_and_the_log_says_how_to_get_one(
    rig, provider, tokens, caplog
):
    tokens.life = 0
    assert (await at(rig, "gemini", provider.origin).replay(VERTEX)).cause is WaitCause.AUTH
    assert not provider.requests and "GOOGLE_APPLICATION_CREDENTIALS" in caplog.text


def test_a_missing_extra_is_named(tokens, monkeypatch):
    monkeypatch.setitem(sys.modules, "botocore.session", None)
    monkeypatch.setenv("AWS_REGION", "eu-west-1")
    with pytest.raises(InputError, match=r"otel-consistency\[bedrock\]"):
        Replayer(ReplaySettings(provider=["bedrock"]))
