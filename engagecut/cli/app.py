"""The `engagecut` program: lists the commands, and turns errors into one message."""

import os
import signal
import sys
from importlib import import_module
from typing import Annotated

import typer

from engagecut.errors import EngagecutError

# Each module has an `app`, and imports what it needs inside its commands, so that --help is quick.
COMMAND_MODULES = (
    "serve", "demo", "send", "analyze", "suggest", "export", "grade", "transitions", "camera", "restyle",
    "admin", "roles", "doctor",
)  # fmt: skip
TRAIN_MODULES = ("train_estimator", "train_grading", "train_transitions", "train_restyle")


def _group(description: str, modules: tuple[str, ...]) -> typer.Typer:
    group = typer.Typer(
        help=description,
        no_args_is_help=True,
        add_completion=False,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
    )
    for name in modules:
        group.add_typer(import_module(f"engagecut.cli.{name}").app)
    return group


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"engagecut {version('engagecut')}")
        raise typer.Exit


def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version and exit.")
    ] = False,
) -> None:
    pass


def build() -> typer.Typer:
    app = _group("Measure how engaged people on camera appear, and act on it.", COMMAND_MODULES)
    app.callback()(_options)
    app.add_typer(_group("Train a model, and judge it on held-out data.", TRAIN_MODULES), name="train")
    return app


def main() -> None:
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    # Unwinding removes partial files, which these signals' default would leave behind.
    for number in (signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(number) is signal.SIG_DFL:
            signal.signal(number, lambda number, _: sys.exit(128 + number))
    try:
        build()()
    except EngagecutError as error:
        sys.exit(f"Error: {error}")
