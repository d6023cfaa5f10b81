"""What has been erased, as opaque ids. It is a file of its own, so that it outlives a lost database."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Literal

from pydantic import ValidationError

from engagecut.errors import EngagecutError
from engagecut.records import OpaqueId, Record
from engagecut.versions import refuse_newer_record

FILE = "erasures.jsonl"

Kind = Literal["sessions", "screenings", "people", "users"]


class Erased(Record):
    version: Literal[1] = 1
    kind: Kind
    id: OpaqueId


def append_erased(path: Path, entries: Iterable[Erased]) -> None:
    # Each write begins with a line break, so that one cut short by a crash spoils no later entry.
    lines = "".join(f"\n{entry.model_dump_json()}" for entry in entries)
    with open(path, "a", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
        file.write(lines)
        file.flush()
        os.fsync(file.fileno())


def read_erased(path: Path) -> set[Erased]:
    if not path.exists():
        return set()
    entries = set()
    with path.open("rb") as file:
        for number, line in enumerate(map(bytes.strip, file), start=1):
            cut_short = b'{"version":1,'.startswith(line[:13]) and not line.endswith(b"}")
            try:
                entries |= set() if cut_short else {Erased.model_validate_json(line)}
            except ValidationError as error:
                refuse_newer_record(error, path)
                raise EngagecutError(
                    f"Line {number} of {path} is not an entry of an erasure list. "
                    f"Name the file {FILE} of a data folder."
                ) from None
    return entries
