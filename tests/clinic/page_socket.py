"""Opens dashboard pages over Streamlit's websocket, as a browser does but without one."""

from urllib.parse import urlencode

from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.sync.client import connect


def open_socket(url, cookies, origin=None, resume=None):
    return connect(
        f"{url.replace('http', 'ws')}/_stcore/stream",
        origin=origin or url,
        subprotocols=["streamlit", "PLACEHOLDER_AUTH_TOKEN", *filter(None, [resume])],
        additional_headers={"Cookie": "; ".join(f"{name}={value}" for name, value in cookies.items())},
        proxy=None,
        max_size=None,
        open_timeout=60,
    )


def page_messages(socket, view="", **query):
    return _rerun(socket, page_name=view, query_string=urlencode(query))


def refresh(socket, page, **query):
    """What a browser's timer does for the part of a page that updates itself. `page` is its messages."""
    fragment_id = next(m.auto_rerun.fragment_id for m in page if m.HasField("auto_rerun"))
    script = next(m.navigation.page_script_hash for m in page if m.HasField("navigation"))
    return _rerun(
        socket,
        page_script_hash=script,
        query_string=urlencode(query),
        fragment_id=fragment_id,
        is_auto_rerun=True,
    )


def _rerun(socket, **state):
    state["context_info"] = {"url": socket.request.headers["Origin"]}
    socket.send(BackMsg(rerun_script=state).SerializeToString())
    messages = []
    while True:
        messages.append(last := ForwardMsg.FromString(socket.recv(timeout=120)))
        if last.HasField("script_finished") and last.script_finished != ForwardMsg.FINISHED_EARLY_FOR_RERUN:
            return messages


def run_page(socket, view="", **query):
    """All that the server sends for one page, as text."""
    sent = b"".join(message.SerializeToString() for message in page_messages(socket, view, **query))
    return sent.decode(errors="replace")
