"""Small requests to replay."""

from urllib.parse import urlsplit

from otel_consistency_collector import providers
from otel_consistency_collector.model import Api, Request, Skip
from tests.ingest.support import read
from tests.support import spans


def step(api=Api.CHAT, text="Hi", **fields):
    return Request(
        api, {"model": "m", providers.history_field(api): [{"role": "user", "content": text}], **fields}
    )


def bodies(provider, field):
    """What each request that the provider got has in `field`."""
    return [received.body.get(field) for received in provider.requests]


QUESTION = {"role": "user", "content": "Hi"}
BODIES = {
    Api.CHAT: {"messages": [QUESTION]},
    Api.RESPONSES: {"input": "Hi"},
    Api.MESSAGES: {"messages": [QUESTION], "max_tokens": 9},
    Api.GEMINI: {"contents": [{"role": "user", "parts": [{"text": "Hi"}]}]},
    Api.CONVERSE: {"messages": [{"role": "user", "content": [{"text": "Hi"}]}]},
    Api.INVOKE: {"prompt": "Hi"},
    Api.OLLAMA: {"messages": [QUESTION]},
    Api.OLLAMA_GENERATE: {"prompt": "Hi"},
}


def captured(api, url, name=None, **fields):
    """The request that the collector reads from our span of a call to `url`, or why it reads none."""
    parts = urlsplit(url)
    attributes = {
        "server.address": parts.hostname,
        "server.port": parts.port,
        "agent_consistency.route": parts._replace(scheme="", netloc="").geturl(),
        "gen_ai.provider.name": name,
    }
    content = read(spans.step(BODIES[api] | fields, api=api, attributes=attributes))
    return content if isinstance(content, Skip) else content.request
