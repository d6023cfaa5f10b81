"""Joins clips: a recommended transition for each join, with moving previews, and the export."""

from pathlib import Path

import streamlit as st

from engagecut.dashboard.context import context
from engagecut.dashboard.widgets.files import file_url
from engagecut.dashboard.widgets.job import job_status
from engagecut.dashboard.widgets.text import plain
from engagecut.dashboard.widgets.upload import upload
from engagecut.editors.export.files import FORMATS as TIMELINE_FORMATS
from engagecut.editors.transitions.catalog import CATALOG
from engagecut.editors.transitions.choices import Choice
from engagecut.editors.transitions.places import preview_name, styles_folder
from engagecut.editors.transitions.style import read_style, save_style, style_files, style_from
from engagecut.jobs.queue import Job, submit

JOINS_A_PAGE = 6
FORMATS = TIMELINE_FORMATS | {".json": "List of choices (.json)"}


def show() -> None:
    st.title("Transitions")
    if "job" not in st.query_params:
        _ask()
        return
    if st.button("Start again with other clips", icon=":material/arrow_back:"):
        st.query_params.clear()
        st.rerun()
    if (job := job_status(st.query_params["job"])) and "choices" in job.result:
        _switch_style(job)
        _export(job, _review(job))


def _start(key: str, params: dict[str, object]) -> None:
    st.query_params.pop("export", None)
    with context().db.begin() as connection:
        st.query_params[key] = submit(connection, context().user.id, "transitions", params)
    st.rerun()


def _styles() -> dict[str, Path]:
    files = style_files(styles_folder(context().settings, context().user.id))
    return {"vlog": files["vlog"]} | files


def _switch_style(job: Job) -> None:
    names, now = list(dict.fromkeys([*_styles(), job.params["style"]])), job.params["style"]
    style = st.selectbox("Style", names, names.index(now), str.capitalize, key=f"style-{job.id}", width=200)
    if style != now:
        _start("job", job.params | {"style": style, "choose": {}})


def _ask() -> None:
    st.write("Add clips and photos in order, or one edited video to work on the cuts inside it.")
    clips = upload("Clips and photos", "transition-clips", "video/*,image/*,.mkv,.mxf,.mts", multiple=True)
    if len(clips) > 1 and st.toggle("Put them in order of file name"):
        clips.sort(key=lambda clip: clip.name.casefold())
    files = _styles()
    captions = [plain(read_style(path).description) for path in files.values()]
    style = st.radio(
        "Style", list(files), format_func=lambda name: plain(name.capitalize()), captions=captions
    )
    still_s = st.number_input("Seconds for each photo", 0.5, 60.0, 4.0, 0.5, width=200)
    if st.button("Recommend transitions", type="primary", disabled=not clips):
        _start(
            "job", {"uploads": [clip.id for clip in clips], "style": style, "still_s": still_s, "choose": {}}
        )
    with st.expander("Add a style of your own"):
        _add_style()


def _add_style() -> None:
    st.write("We measure which transitions your timelines use, and how long they are. No media is needed.")
    files = upload("Timelines, or a style file", "style-files", ".otio,.edl,.xml,.json", multiple=True)
    name = st.text_input("Name of the style", max_chars=40)
    if st.button("Add the style", disabled=not files):
        style = style_from([file.path for file in files])
        save_style(style, name, styles_folder(context().settings, context().user.id))
        st.rerun()


def _review(job: Job) -> list[str]:
    """Returns the transition in use at each join."""
    choices = [Choice(**choice) for choice in job.result["choices"]]
    picks = st.session_state.setdefault(f"picks-{job.id}", [choice.transition for choice in choices])
    start = 0
    if len(choices) > JOINS_A_PAGE:
        start = st.selectbox(
            f"Joins, of {len(choices)}",
            range(0, len(choices), JOINS_A_PAGE),
            format_func=lambda first: f"{first + 1} to {min(first + JOINS_A_PAGE, len(choices))}",
            width=200,
        )
    for choice in choices[start : start + JOINS_A_PAGE]:
        with st.container(border=True):
            picks[choice.join - 1] = _join(job, choice, picks[choice.join - 1])
            shown = [option.transition for option in (choice, *choice.alternatives)]
            if picks[choice.join - 1] not in shown and st.button("Preview it", key=f"see-{choice.join}"):
                changed = {
                    str(c.join): pick for c, pick in zip(choices, picks, strict=True) if pick != c.transition
                }
                _start("job", job.params | {"choose": job.params["choose"] | changed})
    return picks


def _join(job: Job, choice: Choice, pick: str) -> str:
    options = [choice, *choice.alternatives]
    names = list(dict.fromkeys([*(option.transition for option in options), *CATALOG]))
    recommended = None if str(choice.join) in job.params["choose"] else choice.transition
    heading, chooser = st.columns([2, 1], vertical_alignment="bottom")
    heading.markdown(f"**Join {choice.join}**  \n{plain(choice.outgoing)} → {plain(choice.incoming)}")
    pick = chooser.selectbox(
        f"Transition at join {choice.join}",
        names,
        names.index(pick),
        format_func=lambda name: CATALOG[name].title + " (recommended)" * (name == recommended),
        key=f"pick-{job.id}-{choice.join}",
    )
    for column, option in zip(st.columns(3), options, strict=False):
        address = file_url("jobs", job.id, preview_name(choice.join, option.transition))
        column.video(address, loop=True, autoplay=True, muted=True)
        length = f", {option.frames} frames" if option.frames else ""
        used = " :green-badge[:material/check: In use]" if option.transition == pick else ""
        column.markdown(f"**{CATALOG[option.transition].title}**{length}{used}")
        column.caption(plain(option.reason))
    return pick


def _export(job: Job, picks: list[str]) -> None:
    st.subheader("Export")
    suffix = st.selectbox("Format", list(FORMATS), format_func=FORMATS.__getitem__, width=300)
    folder = ""
    if suffix not in (".mp4", ".json"):
        why = "With it, your editing program finds the clips by itself. Without it, it asks you for them."
        folder = st.text_input("Folder of the clips on your computer (optional)", max_chars=500, help=why)
    choose = {str(join): pick for join, pick in enumerate(picks, 1)}
    params = job.params | {"choose": choose, "suffix": suffix, "folder": folder}
    if st.button("Export", type="primary"):
        _start("export", params)
    done = job_status(st.query_params["export"]) if "export" in st.query_params else None
    if done is None:
        return
    if done.params != params:
        st.info("The choices have changed since the last export. Export again.", icon=":material/info:")
        return
    for note in done.result["notes"]:
        st.info(plain(note), icon=":material/info:")
    for name in done.result["files"]:
        address = file_url("jobs", done.id, name, download=True)
        st.link_button(f"Download {plain(name)}", address, icon=":material/download:")
    if suffix == ".mp4":
        st.video(file_url("jobs", done.id, "transitions.mp4"))
