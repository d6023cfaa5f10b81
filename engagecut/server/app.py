"""Puts routes, the guard and the dashboard together, for whichever roles this process has."""

import asyncio
import secrets
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import AbstractAsyncContextManager, AsyncExitStack, asynccontextmanager
from importlib import import_module
from typing import TYPE_CHECKING, Any, Literal, cast

from fastapi import FastAPI, HTTPException, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from fastapi.staticfiles import StaticFiles
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest

from engagecut.errors import EngagecutError, NotFound
from engagecut.server.guard import Guard
from engagecut.server.join_routes import PAGES
from engagecut.settings import Settings
from engagecut.store.database import StoreAway, open_database
from engagecut.streaming.bus import open_bus

if TYPE_CHECKING:
    from engagecut.streaming.kafka.producer import KafkaBus

Role = Literal["ingest", "worker", "editor", "dashboard"]

_ROUTES: dict[Role, tuple[str, ...]] = {
    "ingest": ("whip", "join", "watch"),
    "dashboard": ("signin", "report", "file", "upload", "screening"),
}


def create_app(settings: Settings, roles: tuple[Role, ...], on_ready: Callable[[], None]) -> FastAPI:
    """Loads what may fail here, where an error is one message and not a failed start-up."""
    db = open_database(settings)
    bus = open_bus(settings, db)
    services: list[Any] = []
    hub = dashboard = None
    if "worker" in roles:
        from engagecut.streaming.kafka.worker import working

        services.append(working(settings, db, cast("KafkaBus", bus)))
    if "ingest" in roles:
        from engagecut.ingest.hub import Hub
        from engagecut.models.estimator import Models

        services.append(hub := Hub(settings, db, bus, Models(settings)))
    if "editor" in roles:
        from engagecut.jobs.runner import Runner

        services.append(Runner(settings))
    if "editor" in roles and settings.kafka:
        from engagecut.jobs.audience_feed import following_audiences

        services.append(following_audiences(settings, db))
    if "dashboard" in roles:
        from engagecut.dashboard.mount import dashboard_app

        dashboard = dashboard_app(settings)

    @asynccontextmanager
    async def lifespan(app: FastAPI) -> AsyncIterator[None]:
        async with AsyncExitStack() as running:
            running.push_async_callback(asyncio.to_thread, bus.close)
            for service in [*services, dashboard.lifespan()(app)] if dashboard else services:
                if isinstance(service, AbstractAsyncContextManager):
                    await running.enter_async_context(service)
                else:
                    running.enter_context(service)
            on_ready()
            yield

    app = FastAPI(lifespan=lifespan, openapi_url=None)
    app.state.settings, app.state.db, app.state.bus, app.state.hub = settings, db, bus, hub
    app.add_middleware(Guard, settings=settings, db=db)
    app.add_exception_handler(EngagecutError, _answer(400))
    app.add_exception_handler(NotFound, _answer(404))
    app.add_exception_handler(
        RequestValidationError, _answer(422, "The request is not in the form that this address takes.")
    )
    app.add_exception_handler(StoreAway, _answer(503))
    app.add_api_route("/healthz", _health, methods=["GET", "HEAD"])
    app.add_api_route("/metrics", _metrics)
    for name in (name for role in roles for name in _ROUTES.get(role, ())):
        app.include_router(import_module(f"engagecut.server.{name}_routes").router)
    app.mount("/assets", StaticFiles(directory=PAGES))
    if dashboard:
        app.mount("/", dashboard)
    return app


def _answer(status: int, text: str | None = None) -> Callable[[Request, Exception], Awaitable[Response]]:
    async def handle(_: Request, error: Exception) -> Response:
        return JSONResponse({"detail": text or str(error)}, status)

    return handle


async def _health() -> Response:
    return Response("ok", media_type="text/plain")


async def _metrics(request: Request) -> Response:
    token = request.app.state.settings.metrics_token
    given = request.headers.get("authorization", "").encode()
    if token is None or not secrets.compare_digest(given, f"Bearer {token.get_secret_value()}".encode()):
        raise HTTPException(401, "Metrics need ENGAGECUT_METRICS_TOKEN as a bearer token.")
    return Response(generate_latest(), media_type=CONTENT_TYPE_LATEST)
