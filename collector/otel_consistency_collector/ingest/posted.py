"""For the routes that are added to the OTLP/HTTP listener, and take JSON in place of OTLP."""

from aiohttp import web


async def json_body(request: web.Request, most_bytes: int) -> bytes | web.Response:
    """The body, not yet parsed, or the answer that refuses it."""
    if request.content_type != "application/json":
        return error_response(415, "Send Content-Type: application/json.")
    body = bytearray()
    async for chunk in request.content.iter_any():
        body += chunk
        if len(body) > most_bytes:
            return error_response(413, f"Send at most {most_bytes} bytes at a time.")
    return bytes(body)


def error_response(status: int, message: str) -> web.Response:
    return web.json_response({"message": message}, status=status)
