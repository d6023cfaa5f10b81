"""Asks for a web page's colours and font, and shows a picture on such a page."""

import base64

import cv2
import streamlit as st

from engagecut.editors.grading.colour import Pixels
from engagecut.editors.grading.context.surroundings import FONTS, Surroundings

_FILLER = "Lorem ipsum dolor sit amet, consectetur adipiscing elit, sed do eiusmod tempor incididunt."


def page_style(key: str) -> tuple[str, str, str]:
    """Background, text colour and font."""
    first, second, third = st.columns([1, 1, 2])
    return (
        first.color_picker("Background", "#ffffff", key=f"{key}-background"),
        second.color_picker("Text colour", "#222222", key=f"{key}-text"),
        third.selectbox("Font", sorted(FONTS), index=2, key=f"{key}-font"),
    )


def in_context(picture: Pixels, alt: str, around: Surroundings, neighbours: list[Pixels]) -> None:
    """The text is filler, so that its meaning cannot sway the choice."""
    image = _image(picture, alt, "display:block;margin:auto;max-width:100%;height:250px;object-fit:contain")
    if neighbours:
        first, last = (
            _image(rgb, "A neighbouring shot", "width:100%;height:110px;object-fit:cover")
            for rgb in neighbours
        )
        style = "background:#111;display:grid;grid-template-columns:1fr 1fr;gap:6px"
        body = f'{first}{last}<div style="grid-column:span 2">{image}</div>'
    else:
        paper, ink = (
            "#" + bytes(round(255 * v) for v in colour).hex() for colour in (around.colour, around.text)
        )
        style = f"background:{paper};color:{ink};font-family:{around.font}"
        body = f'<div style="font-size:1.6rem;margin-bottom:8px">Lorem ipsum</div>{image}'
        body += f'<div style="margin-top:8px">{_FILLER}</div>'
    st.html(f'<div style="{style};padding:16px 20px;border:1px solid #8886;border-radius:8px">{body}</div>')


def _image(rgb: Pixels, alt: str, style: str) -> str:
    jpeg = base64.b64encode(cv2.imencode(".jpg", rgb[..., ::-1])[1].tobytes()).decode()
    return f'<img alt="{alt}" style="{style}" src="data:image/jpeg;base64,{jpeg}">'
