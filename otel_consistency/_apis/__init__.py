"""What differs between provider APIs: one module each. `routes` tells which a request belongs to."""

from . import chat, messages, responses
from .api import Api, Json
from .reply import Reply, read_reply

# By the path that the SDK's own method asks for, before Azure or a gateway's base address changes it.
BY_PATH: dict[str, Api] = {
    "/chat/completions": chat,
    "/responses": responses,
    "/v1/messages": messages,
}

__all__ = ["BY_PATH", "Api", "Json", "Reply", "read_reply"]
