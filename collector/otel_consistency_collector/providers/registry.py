"""Every API and every kind of endpoint. A new one adds a line here."""

from . import chat, messages, responses
from .chat.hosts import AzureHost, OpenAIHost
from .messages.host import AnthropicHost
from .spec import Host

SPECS = {spec.api: spec for spec in (chat.SPEC, responses.SPEC, messages.SPEC)}

# By an endpoint's `kind`.
HOSTS: dict[str, type[Host]] = {"openai": OpenAIHost, "azure": AzureHost, "anthropic": AnthropicHost}
