"""The inspector's side of the `--http` listener."""

import asyncio
import re
from collections.abc import AsyncIterator
from contextlib import suppress
from functools import partial
from http import HTTPStatus

from aiohttp import web
from aiohttp.typedefs import Handler

from ..access import Role, tokens
from ..budget import StoredBucket
from ..guidelines import Generator, Verifier
from ..guidelines.review import Conflict
from ..judge import Judge
from ..model import InputError, Unavailable
from ..outlook import StoredOutlook
from ..periodic import run_periodically
from ..replay import Replayer
from ..settings import Settings
from ..store import Store
from . import arguments, guard, openapi, rendering, signing_in
from .arguments import is_api
from .context import ViewContext
from .figures import Figures
from .jobs import Jobs
from .links import Place
from .queries import NotFound, Query, RunsQuery, Search
from .responses import Download, as_file, as_json, html, redirect
from .routes import ROUTES, Route
from .skips import SkipAdvice
from .views.notices import notices
from .views.runs import RunList, Trace, run_list

_ASSETS = {"/static/style.css": "text/css", "/static/icon.svg": "image/svg+xml"}
_OPEN = ("/sign-in", "/sign-out", *_ASSETS)  # They need no token.
_TRACE_ID = re.compile(r"(?:00-)?([0-9a-f]{32})(?:-([0-9a-f]{16})-[0-9a-f]{2})?", re.IGNORECASE)
_RENEW_SECONDS = 300


def install(
    app: web.Application,
    *,
    store: Store,
    settings: Settings,
    has_endpoints: bool,
    outlook: StoredOutlook,
    bucket: StoredBucket,
    generator: Generator,
    verifier: Verifier,
    replayer: Replayer,
    judge: Judge,
    trial_bucket: StoredBucket,
) -> None:
    """Add the inspector's routes and guard. The routes that `app` has already stay open to anyone."""
    with store.read() as tx:
        skips = SkipAdvice(tx, has_endpoints=has_endpoints)
    context = ViewContext(
        store=store,
        settings=settings,
        has_endpoints=has_endpoints,
        skips=skips,
        outlook=outlook,
        bucket=bucket,
        generator=generator,
        verifier=verifier,
        replayer=replayer,
        judge=judge,
        trial_bucket=trial_bucket,
        figures=Figures(store, settings),
        jobs=Jobs(store),
    )
    site = _Site(context, public={resource.canonical for resource in app.router.resources()})
    app.middlewares.append(site.guarded)
    app.cleanup_ctx.append(site.in_background)
    for route in ROUTES:
        add = app.router.add_get if route.method == "GET" else app.router.add_post
        add(route.api_path, partial(site.data, route, route.query))
        if route.template or route.then:
            add(route.path, partial(site.page, route, route.query))
    app.router.add_get("/api/openapi.json", _description)
    app.router.add_get("/find", site.find)
    app.router.add_post("/sign-in", partial(signing_in.sign_in, settings))
    app.router.add_get("/sign-in", _home)
    app.router.add_post("/sign-out", signing_in.sign_out)
    for path in _ASSETS:
        app.router.add_get(path, _asset)


class _Site:
    def __init__(self, context: ViewContext, public: set[str]) -> None:
        self._settings = context.settings
        self._context = context
        self._public = public

    async def in_background(self, _: web.Application) -> AsyncIterator[None]:
        renewing = run_periodically(self._context.figures.renew, every=_RENEW_SECONDS, at_least_every=3600)
        task = asyncio.create_task(renewing)
        yield
        task.cancel()
        self._context.figures.stop()
        await self._context.jobs.stop()
        with suppress(asyncio.CancelledError):
            await task

    @web.middleware
    async def guarded(self, request: web.Request, handler: Handler) -> web.StreamResponse:
        if request.path in self._public:
            return await handler(request)
        response: web.StreamResponse | None = await self._refusal(request)
        if response is None:
            response = await self._answer(request, handler)
        response.headers.update(guard.HEADERS)
        return response

    async def _refusal(self, request: web.Request) -> web.Response | None:
        if not guard.is_known_host(request.headers.get("Host", ""), self._settings):
            message = "This Host is not known. If the name is yours, add it to --allowed-hosts."
            return (
                as_json({"message": message}, 403)
                if is_api(request)
                else web.Response(status=403, text=message)
            )
        if not guard.only_views(request) and guard.is_from_another_site(request):
            return self._problem(
                request, 403, "Another site may not act here. Use the inspector's own pages."
            )
        role = guard.role(request, self._settings)
        if request.path in _OPEN or role is Role.REVIEWER or (role and guard.only_views(request)):
            return None
        if role:
            return self._problem(request, 403, "This token can only view. To act, use the read token.")
        if is_api(request):
            return as_json({"message": "Send the read token as `Authorization: Bearer TOKEN`."}, 401)
        return await signing_in.ask_for_token(request)

    async def _answer(self, request: web.Request, handler: Handler) -> web.StreamResponse:
        headers = {}
        try:
            return await handler(request)
        except InputError as error:
            status, message = 409 if isinstance(error, Conflict) else 400, str(error)
        except NotFound as error:
            status, message = 404, str(error)
        except web.HTTPNotFound:
            status, message = 404, "There is nothing at this address."
        except web.HTTPClientError as error:
            status, message = error.status, error.text or error.reason
            headers = {"Allow": error.headers["Allow"]} if "Allow" in error.headers else {}
        except Unavailable as error:
            status, message, headers = 503, str(error), {"Retry-After": "5"}
        known = {}
        if status != 503 and not is_api(request) and guard.role(request, self._settings):
            with suppress(Unavailable):
                known["notices"] = await notices(self._context, Query())
        response = self._problem(request, status, message, **known)
        response.headers.update(headers)
        return response

    def _problem(self, request: web.Request, status: int, message: str, **values: object) -> web.Response:
        if is_api(request):
            return as_json({"message": message}, status)
        page = arguments.page_of(request)
        back = str(page) if request.method == "POST" and page.path != "/" else ""
        values |= {"heading": HTTPStatus(status).phrase, "message": message, "back": back}
        return html(rendering.page("problem", place=Place.of(page), query=None, **values), status)

    async def data(self, route: Route, query: type[Query], request: web.Request) -> web.Response:
        view = await route.answer(self._context, await arguments.read(request, query))
        return as_file(view) if isinstance(view, Download) else await asyncio.to_thread(as_json, view)

    async def page(self, route: Route, query: type[Query], request: web.Request) -> web.Response:
        asked = await arguments.read(request, query)
        view = await route.answer(self._context, asked)
        place = Place.of(arguments.page_of(request))
        if route.then:
            return redirect(place.link(route.then.format(id=view.id)))
        if only := _only_result(view, asked):
            return redirect(place.link(only), 302)
        text = await asyncio.to_thread(
            rendering.page,
            route.template,
            view=view,
            query=asked,
            place=place,
            notices=await notices(self._context, asked),
            api=re.sub(r"\{(\w+)\}", lambda name: str(getattr(asked, name[1])), route.api_path),
            signed_in=guard.COOKIE in request.cookies and bool(tokens(self._settings)),
            may_act=guard.role(request, self._settings) is Role.REVIEWER,
            can_generate=bool(self._settings.guideline_model or self._settings.guideline_examples),
        )
        return html(text)

    async def find(self, request: web.Request) -> web.Response:
        """A run id comes first, since one may look like a trace id. The filters hide nothing from it."""
        wanted = Search.read(request.query).q.strip()
        link = Place.of(request.rel_url).link
        trace = _TRACE_ID.fullmatch(wanted)
        found = (await run_list(self._context, RunsQuery(run_id=wanted))).runs if wanted else []
        if trace and not found:
            return redirect(link(f"/traces/{trace[1].lower()}", span=trace[2]))
        if len(found) == 1:
            return redirect(link(f"/runs/{found[0].id}"))
        return redirect(link("/runs", run_id=wanted, service="", agent=""))


def _only_result(view: object, asked: Query) -> str | None:
    """A look-up that finds one thing goes straight to it."""
    if isinstance(view, Trace) and len(view.steps) == 1:
        return f"/steps/{view.steps[0].id}"
    if isinstance(view, RunList) and len(view.runs) == 1 and "run_id" in asked.model_fields_set:
        return f"/runs/{view.runs[0].id}"
    return None


async def _home(_: web.Request) -> web.Response:
    return redirect("/")


async def _description(_: web.Request) -> web.Response:
    return as_json(await asyncio.to_thread(openapi.description))


async def _asset(request: web.Request) -> web.Response:
    text = rendering.asset(request.path.removeprefix("/static/"))
    return web.Response(text=text, content_type=_ASSETS[request.path])
