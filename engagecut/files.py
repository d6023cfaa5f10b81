"""Writes outputs whole or not at all, and never over an input."""

import stat
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import takewhile
from pathlib import Path

from engagecut.errors import EngagecutError

_PARTIAL = ".partial-"


@contextmanager
def output_folder(folder: Path, inputs: Iterable[Path] = (), names: Iterable[str] = ()) -> Iterator[Path]:
    """Yields an empty folder whose contents move into `folder` if the block succeeds.

    The results' `names`, where known, are checked against the inputs before the work and not only after it.
    """
    inputs = tuple(inputs)
    for name in names:
        _refuse_to_replace(folder / name, inputs)
    created = []
    try:
        created = [path for path in (folder, *folder.parents) if not path.exists()]
        if blocking := next(filter(Path.is_file, (folder, *folder.parents)), None):
            raise EngagecutError(f"{blocking} is a file, so it cannot hold results. Name a folder.")
        folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder, prefix=_PARTIAL) as scratch:
            yield Path(scratch)
            moves = {
                made: folder / made.relative_to(scratch)
                for made in Path(scratch).rglob("*")
                if made.is_file()
            }
            for target in moves.values():
                _refuse_to_replace(target, inputs)
            for made, target in moves.items():
                target.parent.mkdir(parents=True, exist_ok=True)
                made.replace(target)
    except OSError as error:
        named = Path(*takewhile(lambda part: not part.startswith(_PARTIAL), folder.parts))  # Outputs nest.
        raise EngagecutError(
            f"Could not write to {named if named.parts else Path.cwd()}: {error.strerror or error}. "
            "Check that it is a folder that you may write to, on a disk with free space."
        ) from error
    finally:
        for path in created:
            with suppress(OSError):  # Only an empty folder goes.
                path.rmdir()


@contextmanager
def output_file(path: Path, inputs: Iterable[Path] = ()) -> Iterator[Path]:
    """Yields a scratch path of the same name. Side files written next to it arrive with it."""
    with output_folder(path.parent, inputs, [path.name]) as scratch:
        yield scratch / path.name


def require_file(path: Path) -> None:
    """Refuses what is missing, a folder or empty."""
    try:
        found = path.stat()
    except PermissionError:
        raise EngagecutError(f"You may not read {path}. Check its folder's permissions.") from None
    except (OSError, ValueError):  # Also a name that is too long, or that holds a null.
        raise EngagecutError(f"{path} does not exist. Check the name and the folder.") from None
    if stat.S_ISDIR(found.st_mode):
        raise EngagecutError(f"{path} is a folder. Name a file.")
    if not stat.S_ISREG(found.st_mode):
        raise EngagecutError(f"{path} is a pipe or a device. Save what it gives as a file, and name that.")
    if found.st_size == 0:
        raise EngagecutError(f"{path} is empty. Copy or export it again.")


def require_writable_name(path: Path) -> None:
    """For a file that a timeline or a project will point to. Old drives have names that are not UTF-8."""
    name = str(path.resolve())
    if (shown := name.encode(errors="replace").decode()) != name:
        raise EngagecutError(f"The path {shown} is not UTF-8, so no timeline can point to it. Rename it.")


def _refuse_to_replace(target: Path, inputs: tuple[Path, ...]) -> None:
    with suppress(OSError):  # A name that is too long fails when it is written, with its cause.
        if target.is_dir():
            raise EngagecutError(f"{target} is a folder. Name a file for the result.")
        if target.exists() and any(_is_same(target, source) for source in inputs):
            raise EngagecutError(
                f"{target} is also an input, and inputs are never changed. Choose another name."
            )


def _is_same(target: Path, source: Path) -> bool:
    try:
        return target.samefile(source)
    except OSError:
        return False
