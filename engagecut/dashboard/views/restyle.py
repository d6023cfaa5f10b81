"""Restyles a picture, a thumbnail or a shot, and shows the variants in the judge's order."""

from typing import Any, get_args

import streamlit as st

from engagecut.dashboard.context import context
from engagecut.dashboard.review.desk import Desk, read_desk
from engagecut.dashboard.widgets.files import file_url
from engagecut.dashboard.widgets.job import job_status
from engagecut.dashboard.widgets.links import go_to, link_to
from engagecut.dashboard.widgets.text import plain
from engagecut.dashboard.widgets.upload import upload
from engagecut.editors.restyle.request import MAX_PHRASE, Sampler, Search, request_for
from engagecut.editors.restyle.results import SHEET, Restyled, Variant, preview_name
from engagecut.editors.restyle.shot import suggestion_for
from engagecut.editors.screening.review import add_requested
from engagecut.errors import NotFound
from engagecut.jobs.queue import Job, submit
from engagecut.jobs.sweep import KEEP_JOBS_DAYS
from engagecut.media.images import SUFFIXES
from engagecut.media.timecode import clock_of

_COLUMNS = 3


def show() -> None:
    st.title("Restyle")
    desk = read_desk(st.query_params["screening"]) if "screening" in st.query_params else None
    left, right = st.columns(2, gap="large")
    with left:
        source = _from_screening(desk) if desk else _from_upload()
    with right:
        wish = _choose_attribute()
        if st.button("Find styles", type="primary", disabled=not source):
            request_for(wish["attribute"], wish["ratings"], **wish["search"])
            with context().db.begin() as connection:
                st.query_params["job"] = submit(
                    connection,
                    context().user.id,
                    "restyle",
                    source | wish,
                    screening_id=desk.screening.id if desk else None,
                )
    if "job" in st.query_params and (job := job_status(st.query_params["job"])) and job.kind == "restyle":
        _show_variants(job)


def _from_upload() -> dict[str, Any]:
    st.write("Make a thumbnail, a title card or a photo stand out. It takes about half a minute.")
    pictures = upload("Your picture", "restyle-picture", SUFFIXES)
    return {"picture": pictures[0].id} if pictures else {}


def _from_screening(desk: Desk) -> dict[str, Any]:
    number, shot = st.query_params.get("frame", ""), "shot" in st.query_params
    if not (number.isascii() and number.isdigit() and int(number[:12]) < desk.info.require_video().frames):
        raise NotFound("This cut has no such frame. Choose one on its Review page, under Restyle.")
    timecode = clock_of(desk.info).timecode(int(number))
    st.markdown(f"The {'shot' if shot else 'frame'} at **{plain(f'{timecode} of {desk.screening.title}')}**")
    st.caption("One style is applied to the whole shot, so it stays steady." if shot else "For a thumbnail.")
    link_to("review", "Back to the review", ":material/arrow_back:", screening=desk.screening.id)
    return {"frame": int(number), "shot": shot}


def _choose_attribute() -> dict[str, Any]:
    attribute = st.text_input(
        "Make it look more…",
        max_chars=MAX_PHRASE,
        placeholder="scary, calm, warm, memorable, or your own words",
    )
    with st.expander("Learn it from pictures that you have rated"):
        st.caption("Rate at least 20 pictures in a table with the columns `file` and `rating`.")
        table = upload("Your ratings", "restyle-ratings", ".csv,.xlsx")
        rated = upload("The rated pictures", "restyle-rated", SUFFIXES, multiple=True)
    with st.expander("Search settings"):
        fixed = (
            st.slider("Strength", 10, 100, 50, 5, "%d%%") if st.checkbox("Set the strength myself") else None
        )
        search = {
            "strength": fixed and fixed / 100,
            "count": st.number_input("Variants", 1, 30, Search().count),
            "sampler": st.selectbox("Sampler", get_args(Sampler), format_func=str.title),
            "seed": st.number_input("Seed", 0, 10**6, help="Another seed gives other variants."),
        }
    ratings = table[0].id if table else None
    return {
        "attribute": attribute,
        "search": search,
        "ratings": ratings,
        "rated": [each.id for each in rated],
    }


def _show_variants(job: Job) -> None:
    result = Restyled(**job.result["restyled"])
    st.subheader(f"More “{plain(result.attribute)}”, the best first", anchor=False)
    for note in result.notes:
        (st.info if result.beats_original else st.warning)(plain(note))
    st.caption(
        f"Each gain over the original is by {result.judge}, which saw these only after the search. "
        "It is a model’s opinion: no audience has seen these."
    )
    cells = [
        cell
        for _ in range(len(result.variants) // _COLUMNS + 1)
        for cell in st.columns(_COLUMNS, gap="large")
    ]
    cells[0].image(file_url("jobs", job.id, preview_name(0)), width="stretch")
    cells[0].markdown("**Original**")
    for cell, variant in zip(cells[1:], result.variants, strict=False):
        with cell:
            _show_variant(job, result, variant)
    st.link_button(
        "Download the overview", file_url("jobs", job.id, SHEET, download=True, label=result.attribute)
    )
    st.caption(f"These stay on the server for {KEEP_JOBS_DAYS} days.")


def _show_variant(job: Job, result: Restyled, variant: Variant) -> None:
    st.image(file_url("jobs", job.id, preview_name(variant.rank)), width="stretch")
    row = st.container(horizontal=True, vertical_alignment="center", horizontal_alignment="distribute")
    no_gain = " :gray-badge[No gain]" * (variant.gain <= 0)
    row.markdown(
        f"**{variant.rank}\\.** {variant.gain:+.2f} {result.unit}{no_gain}", help=result.verdict(variant)
    )
    kind: Any = "primary" if variant.rank == 1 and variant.gain > 0 else "secondary"
    if not job.result["shot"]:
        address = file_url("jobs", job.id, variant.file, download=True, label=result.attribute)
        row.link_button("Download", address, type=kind)
    elif row.button("Use for the shot", key=f"use-{variant.rank}", type=kind):
        desk = read_desk(job.screening_id or "")
        chosen = suggestion_for(desk.info, range(*job.result["shot"]), result, variant)
        with context().db.begin() as connection:
            add_requested(connection, desk.screening.id, desk.info, chosen)
        st.session_state[desk.key("first-tab")] = "Suggestions"
        go_to("review", screening=desk.screening.id)
