"""For an administrator: users, the audit log, and how this server keeps data."""

import streamlit as st

from engagecut.accounts.audit import audit, read_audit
from engagecut.accounts.signin import invite_link
from engagecut.accounts.users import User, create_user, list_users, set_access
from engagecut.dashboard.context import context
from engagecut.dashboard.widgets.erase import erase_button, erasure_outcome
from engagecut.dashboard.widgets.links import download_url
from engagecut.dashboard.widgets.rows import PAGE_ROWS, pager
from engagecut.dashboard.widgets.text import plain
from engagecut.errors import EngagecutError
from engagecut.reports import formats
from engagecut.store.scrub import scrub_owed

SHOWN_ENTRIES = 100


def show() -> None:
    here = context()
    if not here.user.admin:
        raise EngagecutError("Only an administrator can open this page.")
    st.title("Administration")
    erasure_outcome()
    for tab, part in zip(
        st.tabs(["Users", "Audit log", "Data care"]), (_users, _log, _data_care), strict=True
    ):
        with tab:
            try:
                part()
            except EngagecutError as error:
                st.error(plain(str(error)))


def _users() -> None:
    here = context()
    st.markdown("Each user sees only their own sessions and screenings. So does an administrator.")
    with st.form("add", True, border=False), st.container(horizontal=True, vertical_alignment="bottom"):
        name = st.text_input("New user’s name", width=360)
        admin = st.checkbox("Administrator")
        added = st.form_submit_button("Add user", type="primary")
    with here.db.begin() as connection:
        if added:
            user = create_user(connection, name, admin=admin)
            audit(connection, here.user.id, "add_user", user.id)
            _show_link(user, invite_link(connection, here.settings, user.id))
        users = list_users(connection)
    skip = pager(len(users), "users")
    for user in users[skip : skip + PAGE_ROWS]:
        with st.container(border=True):
            _user(user)


def _user(user: User) -> None:
    here = context()
    role = "disabled" if user.disabled else "administrator" if user.admin else "user"
    with st.container(horizontal=True, vertical_alignment="center"):
        waiting = "" if user.has_password else ", no password yet"
        st.markdown(f"**{plain(user.name)}** · {role}{waiting}", width="stretch")
        if user.id == here.user.id:
            st.markdown("This is you", width="content")
            return
        invite = st.button("Password link", key=f"link-{user.id}", disabled=user.disabled)
        promote = st.button("Remove admin role" if user.admin else "Give admin role", key=f"role-{user.id}")
        disable = st.button("Enable" if user.disabled else "Disable", key=f"off-{user.id}")
        what_goes = f"the user **{plain(user.name)}**, with all their people, sessions and screenings"
        erase_button("Erase", what_goes, "users", user.id, then="admin")
    if invite:
        with here.db.begin() as connection:
            audit(connection, here.user.id, "invite_user", user.id)
            _show_link(user, invite_link(connection, here.settings, user.id))
    if promote or disable:
        with here.db.begin() as connection:
            set_access(connection, user.id, user.admin != promote, user.disabled != disable)
            action = "change_role" if promote else "enable_user" if user.disabled else "disable_user"
            audit(connection, here.user.id, action, user.id)
        st.rerun()


def _show_link(user: User, link: str) -> None:
    settings = context().settings
    where = "" if settings.public_url else " It works only on this computer."
    st.success(
        f"Give this link to **{plain(user.name)}**, to choose a password. "
        f"It works once, within {settings.link_hours:g} hours.{where}"
    )
    st.code(link, language=None, wrap_lines=True)


def _log() -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        sought = st.text_input(
            "Only about this id", help="A session’s or a person’s id is in its page’s address."
        )
        st.link_button("The whole log as CSV", download_url("/api/audit.csv"), icon=":material/download:")
    with context().db.connect() as connection:
        names: dict[str | None, str] = {user.id: plain(user.name) for user in list_users(connection)}
        entries = read_audit(connection, sought.strip() or None, SHOWN_ENTRIES)
    zone = formats.zone_named(st.context.timezone)
    rows = [
        f"| {plain(formats.day_and_time(entry.at, zone))} | {names.get(entry.user_id, entry.user_id or '–')} "
        f"| {entry.action.replace('_', ' ')} | {names.get(entry.subject_id, entry.subject_id or '')} |"
        for entry in entries
    ]
    st.markdown("\n".join(["| When | Who | Did | About |", "|---|---|---|---|", *rows]))
    st.caption(
        f"The last {SHOWN_ENTRIES} entries. A dash is a participant, a stranger, a command or the server."
    )


def _data_care() -> None:
    settings = context().settings
    periods = {
        "Sessions, and a person’s name with their last one": "keep_sessions_days",
        "Recordings and transcripts that a session asked to keep": "keep_media_days",
        "The copy of an uploaded call, if nobody confirms its results": "keep_uploads_days",
        "The audit log": "keep_audit_days",
    }
    rows = [
        f"| {what} | {getattr(settings, name):g} days | `ENGAGECUT_{name.upper()}` |"
        for what, name in periods.items()
    ]
    st.markdown("\n".join(["| What | Is erased after | Setting |", "|---|---|---|", *rows]))
    st.markdown("A longer period applies only to new sessions: older ones go when their consent text said.")
    if scrub_owed(settings):
        st.warning(
            "Traces of erased records may remain in the database’s file until it is rewritten. That happens "
            "when nobody is working, or at once with `engagecut retention`."
        )
    reach = f"at {plain(settings.base_url)}, over TLS" if settings.public_url else "only from this computer"
    st.markdown(f"This server can be reached {reach}. A sign-in lasts {settings.sign_in_hours:g} hours.")
    st.markdown("To back it up while it runs, type `engagecut backup FILE.zip` on its machine.")
