"""Works a screening's suggestions out again from all of its audience, without measuring its video again."""

import time

from sqlalchemy import Engine

from engagecut.editors.ranking import finish, propose
from engagecut.editors.screening.decisions import Reviewed, carry_over, read_review, write_review
from engagecut.editors.screening.measurements import load_footage
from engagecut.editors.thumbnails import thumbnails_of, write_thumbnails
from engagecut.settings import Settings
from engagecut.store.screenings import change_screening, read_screening
from engagecut.store.viewings import mark_read
from engagecut.streaming.audience.evidence import weigh
from engagecut.streaming.audience.fold import load_audience
from engagecut.streaming.audience.retention import Retention


def refresh(db: Engine, settings: Settings, screening_id: str) -> None:
    with db.begin() as connection:
        mark_read(connection, screening_id, time.time())
    with db.connect() as connection:
        screening = read_screening(connection, screening_id)
        audience = load_audience(connection, screening_id, screening.duration_s)
    evidence = weigh(audience, Retention(**screening.retention) if screening.retention else None)
    footage = load_footage(settings, screening)
    fresh = propose(footage, evidence.stretches, [range(*part) for part in screening.protected])
    write_thumbnails(footage.media, thumbnails_of(fresh), settings.folder("screenings", screening_id))
    with db.begin() as connection:
        read_screening(connection, screening_id, lock=True)
        earlier = read_review(connection, screening_id)
        decisions = {each.suggestion.id: each.decision for each in earlier}
        suggestions = finish(footage, carry_over(earlier, fresh))
        write_review(
            connection, screening_id, [Reviewed(s, decisions.get(s.id, "open")) for s in suggestions]
        )
        change_screening(connection, screening_id, notes=list(evidence.notes))
