"""Writes outputs whole or not at all, and never over an input."""

import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from engagecut.errors import EngagecutError


@contextmanager
def output_folder(folder: Path, inputs: Iterable[Path] = ()) -> Iterator[Path]:
    """Yields an empty folder whose contents move into `folder` if the block succeeds."""
    inputs = tuple(inputs)
    created = [path for path in (folder, *folder.parents) if not path.exists()]
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder, prefix=".partial-") as scratch:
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
        raise EngagecutError(
            f"Could not write to {folder}: {error.strerror or error}. "
            "Check that it is a folder that you may write to, on a disk with free space."
        ) from error
    finally:
        for path in created:
            with suppress(OSError):  # Only an empty folder goes.
                path.rmdir()


@contextmanager
def output_file(path: Path, inputs: Iterable[Path] = ()) -> Iterator[Path]:
    """Yields a scratch path of the same name. Side files written next to it arrive with it."""
    inputs = tuple(inputs)
    _refuse_to_replace(path, inputs)
    with output_folder(path.parent, inputs) as scratch:
        yield scratch / path.name


def require_file(path: Path) -> None:
    """Refuses what is missing, a folder or empty."""
    if path.is_dir():
        raise EngagecutError(f"{path} is a folder. Name a file.")
    if not path.is_file():
        raise EngagecutError(f"{path} does not exist. Check the name and the folder.")
    if path.stat().st_size == 0:
        raise EngagecutError(f"{path} is empty. Copy or export it again.")


def _refuse_to_replace(target: Path, inputs: tuple[Path, ...]) -> None:
    if target.is_dir():
        raise EngagecutError(f"{target} is a folder. Name a file for the result.")
    if target.exists() and any(source.exists() and target.samefile(source) for source in inputs):
        raise EngagecutError(f"{target} is also an input, and inputs are never changed. Choose another name.")
