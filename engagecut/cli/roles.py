"""The roles of a deployment on many machines. Each takes its settings from ENGAGECUT_* variables."""

from typing import Annotated, Any

import typer

app = typer.Typer()
roles = typer.Typer(help="Run one role of a deployment on many machines.", no_args_is_help=True)
app.add_typer(roles, name="role")

Port = Annotated[int | None, typer.Option(help="Every role answers /healthz and /metrics here.")]
Device = Annotated[str | None, typer.Option(help="auto, cpu or gpu.")]


@roles.command()
def ingest(port: Port = None, device: Device = None) -> None:
    """Take WebRTC streams, measure them, and publish their seconds."""
    _run("ingest", port=port, device=device)


@roles.command()
def worker(port: Port = None) -> None:
    """Store the seconds from Kafka, and find moments in them."""
    _run("worker", port=port)


@roles.command()
def editor(port: Port = None) -> None:
    """Run background jobs: suggestions, analysis, rendering and retention."""
    _run("editor", port=port)


@roles.command()
def dashboard(port: Port = None) -> None:
    """Serve the pages, uploads and downloads."""
    _run("dashboard", port=port)


def _run(role: Any, **flags: Any) -> None:
    from engagecut.server.run import run_server
    from engagecut.settings import load_settings

    run_server(load_settings(**flags), (role,))
