"""Ollama's /api/generate: one prompt, with no history."""

from . import invoke, ollama
from .api import Json, extended

NAME = "ollama.generate"
HISTORY = "prompt"
SETTINGS = "options"
INLINE_TOOLS: tuple[bytes, ...] = ()

history, site, conversation = invoke.history, invoke.site, invoke.conversation
first_call_id, as_history = invoke.first_call_id, invoke.as_history
summarise, assemble = ollama.summarise, ollama.assemble


def with_system_text(body: Json, text: str) -> Json:
    return {"system": extended(body["system"], text)} if body.get("system") and not body.get("raw") else {}
