"""From an HTTP request to the values that it gives."""

import json
from collections.abc import Iterable

from aiohttp import web
from aiohttp.http import HttpProcessingError

from ..model import InputError
from ..model.ids import printable
from .queries import Query, Upload

LARGEST_UPLOAD = 16 * 2**20
LARGEST_BODY = 2**16


def is_api(request: web.Request) -> bool:
    return request.path.startswith("/api/")


async def read(request: web.Request, query: type[Query]) -> Query:
    given: list[tuple[str, object]] = list(request.query.items())
    if request.method == "POST" and request.body_exists:
        given += await body(request, is_upload=query is Upload)
    values: dict[str, object] = {}
    for name, value in given:
        if name in query.model_fields and values.get(name, value) != value:
            raise InputError(f"{name}: give one value.")
        values[name] = value
    return query.read(values | request.match_info)


async def body(request: web.Request, is_upload: bool = False) -> Iterable[tuple[str, object]]:
    """The fields of a form, or of a JSON object. The API takes an upload as the whole body."""
    largest = LARGEST_UPLOAD if is_upload else LARGEST_BODY
    request = request.clone(client_max_size=largest)
    try:
        if not is_api(request):
            return [(name, _content(value)) for name, value in (await request.post()).items()]
        data = await request.read()
        if is_upload:
            return [("file", data)]
        document = json.loads(data or b"{}")
    except web.HTTPRequestEntityTooLarge:
        raise web.HTTPRequestEntityTooLarge(largest, 0, text=f"Send at most {largest:,} bytes.") from None
    except (ValueError, LookupError, RuntimeError, HttpProcessingError, web.RequestPayloadError) as error:
        expected = "JSON" if is_api(request) else "a form"
        raise InputError(f"The body can't be read as {expected}: {printable(str(error), 100)}") from None
    if not isinstance(document, dict):
        raise InputError("The body must be a JSON object.")
    return document.items()


def _content(value: object) -> object:
    if not isinstance(value, web.FileField):
        return value
    with value.file as file:
        return file.read()
