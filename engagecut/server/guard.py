"""The one gate in front of every route and websocket. What is not listed as public needs a sign-in."""

import time
from urllib.parse import quote

from sqlalchemy import Engine
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import JSONResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from engagecut.accounts.signin import COOKIE, user_for_cookie
from engagecut.accounts.users import User
from engagecut.server.grants import Grants
from engagecut.server.tls import is_loopback
from engagecut.settings import Settings

# Monitors call these by a container's address. One says nothing, and the other has its own token.
ANY_HOST = ("/healthz", "/metrics")
PUBLIC = ("login", "join", "whip", "watch", "assets")
RECHECK_S = 2.0

_NOT_PAGES = ("api", "files", "uploads", "media", "static", "component", "_stcore")
# Uploads stream to disk by our own route, and Streamlit's counters are about every user.
_CLOSED = ("/_stcore/upload_file", "/_stcore/metrics")
_HEADERS = {
    "x-content-type-options": "nosniff",
    "x-frame-options": "SAMEORIGIN",
    "referrer-policy": "same-origin",
    "cross-origin-resource-policy": "same-origin",
}
_POLICY_VIOLATION = 1008


class Guard:
    def __init__(self, app: ASGIApp, settings: Settings, db: Engine) -> None:
        self.app, self.settings, self.db = app, settings, db
        self.grants = Grants()
        self.public_host = (
            _bare(settings.public_url.removeprefix("https://")) if settings.public_url else None
        )

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self.app(scope, receive, send)
        request = HTTPConnection(scope)
        refusal = await self._refusal(request)
        if scope["type"] == "http":
            return await (refusal or self.app)(scope, receive, self._with_headers(scope["path"], send))
        if refusal or request.state.user is None:
            return await send({"type": "websocket.close", "code": _POLICY_VIOLATION})
        return await self._websocket(request, receive, send)

    async def _refusal(self, request: HTTPConnection) -> Response | None:
        path = request.scope["path"]
        area = path.partition("/")[2].partition("/")[0]
        request.state.user = None
        if path in ANY_HOST:
            return None
        if not self._is_our_host(request.headers.get("host", "")):
            return _refuse(400, "This server does not answer to that name. Set it with --public-url.")
        if _is_from_another_site(request):
            return _refuse(403, "This request came from another site. A proxy must pass on the Host header.")
        if "\0" in path:  # PostgreSQL cannot even look for such an id.
            return _refuse(404, "Not Found")
        user = request.state.user = await self._user(request)
        if area in PUBLIC:
            return None
        if user is None:
            is_page = request.scope.get("method") in ("GET", "HEAD") and area not in _NOT_PAGES
            if not is_page:
                return _refuse(401, "Sign in first.")
            target = quote(path) + (
                f"?{query}" if (query := request.scope["query_string"].decode("latin-1")) else ""
            )
            return RedirectResponse("/login" if target == "/" else f"/login?next={quote(target)}", 303)
        if path.startswith(_CLOSED) or (area == "media" and not self.grants.allows(user.id, path)):
            return _refuse(404, "Not Found")
        return None

    def _is_our_host(self, host: str) -> bool:
        """Another name that resolves to this machine is how a web page would reach a local server."""
        name = host[1:].partition("]")[0] if host.startswith("[") else host.partition(":")[0]
        return is_loopback(name.lower()) or _bare(host) == self.public_host

    async def _user(self, request: HTTPConnection) -> User | None:
        def look_up() -> User | None:
            with self.db.connect() as connection:
                return user_for_cookie(connection, self.settings, request.cookies[COOKIE])

        return await run_in_threadpool(look_up) if COOKIE in request.cookies else None

    def _with_headers(self, path: str, send: Send) -> Send:
        async def sending(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in _HEADERS.items():
                    headers.setdefault(name, value)
                if not path.startswith(("/static/", "/assets/")):  # Nothing of a person's stays in a browser.
                    headers["cache-control"] = "no-store"
                if self.settings.public_url:
                    headers["strict-transport-security"] = "max-age=15552000"
            await send(message)

        return sending

    async def _websocket(self, request: HTTPConnection, receive: Receive, send: Send) -> None:
        """An open page loses its socket when its sign-in ends."""
        user: User = request.state.user
        headers = MutableHeaders(scope=request.scope)
        if offered := ",".join(headers.getlist("sec-websocket-protocol")):
            headers["sec-websocket-protocol"] = self.grants.own_subprotocols(user.id, offered)
        checked_at, closed = time.monotonic(), False

        async def receiving() -> Message:
            nonlocal checked_at, closed
            message = await receive()
            if message["type"] == "websocket.receive" and time.monotonic() - checked_at > RECHECK_S:
                checked_at = time.monotonic()
                if await self._user(request) is None:
                    closed = True
                    await send({"type": "websocket.close", "code": _POLICY_VIOLATION})
                    return {"type": "websocket.disconnect", "code": _POLICY_VIOLATION}
            return message

        async def sending(message: Message) -> None:
            if sent := message.get("bytes"):
                self.grants.note(user.id, sent)
            if not closed:
                await send(message)

        await self.app(request.scope, receiving, sending)


def _is_from_another_site(request: HTTPConnection) -> bool:
    """Another site may link to a page, and do nothing else. Another port is another site."""
    headers = request.headers
    if (origin := headers.get("origin")) is not None:
        return _bare(origin.partition("://")[2]) != _bare(headers["host"])
    follows_link = headers.get("sec-fetch-dest") == "document" and request.scope.get("method") == "GET"
    return headers.get("sec-fetch-site") in ("cross-site", "same-site") and not follows_link


def _bare(host: str) -> str:
    return host.lower().rstrip("/").removesuffix(":443")


def _refuse(status: int, detail: str) -> Response:
    return JSONResponse({"detail": detail}, status)
