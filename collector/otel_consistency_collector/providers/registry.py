"""Every API and every kind of endpoint. A new one adds a line here."""

from ..model import Api
from ..settings.replay import EndpointSettings
from . import bedrock, chat, gemini, messages, ollama, responses
from .bedrock.host import BedrockHost
from .chat.hosts import AzureHost, OpenAIHost
from .gemini.host import GoogleHost
from .messages.host import AnthropicHost
from .ollama.host import OllamaHost
from .spec import Host

SPECS = {
    spec.api: spec
    for spec in (
        *(chat.SPEC, responses.SPEC, messages.SPEC, gemini.SPEC),
        *(bedrock.SPEC, bedrock.INVOKE_SPEC, ollama.SPEC, ollama.GENERATE_SPEC),
    )
}

# By an endpoint's `kind`.
HOSTS: dict[str, type[Host]] = {
    "openai": OpenAIHost,
    "azure": AzureHost,
    "anthropic": AnthropicHost,
    "gemini": GoogleHost,
    "bedrock": BedrockHost,
    "ollama": OllamaHost,
}


def host_for(settings: EndpointSettings, key: str) -> Host:
    """An endpoint's conventions. The kind `anthropic` also takes the URLs of that SDK's cloud clients."""
    host = HOSTS[settings.kind](settings, key)
    if settings.kind == "anthropic":
        for_claude = settings.model_copy(update={"apis": settings.apis or (Api.MESSAGES,)})
        if (google := GoogleHost(for_claude, key)).is_vertex:
            return google
        if host.provider in ("bedrock", "azure"):
            return HOSTS[host.provider](for_claude, key)
    return host
