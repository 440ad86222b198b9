"""The kinds of HTTP response that the inspector gives."""

import dataclasses
import json
from collections.abc import Mapping

from aiohttp import web

JSON_LINES = "application/jsonl"


@dataclasses.dataclass(frozen=True, slots=True)
class Download:
    """A file of JSON lines, which a route of the API may answer with."""

    name: str
    content: bytes


def redirect(path: str, status: int = 303) -> web.Response:
    return web.Response(status=status, headers={"Location": path})


def html(text: str, status: int = 200) -> web.Response:
    return web.Response(status=status, text=text, content_type="text/html", headers=_challenge(status))


def as_file(download: Download) -> web.Response:
    headers = {"Content-Disposition": f'attachment; filename="{download.name}"'}
    return web.Response(body=download.content, content_type=JSON_LINES, headers=headers)


def as_json(view: object, status: int = 200) -> web.Response:
    def fields(value: object) -> dict[str, object]:
        assert dataclasses.is_dataclass(value)
        return {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}

    return web.json_response(text=json.dumps(view, default=fields), status=status, headers=_challenge(status))


def _challenge(status: int) -> Mapping[str, str]:
    return {"WWW-Authenticate": "Bearer"} if status == 401 else {}
