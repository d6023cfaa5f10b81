"""Signing in and out, the first start, and choosing a password. Plain forms, which password managers know."""

import re
from typing import Annotated, Any
from urllib.parse import parse_qsl

from fastapi import APIRouter, Depends, HTTPException, Request
from fastapi.responses import HTMLResponse, RedirectResponse, Response
from jinja2 import Environment, PackageLoader
from sqlalchemy import Connection

from engagecut.accounts.attempts import WINDOW_S, TooManyAttempts, WrongPassword, check_password
from engagecut.accounts.audit import audit
from engagecut.accounts.passwords import MIN_CHARACTERS
from engagecut.accounts.signin import COOKIE, cookie_for, holder, spend
from engagecut.accounts.users import User, list_users, set_credentials
from engagecut.errors import EngagecutError

router = APIRouter(prefix="/login")

_MAX_FORM_BYTES = 64 * 1024
_OWN_PATH = re.compile(r"/(?![/\\])[!-~]*")
_POLICY = (
    "default-src 'none'; style-src 'unsafe-inline'; img-src data:; form-action 'self'; frame-ancestors 'none'"
)
_SPENT = "This link has been used or has expired."
_templates = Environment(loader=PackageLoader("engagecut.server"), autoescape=True)


async def _form(request: Request) -> dict[str, str]:
    """Strangers can post here, so nothing large is read and nothing is spooled to disk."""
    body = b""
    async for chunk in request.stream():
        body += chunk
        if len(body) > _MAX_FORM_BYTES:
            raise HTTPException(413, "This form is too large.")
    return dict(parse_qsl(body.decode(errors="replace")))


Form = Annotated[dict[str, str], Depends(_form)]


@router.get("")
def sign_in_page(request: Request, next: str = "/") -> Response:
    return _go(next) if request.state.user else _sign_in_form(request, next=next)


@router.post("")
def sign_in(request: Request, form: Form) -> Response:
    name, target = form.get("name", ""), form.get("next", "/")
    try:
        user = _check(request, name, form.get("password", ""))
    except TooManyAttempts as error:
        response = _sign_in_form(request, 429, name=name, next=target, error=error)
        response.headers["retry-after"] = str(WINDOW_S)
        return response
    except EngagecutError as error:
        return _sign_in_form(request, 401, name=name, next=target, error=error)
    with request.app.state.db.begin() as connection:
        return _signed_in(request, connection, user, target)


@router.get("/first")
def first_start(request: Request, token: str = "") -> Response:
    with request.app.state.db.begin() as connection:
        if user := spend(connection, "first", token):
            return _signed_in(request, connection, user)
    return _go("/") if request.state.user else _sign_in_form(request, 401, error=_SPENT)


@router.get("/invite")
def invite_page(request: Request, token: str = "") -> Response:
    """Opening it spends nothing: mail scanners open links too."""
    with request.app.state.db.connect() as connection:
        user = holder(connection, "invite", token)
    return _page("password", name=user.name) if user else _sign_in_form(request, 401, error=_SPENT)


@router.post("/invite")
def accept_invite(request: Request, form: Form, token: str = "") -> Response:
    try:
        with request.app.state.db.begin() as connection:
            if user := holder(connection, "invite", token):
                return _choose_password(request, connection, user, form)
    except EngagecutError as error:
        return _page("password", 400, name=form.get("name", ""), error=error)
    return _sign_in_form(request, 401, error=_SPENT)


@router.get("/password")
def password_page(request: Request) -> Response:
    user = request.state.user
    if user is None:
        return _go("/login?next=/login/password")
    return _page("password", name=user.name, ask_current=user.has_password, can_go_back=True)


@router.post("/password")
def change_password(request: Request, form: Form) -> Response:
    user = request.state.user
    if user is None:
        raise HTTPException(401, "Sign in first.")
    try:
        if user.has_password:
            _check(request, user.name, form.get("current", ""))
        with request.app.state.db.begin() as connection:
            return _choose_password(request, connection, user, form)
    except EngagecutError as error:
        name = form.get("name", "")
        why = "Your current password is wrong. Type it again." if isinstance(error, WrongPassword) else error
        return _page("password", 400, name=name, ask_current=user.has_password, can_go_back=True, error=why)


@router.get("/out")
def sign_out_page(request: Request) -> Response:
    user = request.state.user
    return _page("sign_out", user=user) if user else _go("/login")


@router.post("/out")
def sign_out(request: Request) -> Response:
    with request.app.state.db.begin() as connection:
        if user := spend(connection, "cookie", request.cookies.get(COOKIE, "")):
            audit(connection, user.id, "sign_out")
    response = _go("/login")
    response.delete_cookie(COOKIE)
    return response


def _check(request: Request, name: str, password: str) -> User:
    state = request.app.state
    return check_password(
        state.db, state.settings, name, password, request.client.host if request.client else ""
    )


def _choose_password(request: Request, connection: Connection, user: User, form: dict[str, str]) -> Response:
    if form.get("password") != form.get("again"):
        raise EngagecutError("The two passwords differ. Type them again.")
    set_credentials(connection, user.id, form.get("name", ""), form.get("password", ""))
    audit(connection, user.id, "set_password", user.id)
    return _signed_in(request, connection, user)


def _signed_in(request: Request, connection: Connection, user: User, target: str = "/") -> Response:
    settings = request.app.state.settings
    audit(connection, user.id, "sign_in")
    response = _go(target)
    response.set_cookie(
        COOKIE,
        cookie_for(connection, settings, user.id),
        max_age=round(settings.sign_in_hours * 3600),
        httponly=True,
        samesite="lax",
        secure=settings.base_url.startswith("https"),
    )
    return response


def _go(target: str) -> Response:
    return RedirectResponse(target if _OWN_PATH.fullmatch(target) else "/", 303)


def _sign_in_form(request: Request, status: int = 200, **values: Any) -> Response:
    with request.app.state.db.connect() as connection:
        is_new = not any(user.has_password for user in list_users(connection))
    return _page("sign_in", status, is_new=is_new, **values)


def _page(template: str, status: int = 200, **values: Any) -> Response:
    html = _templates.get_template(f"{template}.html").render(min_characters=MIN_CHARACTERS, **values)
    return HTMLResponse(html, status, {"content-security-policy": _POLICY})
