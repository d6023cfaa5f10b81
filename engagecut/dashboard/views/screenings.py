"""An editor's screenings, and the form that starts one."""

import streamlit as st

from engagecut.dashboard.context import context
from engagecut.dashboard.widgets.erase import erasure_outcome
from engagecut.dashboard.widgets.links import go_to, link_to
from engagecut.dashboard.widgets.rows import PAGE_ROWS, pager
from engagecut.dashboard.widgets.text import plain
from engagecut.dashboard.widgets.upload import upload
from engagecut.errors import EngagecutError
from engagecut.jobs.screenings import start_screening
from engagecut.reports.formats import clock, counted, day, day_and_time, zone_named
from engagecut.store.screenings import Screening, list_screenings, turnout


def show() -> None:
    here = context()
    with here.db.connect() as connection:
        screenings = list_screenings(connection, here.user.id)
    st.title("Screenings")
    erasure_outcome()
    st.caption("Upload a cut, send its link to viewers, and see where their attention drifted.")
    with st.expander("New screening", expanded=not screenings, icon=":material/add:"):
        _new_screening([each for each in screenings if each.playable and not each.simulated])
    skip = pager(len(screenings), "screenings")
    for screening in screenings[skip : skip + PAGE_ROWS]:
        _row(screening)


def _new_screening(earlier: list[Screening]) -> None:
    videos = upload("The cut", "screening-cut", "video/*,.mkv,.mxf,.mov")
    subtitles = upload(
        "Subtitles to retime with it (optional)", "screening-subtitles", ".srt,.vtt", multiple=True
    )
    title = st.text_input(
        "Title that viewers see",
        placeholder=videos[0].path.stem if videos else "",
        max_chars=200,
        key="screening-title",  # Without it, a new placeholder would empty the box.
    )
    names = {
        each.id: f"{each.title}, {day_and_time(each.created_at, zone_named(st.context.timezone))}"
        for each in earlier
    }
    label = "This is a new cut of (optional: compares the two audiences)"
    first_id = st.selectbox(label, list(names), None, names.__getitem__) if earlier else None
    first = next((each for each in earlier if each.id == first_id), None)
    if st.button("Create screening", type="primary", disabled=not videos):
        here = context()
        try:
            screening = start_screening(
                here.db, here.settings, here.user.id, title, videos[0], subtitles, first
            )
        except EngagecutError as error:
            st.error(plain(str(error)))
        else:
            go_to("review", screening=screening.id)


def _row(screening: Screening) -> None:
    with context().db.connect() as connection:
        count = turnout(connection, screening.id)
    facts = [day(screening.created_at, zone_named(st.context.timezone))]
    facts += [clock(round(screening.duration_s))] if screening.playable else ["not ready yet"]
    facts += [counted(count.viewers, "simulated viewer" if screening.simulated else "viewer")]
    facts += [f"{count.watching} watching"] * bool(count.watching) + ["retention export"] * bool(
        screening.retention
    )
    facts += ["closed"] * screening.closed
    with st.container(border=True, gap=None):
        link_to("review", f"**{plain(screening.title)}**", ":material/movie:", screening=screening.id)
        st.caption(" · ".join(facts))
