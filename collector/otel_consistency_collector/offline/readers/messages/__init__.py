"""Saved messages of any style, as Chat Completions takes them.

`langchain` unwraps LangChain's forms, `replies` joins the pieces of one reply, `unread` refuses what would
be overlooked, and `chat` converts the rest.
"""

from .chat import (
    chat_messages,
    chat_tool_choice,
    chat_tools,
    is_message,
    role_of,
    was_cut_off,
    with_calls_listed,
)
from .replies import Reply, numbered_replies

__all__ = [
    "Reply",
    "chat_messages",
    "chat_tool_choice",
    "chat_tools",
    "is_message",
    "numbered_replies",
    "role_of",
    "was_cut_off",
    "with_calls_listed",
]
