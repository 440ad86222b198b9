"""The inspector."""

from aiohttp import web

from ..runtime import Runtime


def install(app: web.Application, runtime: Runtime) -> None: ...
