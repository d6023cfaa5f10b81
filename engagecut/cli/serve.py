"""`engagecut serve`."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Option

app = typer.Typer()


@app.command()
def serve(
    port: Annotated[int | None, Option(help="8501 unless given; 0 takes a free one.")] = None,
    data_dir: Annotated[Path | None, Option(help="Where sessions and accounts are kept.")] = None,
    host: Annotated[
        str | None, Option(help="The address to listen on. Beyond loopback it needs TLS.")
    ] = None,
    public_url: Annotated[str | None, Option(help="The https:// address that links begin with.")] = None,
    tls_cert: Annotated[Path | None, Option(help="A certificate chain, as PEM.")] = None,
    tls_key: Annotated[Path | None, Option(help="Its key, as PEM.")] = None,
    tls_proxy: Annotated[bool | None, Option("--tls-proxy", help="A proxy in front provides TLS.")] = None,
    turn_url: Annotated[
        str | None, Option(help="A TURN server; its secret is ENGAGECUT_TURN_SECRET.")
    ] = None,
    max_streams: Annotated[
        int | None, Option(help="Past this many live streams, new ones are refused.")
    ] = None,
    models: Annotated[Path | None, Option(help="A folder that holds the face models.")] = None,
    pack: Annotated[str | None, Option(help="full or lite.")] = None,
    device: Annotated[str | None, Option(help="auto, cpu or gpu.")] = None,
    estimator: Annotated[Path | None, Option(help="A file from `train estimator`.")] = None,
) -> None:
    """Run everything on one port, and print a sign-in link."""
    flags = dict(locals())
    from engagecut.server.run import run_server
    from engagecut.settings import load_settings

    run_server(load_settings(**flags))
