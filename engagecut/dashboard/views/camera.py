"""Takes a camera move from a reference or a preset, puts it on a picture, and shows the two side by side."""

from typing import Any

import streamlit as st

from engagecut.dashboard.context import context
from engagecut.dashboard.widgets.files import file_url
from engagecut.dashboard.widgets.job import job_status
from engagecut.dashboard.widgets.text import plain
from engagecut.dashboard.widgets.upload import upload
from engagecut.jobs.queue import Job, submit
from engagecut.jobs.sweep import KEEP_JOBS_DAYS

_VIDEOS = "video/*,.mkv,.mxf,.mts"
_PRESETS = ("push-in", "pull-out", "pan-left", "pan-right", "tilt-up", "tilt-down", "punch-in", "handheld")
_SHAPES = {
    "As the picture": None,
    "Wide, 1920 × 1080": (1920, 1080),
    "Upright, 1080 × 1920": (1080, 1920),
    "Square, 1080 × 1080": (1080, 1080),
}


def show() -> None:
    st.title("Camera moves")
    st.write("Take the camera work from a shot that you like, and put it on your own photo or static shot.")
    result = st.container()
    left, right = st.columns(2, gap="large")
    with left:
        move = _choose_move()
    with right:
        picture = _choose_picture()
        if st.button("Make the move", type="primary", disabled=not (move and picture)):
            st.query_params["job"] = _submit("camera_mimic", move | picture)
        job = job_status(st.query_params["job"]) if "job" in st.query_params else None
    if job and job.kind == "camera_mimic":
        with result.container(border=True):
            _show_result(job)


def _submit(kind: str, params: dict[str, Any]) -> str:
    with context().db.begin() as connection:
        return submit(connection, context().user.id, kind, params)


def _choose_move() -> dict[str, Any]:
    st.subheader("1. The move")
    if st.radio("Take it from", ("A reference video", "A preset"), horizontal=True) == "A preset":
        name = st.radio("Preset", _PRESETS, format_func=lambda name: name.replace("-", " ").capitalize())
        return {"preset": name, "read_job": None}
    references = upload("Reference video, or a saved move", "camera-reference", f"{_VIDEOS},.json")
    if not references:
        return {}
    start_s = st.number_input("Use the first moving shot from this second", 0.0, step=1.0, format="%.1f")
    params = {"reference": references[0].id, "start_s": start_s}
    if st.session_state.get("camera-read", (None,))[0] != params:
        st.session_state["camera-read"] = params, _submit("camera_read", params)
    if not (read := job_status(st.session_state["camera-read"][1])):
        return {}
    st.write(plain(read.result["summary"]))
    for note in read.result["notes"]:
        st.info(plain(note))
    _chart(read.result["times_s"], read.result["curves"])
    st.link_button("Save this move for reuse", file_url("jobs", read.id, "move.json", download=True))
    return {"preset": None, "read_job": read.id}


def _chart(times_s: list[float], curves: dict[str, dict[str, list[float]]]) -> None:
    columns = [*st.columns(2), *st.columns(2)]
    for column, (title, lines) in zip(columns, curves.items(), strict=True):
        y = {"type": "quantitative", "title": None, "scale": {"domain": {"unionWith": [-2, 2]}}}
        layers = [
            {"mark": {"type": "line", "strokeWidth": width}, "encoding": {"y": {"field": part, **y}}}
            for part, width in (("shake", 0.7), ("path", 2.5))
        ]
        x = {"field": "seconds", "type": "quantitative", "title": None}
        column.caption(title)
        spec = {"height": 110, "encoding": {"x": x}, "layer": layers, "description": title}
        column.vega_lite_chart({"seconds": times_s, **lines}, spec)
    st.caption("Seconds run across. The thick line is the path, and the thin one adds the shake.")


def _choose_picture() -> dict[str, Any]:
    st.subheader("2. Your picture")
    targets = upload("Photo or static shot", "camera-target", f"image/*,{_VIDEOS}")
    options: dict[str, Any] = {"strength": st.slider("Strength", 10, 200, 100, 5, format="%d%%") / 100}
    length, shape = st.columns(2)
    options["seconds"] = length.number_input(
        "Length in seconds", 0.1, 3600.0, None, 1.0, placeholder="As the move"
    )
    options["size"] = _SHAPES[shape.selectbox("Shape", _SHAPES)]
    options["shake"] = st.checkbox("Keep handheld shake", True)
    options["keep_faces"] = st.checkbox("Keep faces in view", True)
    with st.expander("Depth and enlargement"):
        options["max_enlargement"] = st.slider(
            "Soften the move past an enlargement of", 1.0, 4.0, 2.0, 0.1, "%.1fx"
        )
        depths = upload("Depth map in grey, for parallax", "camera-depth", "image/*")
        options["white_is_far"] = st.checkbox("In this depth map, near things are dark")
    if not targets:
        return {}
    return {"target": targets[0].id, "depth": depths[0].id if depths else None, "options": options}


def _show_result(job: Job) -> None:
    st.subheader("The result")
    summary, *notes = job.result["notes"]
    for note in notes:
        st.info(plain(note))
    shown = job.result["compared"] or job.result["video"]
    st.video(file_url("jobs", job.id, shown), autoplay=True, muted=True)
    sides = "The reference is on the left, and a small copy of your result on the right. "
    st.caption(sides * bool(job.result["compared"]) + plain(summary))
    st.link_button(
        "Download the video", file_url("jobs", job.id, job.result["video"], download=True), type="primary"
    )
    st.caption(f"It stays on the server for {KEEP_JOBS_DAYS} days.")
