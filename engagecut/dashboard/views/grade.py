"""Grades a picture or a video: from an example, to suit its context, or by sliders."""

from collections.abc import Mapping
from functools import partial
from pathlib import Path

import streamlit as st

from engagecut.dashboard.context import context
from engagecut.dashboard.widgets.files import file_url
from engagecut.dashboard.widgets.job import job_status
from engagecut.dashboard.widgets.page_style import page_style
from engagecut.dashboard.widgets.recipe import recipe_sliders
from engagecut.dashboard.widgets.text import plain
from engagecut.dashboard.widgets.upload import upload
from engagecut.editors.grading.apply import recipe_file
from engagecut.editors.grading.context.library import Library
from engagecut.editors.grading.context.style import context_grade
from engagecut.editors.grading.luts import beyond_cdl, beyond_luts
from engagecut.editors.grading.recipe import Recipe, load_recipe
from engagecut.editors.grading.render import preview
from engagecut.editors.grading.reverse.design import reverse_grade
from engagecut.editors.grading.stills import stills
from engagecut.errors import EngagecutError
from engagecut.jobs.queue import submit
from engagecut.media.images import SUFFIXES, Photo, is_image
from engagecut.store.uploads import Upload

_MEDIA = (*SUFFIXES, "video/*", ".mkv")
_START = "grade-start"


def show() -> None:
    st.title("Grade")
    st.write(
        "Recover the look of an edited picture, fit a picture to its surroundings, or grade it yourself."
    )
    left, right = st.columns(2, gap="large")
    with left:
        st.subheader("1. Your picture")
        sources = upload("Picture or video", "grade-source", _MEDIA)
    with right:
        st.subheader("2. Where the grade starts")
        ways = {
            "An edited copy": _example,
            "A web page": _page,
            "The shots around it": _shots,
            "A recipe": _saved,
        }
        try:
            ways[st.radio("Start from", ways, horizontal=True)](sources[0] if sources else None)
        except EngagecutError as error:
            st.error(plain(str(error)))
    if sources:
        st.subheader("3. Adjust")
        _export(_adjust(sources[0]), sources[0])
    elif "job" in st.query_params:
        _download(st.query_params["job"])


def _start(recipe: Recipe, notes: list[str], unexplained: object = None) -> None:
    turn = st.session_state.get(_START, (0,))[0] + 1
    st.session_state[_START] = turn, recipe, notes, unexplained


def _example(source: Upload | None) -> None:
    edited = upload("Edited picture", "grade-edited", SUFFIXES)
    with st.expander("It is an edit of another picture", expanded=bool(source and not is_image(source.path))):
        originals = upload("That picture before its edit", "grade-original", SUFFIXES)
    original = originals[0] if originals else source
    text = st.text_input(
        "What was done, if you know", placeholder="warmer, with darker corners", max_chars=500
    )
    ready = edited and original and is_image(original.path)
    if st.button("Find the recipe", type="primary", disabled=not ready) and original:
        with st.spinner("Comparing the pictures"):
            found = reverse_grade(original.path, edited[0].path, text)
        _start(found.recipe, [str(found)], found.picture if found.shows else None)


def _page(source: Upload | None) -> None:
    background, text, font = page_style("grade")
    _suit(source, [], ready=True, background=background, text_colour=text, font=font)


def _shots(source: Upload | None) -> None:
    neighbours = upload("Neighbouring shots or pictures", "grade-neighbours", _MEDIA, multiple=True)
    _suit(source, [neighbour.path for neighbour in neighbours], ready=bool(neighbours))


def _suit(source: Upload | None, neighbours: list[Path], ready: bool, **page: str) -> None:
    if st.button("Suggest a grade", type="primary", disabled=not (source and ready)) and source:
        here = context()
        taste = Library(here.settings, here.db, here.user.id).folder
        with st.spinner("Measuring"):
            styling = context_grade(source.path, neighbours, taste=taste, **page)  # type: ignore[arg-type]
        _start(styling.recipe, styling.notes)


def _saved(source: Upload | None) -> None:
    files = upload("Saved recipe", "grade-recipe", ".json")
    if st.button("Load the recipe", type="primary", disabled=not files):
        _start(load_recipe(files[0].path), [])


@st.cache_resource(max_entries=8, ttl=600, show_spinner="Opening the picture")
def _still(path: Path) -> Photo:
    return stills(path, 900)[0]


def _adjust(source: Upload) -> Recipe:
    turn, start, notes, unexplained = st.session_state.get(_START, (0, Recipe(), [], None))
    photo = _still(source.path)
    for note in notes:
        st.info(plain(note))
    count, shape = 2 if unexplained is None else 3, photo.rgb.shape[1] / photo.rgb.shape[0]
    # No higher than this, so that the sliders stay in sight.
    columns = st.container(width=max(300, round(count * 380 * shape))).columns(count)
    summary = st.empty()
    recipe = recipe_sliders(start, f"grade-{turn}")
    columns[0].image(preview(Recipe(), photo), "Before", "stretch")
    columns[1].image(preview(recipe, photo), "After", "stretch")
    if unexplained is not None:
        columns[2].image(unexplained, "Bright patches: what the recipe does not explain", "stretch")
    summary.write(plain(f"Recipe: {recipe}"))
    st.button("Clear the grade", on_click=_start, args=(Recipe(), []), disabled=not recipe.steps)
    return recipe


def _export(recipe: Recipe, source: Upload) -> None:
    st.subheader("4. Save")
    params = {"upload": source.id, "recipe": recipe.data()}
    with st.container(horizontal=True):
        if st.button("Grade it at full size", type="primary", disabled=not recipe.steps):
            with context().db.begin() as connection:
                job_id = submit(connection, context().user.id, "grade", params, quick=is_image(source.path))
            st.query_params["job"] = job_id
        for label, suffix in (("Recipe", ".json"), ("LUT", ".cube"), ("ASC CDL", ".cdl")):
            content = partial(lambda suffix: recipe_file(recipe, suffix)[0], suffix)
            st.download_button(f"{label} ({suffix})", content, f"grade{suffix}", on_click="ignore")
    if lost := beyond_luts(recipe):
        st.caption(f"A LUT or a CDL cannot hold: {lost}.")
    if rough := beyond_cdl(recipe):
        st.caption(f"A CDL can only approximate: {rough}.")
    if "job" in st.query_params:
        _download(st.query_params["job"], params)


def _download(job_id: str, current: Mapping[str, object] | None = None) -> None:
    if (job := job_status(job_id)) and job.kind == "grade":
        for note in job.result["notes"]:
            st.info(plain(note))
        url = file_url("jobs", job.id, job.result["name"], download=True)
        st.link_button(plain(f"Download {job.result['name']}"), url, icon=":material/download:")
        if current and current != job.params:
            st.caption("That file was made before your last change.")
