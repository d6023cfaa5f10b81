"""Rating short clips of kept recordings, one key press each."""

from functools import partial

import streamlit as st

from engagecut.dashboard.context import context
from engagecut.dashboard.widgets.files import file_url
from engagecut.dashboard.widgets.links import link_to
from engagecut.dashboard.widgets.text import plain
from engagecut.models.learned.examples import MIN_LABELS, MIN_PEOPLE
from engagecut.models.learned.features import WINDOW_S
from engagecut.reports.formats import day, zone_named
from engagecut.reports.labelling import SCALE, clip_queue, labels_csv, rating_counts
from engagecut.store.labels import rate_clip, recorded_calls, undo_rating
from engagecut.store.people import list_people
from engagecut.store.sessions import Session, owned_session
from engagecut.store.uploaded_calls import recording_of


def show() -> None:
    here = context()
    st.title("Rate clips")
    with here.db.connect() as connection:
        calls = {
            call.id: (call, recording)
            for call in recorded_calls(connection, here.user.id)
            if (recording := recording_of(here.settings, call.id))
        }
        people = {person.id: person.name for person in list_people(connection, here.user.id)}
    player, side = st.columns([5, 2], gap="large")
    if calls:
        # Numbered, since Streamlit takes two options with one label for the same.
        names = {key: f"{n}. {_name(calls[key][0], people)}" for n, key in enumerate(reversed(calls), 1)}
        chosen = side.selectbox("Call", calls, format_func=names.__getitem__)
        name = calls[chosen][1].relative_to(here.settings.folder("sessions", chosen)).as_posix()
        with player:
            _rate(
                chosen,
                people.get(calls[chosen][0].person_id or "", "the participant"),
                file_url("sessions", chosen, name),
            )
    else:
        with player:
            st.info(
                "Your ratings can teach engagecut what engagement looks like in your own work. "
                "That needs a confirmed call whose recording was kept, and there is none yet."
            )
            link_to("upload_call", "Upload a call, and keep its recording", ":material/upload:")
    with side:
        _export()


def _name(call: Session, people: dict[str, str]) -> str:
    when = day(call.started_at or call.created_at, zone_named(st.context.timezone))
    return " · ".join(filter(None, [when, people.get(call.person_id or ""), call.title]))


def _rate(session_id: str, person: str, url: str) -> None:
    with context().db.connect() as connection:
        queue = clip_queue(connection, session_id)
    if not queue.total:
        st.info("Nothing in this call was scored, so it has no clips to rate. Choose another call.")
        return
    st.progress(
        queue.done / queue.total, f"{queue.done} of {queue.total} clips done. Stop whenever you like."
    )
    if (start_s := queue.start_s) is None:
        st.success("Every clip of this call is done. Choose another call, or download your ratings.")
    else:
        # Every shape of video gets one height, so that the buttons stay in view and in place.
        st.html("<style>video {height: 44vh; background: #000}</style>")
        st.video(url, start_time=start_s, end_time=start_s + WINDOW_S, loop=True, autoplay=True)
        st.markdown(f"**How engaged does {plain(person)} seem?** Press a number key.")
        with st.container(horizontal=True):
            for rating, words in SCALE.items():
                st.button(words, on_click=_save, args=(session_id, start_s, rating), shortcut=str(rating))
    with st.container(horizontal=True):
        if start_s is not None:
            st.button(
                "Can’t tell", type="tertiary", on_click=_save, args=(session_id, start_s, None), shortcut="0"
            )
        st.button(
            "Undo", type="tertiary", on_click=_undo, args=(session_id,), shortcut="u", disabled=not queue.done
        )


def _save(session_id: str, start_s: int, rating: int | None) -> None:
    here = context()
    with here.db.begin() as connection:
        rate_clip(connection, owned_session(connection, here.user.id, session_id).id, start_s, rating)


def _undo(session_id: str) -> None:
    here = context()
    with here.db.begin() as connection:
        undo_rating(connection, owned_session(connection, here.user.id, session_id).id)


def _export() -> None:
    here = context()
    with here.db.connect() as connection:
        ratings, people = rating_counts(connection, here.user.id)
    if not ratings:
        st.caption("Clips come shuffled and without their scores, so that nothing sways you.")
        return

    table = partial(labels_csv, here.db, here.user.id)
    st.subheader("Your ratings")
    st.write(f"{ratings} so far, of {people} {'person' if people == 1 else 'people'}.")
    if people < MIN_PEOPLE or ratings < MIN_LABELS:
        st.caption(
            f"Training needs {MIN_LABELS} ratings and {MIN_PEOPLE} people at least. More people help most."
        )
    st.download_button("Download labels.csv", table, "labels.csv", "text/csv", on_click="ignore")
    st.caption("It holds the cues of every clip, rated or not, and no names, pictures or sound. To train:")
    st.code("engagecut train estimator labels.csv", language=None, wrap_lines=True)
