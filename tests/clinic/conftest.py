import pytest
from fastapi import FastAPI
from fastapi.testclient import TestClient

from engagecut.accounts.users import create_user
from engagecut.server import signin_routes
from engagecut.server.guard import Guard


@pytest.fixture
def owner(db):
    with db.begin() as connection:
        return create_user(connection, "owner", admin=True).id


@pytest.fixture
def visit(db):
    """Makes a browser's worth of client for the guard and the sign-in routes, under any settings."""

    def client(settings, **options):
        app = FastAPI()
        app.state.settings, app.state.db = settings, db
        app.include_router(signin_routes.router)
        app.add_api_route("/api/me", lambda: "in", methods=["GET", "POST"])
        app.add_middleware(Guard, settings=settings, db=db)
        return TestClient(app, base_url=settings.base_url, follow_redirects=False, **options)

    return client
