"""What the simulated provider's replies share, in every API."""

import json
import uuid
from collections.abc import Iterator

from ..model import Json

CREATED = 1_700_000_000


def new_id(prefix: str) -> str:
    return f"{prefix}_{uuid.uuid4().hex[:24]}"


def pieces(text: str, size: int = 16) -> Iterator[str]:
    return (text[start : start + size] for start in range(0, len(text), size))


def event(data: Json) -> bytes:
    """One server-sent event, named for its data's type if that has one."""
    name = f"event: {data['type']}\n" if "type" in data else ""
    return f"{name}data: {json.dumps(data)}\n\n".encode()
