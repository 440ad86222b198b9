"""Signing in and out. An action that was refused for want of a sign-in is offered again after it."""

import re
from contextlib import suppress
from dataclasses import dataclass

from aiohttp import web

from ..access import Role, role_of, tokens
from ..model import InputError
from ..settings import AccessSettings
from . import arguments, guard, rendering
from .links import Place
from .responses import html, redirect
from .routes import Route, route_at

_OWN_PATH = re.compile(r"/(?![/\\])[!-~]*")
_LARGEST_FORM = 4 * 2**20  # Anyone may send one. Half of it holds an edit of a prompt of 80,000 tokens.


@dataclass(frozen=True, slots=True)
class PendingAction:
    route: Route
    path: str
    carried: str  # Its fields. A file must be chosen again.


async def ask_for_token(request: web.Request) -> web.Response:
    """The sign-in page, in place of what was asked for."""
    if request.method != "POST":
        return _form(request.raw_path)
    pending = None
    if route := route_at("POST", request.path):
        with suppress(InputError, web.HTTPRequestEntityTooLarge):
            fields = dict(await arguments.body(request, _LARGEST_FORM // 2))
            texts = {name: value for name, value in fields.items() if not isinstance(value, bytes)}
            pending = PendingAction(route, request.raw_path, arguments.carry(texts))
    return _form(str(arguments.page_of(request)), pending, was_action=True)


async def sign_in(settings: AccessSettings, request: web.Request) -> web.Response:
    form = {name: str(value) for name, value in await arguments.body(request, _LARGEST_FORM)}
    target, path = (_own(form.get(name, "")) for name in ("next", "action"))
    route = route_at("POST", path.partition("?")[0])
    pending = PendingAction(route, path, form.get("fields", "{}")) if route else None
    if not tokens(settings):
        return redirect(target)
    role = role_of(form.get("token", "").strip(), settings)
    if role is None:
        return _form(target, pending, refusal="That is not the token.")
    if pending and role is Role.VIEWER:
        return _form(target, pending, refusal="That token can only view. This action needs the read token.")
    if pending:
        place = Place.of(arguments.url_of(target))
        response = html(rendering.page("again", place=place, pending=pending, target=target))
    else:
        response = redirect(target)
    response.set_cookie(
        guard.COOKIE,
        guard.new_session(tokens(settings)[role]),
        max_age=guard.SESSION_SECONDS,
        httponly=True,
        samesite="Lax",  # `Strict` would ask for the token at every link from Grafana.
        secure=request.secure or request.headers.get("Origin", "").startswith("https:"),
    )
    return response


async def sign_out(_: web.Request) -> web.Response:
    response = redirect("/")
    response.del_cookie(guard.COOKIE)
    return response


def _own(path: str) -> str:
    return path if _OWN_PATH.fullmatch(path) else "/"


def _form(
    target: str, pending: PendingAction | None = None, *, was_action: bool = False, refusal: str = ""
) -> web.Response:
    values = {"pending": pending, "was_action": was_action or pending is not None, "refusal": refusal}
    place = Place.of(arguments.url_of(target))
    return html(rendering.page("sign_in", place=place, query=None, target=target, **values), 401)
