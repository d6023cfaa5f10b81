"""Runs the app on its port until it is stopped."""

import gc
import logging
import os
import socket
from collections.abc import Callable
from contextlib import suppress
from typing import get_args

import uvicorn

from engagecut.accounts.signin import first_link
from engagecut.errors import EngagecutError
from engagecut.server.app import Role, create_app
from engagecut.server.tls import check_exposure
from engagecut.settings import Settings
from engagecut.store.database import open_database


def run_server(
    settings: Settings, roles: tuple[Role, ...] = (), prepare: Callable[[Settings], None] | None = None
) -> None:
    """Without `roles` it has all of them. `prepare` runs once the port is ours, before the first request."""
    if "worker" in roles and settings.kafka is None:
        raise EngagecutError("A worker reads from Kafka. Set ENGAGECUT_KAFKA to the broker's HOST:PORT.")
    roles = roles or tuple(role for role in get_args(Role) if role != "worker" or settings.kafka)
    os.umask(0o077)
    logging.basicConfig(level=logging.WARNING, format="%(asctime)s %(levelname)s %(message)s")
    check_exposure(settings)
    with _listen(settings) as listener:
        settings = settings.model_copy(update={"port": listener.getsockname()[1]})
        if prepare:
            prepare(settings)
        config = uvicorn.Config(
            create_app(settings, roles, lambda: _announce(settings, roles)),
            log_config=None,
            access_log=False,  # Links hold tokens.
            server_header=False,
            ssl_certfile=settings.tls_cert,
            ssl_keyfile=settings.tls_key,
            proxy_headers=settings.tls_proxy,
            forwarded_allow_ips="*" if settings.tls_proxy else None,
            timeout_graceful_shutdown=3,
        )
        # Packets and events make many short-lived objects, and the collector need not walk the libraries.
        gc.freeze()
        gc.set_threshold(20_000)
        with suppress(KeyboardInterrupt):
            uvicorn.Server(config).run([listener])


def _listen(settings: Settings) -> socket.socket:
    family = socket.AF_INET6 if ":" in settings.host else socket.AF_INET
    try:
        return socket.create_server((settings.host, settings.port), family=family)
    except OSError as error:
        raise EngagecutError(
            f"Could not listen on {settings.host}, port {settings.port}: {os.strerror(error.errno or 0)}. "
            "Stop the program that uses that port, or choose another with --port."
        ) from None


def _announce(settings: Settings, roles: tuple[Role, ...]) -> None:
    if "dashboard" not in roles:
        print(f"engagecut {roles[0]} is running on port {settings.port}.", flush=True)
        return
    with open_database(settings).begin() as connection:
        link = first_link(connection, settings)
    print(f"engagecut is running. Sign in here, and stop it with Ctrl-C:\n\n    {link}\n", flush=True)
