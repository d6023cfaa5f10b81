"""Looking after a server from its own machine: users, backup, restore and retention."""

import os
import time
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from engagecut.cli.console import note, progress_bar
from engagecut.errors import EngagecutError

if TYPE_CHECKING:
    from engagecut.settings import Settings

app = typer.Typer()
users = typer.Typer(help="List users, add one, or let one choose a new password.", no_args_is_help=True)
app.add_typer(users, name="users")

DataDir = Annotated[Path | None, typer.Option(help="The server's data folder.")]
Port = Annotated[int | None, typer.Option(help="The server's port, for the link.")]


@app.command()
def backup(
    file: Annotated[Path, typer.Argument(help="The zip file to write.")], data_dir: DataDir = None
) -> None:
    """Copy the database and the kept files into one zip file. The server may be running."""
    from engagecut.accounts.backup import back_up

    with progress_bar() as progress:
        back_up(_existing(data_dir), file, progress)
    note(f"Wrote {file}. It holds people's data and is not encrypted: keep it on an encrypted disk.")


@app.command()
def restore(
    file: Annotated[Path, typer.Argument(help="A file from `engagecut backup`.")],
    data_dir: DataDir = None,
    replace: Annotated[bool, typer.Option("--replace", help="Replace the data that is there.")] = False,
    erasures: Annotated[Path | None, typer.Option(help="An erasures.jsonl that was kept elsewhere.")] = None,
) -> None:
    """Bring back a backup, without what has been erased since. Stop the server first."""
    from engagecut.accounts import restore as restoring
    from engagecut.reports.formats import counted, day_and_time
    from engagecut.settings import load_settings
    from engagecut.store.database import open_database
    from engagecut.store.sessions import find_sessions
    from engagecut.streaming.sink import summarise

    os.umask(0o077)
    settings = load_settings(data_dir=data_dir)
    with progress_bar() as progress:
        restored = restoring.restore(settings, file, replace, erasures, progress)
    with open_database(settings).begin() as connection:
        for session in find_sessions(connection, restored.ended).values():
            summarise(connection, session)
    note(
        f"Restored the backup of {day_and_time(restored.made_at)}, with the users and passwords of that time."
    )
    if restored.lists:
        lists = " and ".join(map(str, restored.lists))
        note(f"Erased {counted(restored.erased_again, 'record')} again, following {lists}.")
    else:
        note("No later erasure list was found. If anything was erased since, restore again with --erasures.")


@app.command()
def retention(data_dir: DataDir = None) -> None:
    """Erase what is overdue, and rewrite the database, now. A running server does both by itself."""
    from engagecut.accounts.retention import apply_retention
    from engagecut.store.database import open_database
    from engagecut.store.scrub import scrub

    settings = _existing(data_dir)
    db = open_database(settings)
    gone = apply_retention(db, settings, time.time())
    if not scrub(db, settings):
        raise EngagecutError(
            "Could not rewrite the database. It is busy, or needs twice its size in free space."
        )
    note(f"Records erased: {len(gone.erasures)}. Recordings deleted: {len({*gone.media, *gone.copies})}.")


@users.command("list")
def list_(data_dir: DataDir = None) -> None:
    """Print each user's name and role."""
    from engagecut.accounts.users import list_users
    from engagecut.store.database import open_database

    with open_database(_existing(data_dir)).connect() as connection:
        for user in list_users(connection):
            print(
                user.name,
                "disabled" if user.disabled else "administrator" if user.admin else "user",
                sep="\t",
            )


@users.command()
def add(
    name: str,
    admin: Annotated[bool, typer.Option("--admin", help="Let them manage users.")] = False,
    data_dir: DataDir = None,
    port: Port = None,
) -> None:
    """Add a user, and print the link at which they choose a password."""
    from engagecut.accounts.audit import audit
    from engagecut.accounts.signin import invite_link
    from engagecut.accounts.users import create_user
    from engagecut.store.database import open_database

    settings = _existing(data_dir, port)
    with open_database(settings).begin() as connection:
        user = create_user(connection, name, admin=admin)
        audit(connection, None, "add_user", user.id)
        print(invite_link(connection, settings, user.id))


@users.command()
def link(name: str, data_dir: DataDir = None, port: Port = None) -> None:
    """Print a link at which this user chooses a new password."""
    from engagecut.accounts.audit import audit
    from engagecut.accounts.signin import invite_link
    from engagecut.accounts.users import user_named
    from engagecut.store.database import open_database

    settings = _existing(data_dir, port)
    with open_database(settings).begin() as connection:
        user = user_named(connection, name)
        audit(connection, None, "invite_user", user.id)
        print(invite_link(connection, settings, user.id))


def _existing(data_dir: Path | None, port: int | None = None) -> "Settings":
    """A mistyped folder must not become a new, empty server."""
    from engagecut.settings import load_settings
    from engagecut.store.database import SQLITE_FILE

    os.umask(0o077)
    settings = load_settings(data_dir=data_dir, port=port)
    if not settings.database_url and not (settings.data_dir / SQLITE_FILE).exists():
        raise EngagecutError(f"{settings.data_dir} holds no server's data. Name the folder with --data-dir.")
    return settings
