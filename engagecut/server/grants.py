"""Ties what Streamlit serves by address alone to the user whose page was given that address.

Streamlit hands any `/media` file, and resumes any page's state, to whoever names it. Both names reach a
browser only over its websocket, so the guard notes them as they pass.
"""

import re
from collections import OrderedDict, defaultdict

_MEDIA = re.compile(rb"/media/([0-9a-f]{32,})")
_PER_USER = 10_000


class Grants:
    def __init__(self) -> None:
        self._names: defaultdict[str, OrderedDict[bytes, None]] = defaultdict(OrderedDict)

    def note_media(self, user_id: str, sent: bytes) -> None:
        self._note(user_id, _MEDIA.findall(sent))

    def note_page_state(self, user_id: str, sent: bytes) -> bool:
        """True once found. It comes in one of a socket's first messages, so the rest need no parsing."""
        from streamlit.proto.ForwardMsg_pb2 import ForwardMsg  # Only the dashboard's role has websockets.

        name = ForwardMsg.FromString(sent).new_session.initialize.session_id
        self._note(user_id, [name.encode()] if name else [])
        return bool(name)

    def allows_media(self, user_id: str, path: str) -> bool:
        match = _MEDIA.match(path.encode(errors="replace"))
        return match is not None and "/" not in path[match.end() :] and match[1] in self._names[user_id]

    def own_subprotocols(self, user_id: str, header: str) -> str:
        """The third entry asks to resume a page. With somebody else's, the page starts afresh."""
        entries = header.split(",")
        own = len(entries) > 2 and entries[2].strip().encode() in self._names[user_id]
        return ",".join(entries[: 3 if own else 2])

    def _note(self, user_id: str, found: list[bytes]) -> None:
        names = self._names[user_id]
        for name in found:
            names[name] = None
            names.move_to_end(name)
        while len(names) > _PER_USER:
            names.popitem(last=False)
