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
    request = BackMsg()
    request.rerun_script.page_name, request.rerun_script.query_string = view, urlencode(query)
    socket.send(request.SerializeToString())
    messages = []
    while True:
        messages.append(last := ForwardMsg.FromString(socket.recv(timeout=120)))
        if last.HasField("script_finished") and last.script_finished != ForwardMsg.FINISHED_EARLY_FOR_RERUN:
            return messages


def run_page(socket, view="", **query):
    """All that the server sends for one page, as text."""
    sent = b"".join(message.SerializeToString() for message in page_messages(socket, view, **query))
    return sent.decode(errors="replace")
