"""The `engagecut` program: lists the commands, and turns errors into one message."""

import os
import sys
from importlib import import_module

import typer

from engagecut.errors import EngagecutError

# Each module has an `app`, and imports what it needs inside its commands, so that --help is quick.
COMMAND_MODULES = (
    "serve", "demo", "send", "analyze", "suggest", "export", "grade", "transitions", "camera",
    "admin", "roles", "doctor",
)  # fmt: skip
TRAIN_MODULES = ("train_estimator", "train_grading", "train_transitions")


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


def build() -> typer.Typer:
    app = _group("Measure how engaged people on camera appear, and act on it.", COMMAND_MODULES)
    app.add_typer(_group("Train a model, and judge it on held-out data.", TRAIN_MODULES), name="train")
    return app


def main() -> None:
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    try:
        build()()
    except EngagecutError as error:
        sys.exit(f"Error: {error}")
