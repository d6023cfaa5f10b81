"""Ties what Streamlit serves by address alone to the user whose page was given that address.

Streamlit hands any `/media` file, and resumes any page's state, to whoever names it. Both names reach a
browser only over its websocket, so the guard notes them as they pass.
"""

from collections import OrderedDict, defaultdict
from collections.abc import Iterator
from typing import Any

_PER_USER = 10_000


class Grants:
    def __init__(self) -> None:
        self._names: defaultdict[str, OrderedDict[str, None]] = defaultdict(OrderedDict)

    def note(self, user_id: str, sent: bytes) -> None:
        from streamlit.proto.ForwardMsg_pb2 import ForwardMsg  # Only the dashboard's role has websockets.

        message = ForwardMsg.FromString(sent)
        found = [message.new_session.initialize.session_id, *(_urls(message) if b"/media/" in sent else ())]
        names = self._names[user_id]
        for name in filter(None, found):
            names[name] = None
            names.move_to_end(name)
        while len(names) > _PER_USER:
            names.popitem(last=False)

    def allows(self, user_id: str, name: str) -> bool:
        return name in self._names[user_id]

    def own_subprotocols(self, user_id: str, header: str) -> str:
        """The third entry asks to resume a page. With somebody else's, the page starts afresh."""
        entries = header.split(",")
        own = len(entries) > 2 and self.allows(user_id, entries[2].strip())
        return ",".join(entries[: 3 if own else 2])


def _urls(message: Any) -> Iterator[str]:
    """Only fields that hold an address count: a user could type somebody else's into any text."""
    for field, value in message.ListFields():
        if field.name == "url" and isinstance(value, str) and value.startswith("/media/"):
            yield value
        elif field.message_type and not field.message_type.GetOptions().map_entry:
            for part in [value] if hasattr(value, "ListFields") else value:
                yield from _urls(part)
