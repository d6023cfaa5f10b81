"""What happens to events, on either bus. Duplicates, late events and any batching give the same rows."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

from sqlalchemy import Connection

from engagecut.records import Ended, Event, Moment, Scored
from engagecut.store import seconds as store
from engagecut.store.database import upsert
from engagecut.store.sessions import Session, end_session, find_sessions
from engagecut.store.tables.clinic import summaries
from engagecut.streaming.audience.fold import fold
from engagecut.streaming.moments import MomentFinder
from engagecut.streaming.summary import summary_of


@dataclass
class Changes:
    """What a batch of events led to."""

    moments: list[tuple[str, Moment]] = field(default_factory=list)
    """Session ids with the moments that have just ended."""
    screening_ids: set[str] = field(default_factory=set)


def apply(connection: Connection, events: Sequence[Event]) -> Changes:
    """Events of a session that is not in the store are dropped, so a replay cannot undo an erasure."""
    for event in events:
        if isinstance(event, Ended):
            end_session(connection, event.session_id, event.ended_at)
    sessions = find_sessions(connection, list({event.session_id for event in events}), lock=True)
    batches: dict[str, list[Scored]] = defaultdict(list)
    for event in events:
        if isinstance(event, Scored) and _is_wanted(event, sessions.get(event.session_id)):
            batches[event.session_id].append(event)

    calls = {key: batch for key, batch in batches.items() if sessions[key].screening_id is None}
    states = store.read_windows(connection, list(calls))
    finders = {key: MomentFinder.model_validate_json(states.get(key, "{}")) for key in calls}
    outdated = _outdated(connection, calls, finders)
    store.write_seconds(connection, (event for batch in batches.values() for event in batch))

    changes = Changes(_advance(connection, calls, finders, outdated))
    for key, session in sessions.items():
        if session.screening_id:
            fold(connection, session, [event.second for event in batches[key]])
            changes.screening_ids.add(session.screening_id)
        if session.ended_at is not None:
            summarise(connection, session)
    return changes


def summarise(connection: Connection, session: Session) -> None:
    """Safe to repeat: late seconds replace the figures."""
    summary = summary_of(
        store.read_seconds(connection, session.id), store.read_moments(connection, session.id)
    )
    figures = summary.model_dump(include={"duration_s", "coverage", "score", "drops", "drop_s"})
    figures["talk_share"] = summary.talk.talk_share if summary.talk else None
    figures["response_s"] = summary.talk.median_response_s if summary.talk else None
    statement = upsert(connection, summaries).values(session_id=session.id, **figures)
    connection.execute(statement.on_conflict_do_update(index_elements=["session_id"], set_=figures))


def _is_wanted(event: Scored, session: Session | None) -> bool:
    """A second that began after its session ended was measured without consent."""
    return session is not None and (session.ended_at is None or event.ended_at - 1 <= session.ended_at)


def _outdated(
    connection: Connection, calls: dict[str, list[Scored]], finders: dict[str, MomentFinder]
) -> set[str]:
    """Sessions with a late or revised second that their moments did not take into account."""
    late = [
        event
        for key, batch in calls.items()
        for event in batch
        if event.second.second < finders[key].next_second
    ]
    if not late:
        return set()
    stored = store.find_seconds(connection, [(event.session_id, event.second.second) for event in late])

    def matters(event: Scored) -> bool:
        row, new = stored.get((event.session_id, event.second.second)), event.second
        return row is None or (
            event.revision > row["revision"]
            and (row["status"], row["score"], tuple(row["reasons"])) != (new.status, new.score, new.reasons)
        )

    return {event.session_id for event in late if matters(event)}


def _advance(
    connection: Connection,
    calls: dict[str, list[Scored]],
    finders: dict[str, MomentFinder],
    outdated: set[str],
) -> list[tuple[str, Moment]]:
    ended: list[tuple[str, Moment]] = []
    for key, batch in calls.items():
        if key in outdated:
            store.clear_moments(connection, key)
            finders[key], seconds = MomentFinder(), store.read_seconds(connection, key)
        else:  # The finder takes the first of a second's revisions.
            seconds = [event.second for event in sorted(batch, key=lambda e: (e.second.second, -e.revision))]
        ended += [(key, moment) for second in seconds if (moment := finders[key].add(second))]
    under_way = [(key, moment) for key, finder in finders.items() if (moment := finder.current)]
    store.write_moments(connection, ended + under_way)
    store.write_windows(connection, {key: finder.model_dump_json() for key, finder in finders.items()})
    return ended
