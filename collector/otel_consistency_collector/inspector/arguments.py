"""From an HTTP request to the values that it gives."""

import json
from collections.abc import Iterable, Mapping

from aiohttp import web
from aiohttp.http import HttpProcessingError
from yarl import URL

from ..model import InputError
from ..model.ids import printable
from .queries import Query, Upload

CARRIED = "carried"  # A form's field that holds other fields, as `carry` writes them.


def is_api(request: web.Request) -> bool:
    return request.path.startswith("/api/")


async def read(request: web.Request, query: type[Query]) -> Query:
    given: list[tuple[str, object]] = list(request.query.items())
    if request.method == "POST" and request.body_exists:
        given += await body(request, query.largest_body, is_upload=query is Upload)
    values: dict[str, object] = {}
    for name, value in given:
        if name in query.model_fields and values.get(name, value) != value:
            raise InputError(f"{name}: give one value.")
        values[name] = value
    return query.read(values | request.match_info)


async def body(request: web.Request, largest: int, is_upload: bool = False) -> Iterable[tuple[str, object]]:
    """The fields of a form, or of a JSON object. The API takes an upload as the whole body."""
    request = request.clone(client_max_size=largest)
    try:
        if not is_api(request):
            form = await request.post()
            fields = [(name, _content(value)) for name, value in form.items() if name != CARRIED]
            document = json.loads(str(form.get(CARRIED, "{}")))
        elif is_upload:
            return [("file", await request.read())]
        else:
            fields, document = [], json.loads(await request.read() or b"{}")
    except web.HTTPRequestEntityTooLarge:
        raise web.HTTPRequestEntityTooLarge(largest, 0, text=f"Send at most {largest:,} bytes.") from None
    except (ValueError, LookupError, RuntimeError, HttpProcessingError, web.RequestPayloadError) as error:
        expected = "JSON" if is_api(request) else "a form"
        raise InputError(f"The body can't be read as {expected}: {printable(str(error), 100)}") from None
    if not isinstance(document, dict):
        raise InputError("The body must be a JSON object.")
    return [*document.items(), *fields]


def carry(fields: Mapping[str, object]) -> str:
    """Fields as the value of one hidden input. A browser would change the line ends of separate ones."""
    return json.dumps(fields, separators=(",", ":"))


def page_of(request: web.Request) -> URL:
    """The page that the user is on. For an action, that is the page with the form."""
    return url_of(request.headers.get("Referer", "/")) if request.method == "POST" else request.rel_url


def url_of(text: str) -> URL:
    """The path and query of an address that a client gave."""
    try:
        url = URL(text)
        return URL.build(path="/" + url.path.lstrip("/"), query=url.query)
    except ValueError:
        return URL("/")


def _content(value: object) -> object:
    if not isinstance(value, web.FileField):
        return value
    with value.file as file:
        return file.read()
