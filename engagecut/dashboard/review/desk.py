"""What every part of the Review page works from."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import streamlit as st
from sqlalchemy import Connection

from engagecut.dashboard.context import context
from engagecut.dashboard.widgets.text import plain
from engagecut.editors.screening.decisions import Reviewed, read_review
from engagecut.editors.screening.layout import source_of
from engagecut.errors import EngagecutError
from engagecut.jobs.queue import submit
from engagecut.media.probe import MediaInfo, probe
from engagecut.store.screenings import Screening, owned_screening

# A screening's cut never changes, and some formats are read right through to find their length.
_probed = lru_cache(maxsize=64)(probe)


@dataclass(frozen=True)
class Desk:
    screening: Screening
    info: MediaInfo
    review: list[Reviewed]

    def seconds(self, frame: int) -> float:
        return float(frame / self.info.require_video().rate)

    def key(self, name: str) -> str:
        """For state that must not follow the editor to another screening."""
        return f"{name}-{self.screening.id}"

    def submit(self, kind: str, params: dict[str, Any], quick: bool = False) -> str:
        with context().db.begin() as connection:
            return submit(
                connection, self.screening.owner_id, kind, params, screening_id=self.screening.id, quick=quick
            )


def read_desk(screening_id: str) -> Desk:
    here = context()
    with here.db.connect() as connection:
        screening = owned_screening(connection, here.user.id, screening_id)
        review = read_review(connection, screening.id)
    return Desk(screening, _probed(source_of(here.settings, screening)), review)


@contextmanager
def change() -> Iterator[Connection]:
    """Shows the page anew once the change is stored, or else says here why it was refused."""
    try:
        with context().db.begin() as connection:
            yield connection
    except EngagecutError as error:
        st.error(plain(str(error)), icon=":material/error:")
    else:
        st.rerun()
