"""Lists whose rows are real links, so that a keyboard and a screen reader can use them, a page at a time."""

from collections.abc import Sequence

import streamlit as st

from engagecut.dashboard.widgets.links import link_to
from engagecut.dashboard.widgets.text import plain
from engagecut.records import Way
from engagecut.reports import formats
from engagecut.store.history import Call

PAGE_ROWS = 15


def pager(total: int, key: str) -> int:
    """How many rows to skip."""
    pages = -(-total // PAGE_ROWS)
    if pages <= 1:
        return 0
    page = st.number_input(f"Page, of {pages:,}", 1, pages, key=f"page-{key}-{pages}", width=170)
    return (page - 1) * PAGE_ROWS


def link_row(view: str, label: str, facts: str, **ids: str) -> None:
    """Both texts are Markdown."""
    link, rest = st.columns(2, vertical_alignment="center")
    with link:
        link_to(view, label, ":material/chevron_right:", **ids)
    rest.markdown(facts)


def call_rows(calls: Sequence[Call], with_person: bool = True) -> None:
    zone = formats.zone_named(st.context.timezone)
    with st.container(border=True, gap="xsmall"):
        for call in calls:
            when = formats.day if call.way is Way.UPLOAD else formats.day_and_time
            # The name comes last, where a script that reads from the right cannot reorder the date.
            label = plain(when(call.at, zone)) + f" · **{plain(call.person or 'No name')}**" * with_person
            is_live = call.ended_at is None and call.way is not Way.UPLOAD
            view = "live" if is_live else "upload_call" if call.unchecked and not call.withdrawn else "report"
            facts = [
                _state(call),
                "consent withdrawn" * call.withdrawn,
                "simulated" if call.simulated else "",
                plain(call.title),
            ]
            link_row(view, label, " · ".join(filter(None, facts)), session=call.id)


def _state(call: Call) -> str:
    if call.unchecked and call.withdrawn:
        return "Never confirmed"
    if call.unchecked:
        return "**Waiting for your check**" if call.model else "**Not analysed yet**"
    if call.ended_at is None:
        return "**Live**" if call.model else "**Waiting for the participant**"
    if not call.duration_s:
        return "Nothing was measured"
    if call.score is None:
        return f"Too little coverage for a score · {formats.length(call.duration_s)}"
    drops = formats.counted(call.drops or 0, "drop")
    return f"Score **{call.score:.2f}** · {drops} · {formats.length(call.duration_s)}"
