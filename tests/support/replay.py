"""Small requests to replay."""

from otel_consistency_collector import providers
from otel_consistency_collector.model import Api, Request


def step(api=Api.CHAT, text="Hi", **fields):
    return Request(
        api, {"model": "m", providers.history_field(api): [{"role": "user", "content": text}], **fields}
    )


def bodies(provider, field):
    """What each request that the provider got has in `field`."""
    return [received.body.get(field) for received in provider.requests]
