"""Sets up calls in a running server's store, as the dashboard would."""

import asyncio

from aiortc import RTCConfiguration, RTCPeerConnection

from engagecut.accounts.consent import record_consent
from engagecut.accounts.links import make_link
from engagecut.ingest import hooks
from engagecut.records import Way
from engagecut.store.seconds import read_seconds
from engagecut.store.sessions import create_session, find_sessions
from tests.support.server import wait_for


def make_offer():
    async def make():
        hooks.use_addresses([hooks.LOOPBACK])
        connection = RTCPeerConnection(RTCConfiguration(iceServers=[]))
        connection.addTransceiver("video", "sendonly")
        connection.addTransceiver("audio", "sendonly")
        await connection.setLocalDescription(await connection.createOffer())
        text = connection.localDescription.sdp
        await connection.close()
        return text

    return asyncio.run(make())


class Call:
    def __init__(self, server, way=Way.LINK, consent=False, user="tester", **fields):
        self.server = server
        owner_id = server.user(user)
        with server.db.begin() as connection:
            session = create_session(connection, owner_id, way, **fields)
            self.id, self.token = session.id, make_link(connection, server.settings, "join", session.id)
            if consent:
                record_consent(connection, server.settings, session, owner_id if way is Way.TAB else None)
        self.link = f"{server.url}/join/{self.token}"
        self.headers = {"Authorization": f"Bearer {self.token}", "Content-Type": "application/sdp"}

    @classmethod
    def existing(cls, server, session_id):
        call = cls.__new__(cls)
        call.server, call.id = server, session_id
        return call

    def session(self):
        with self.server.db.connect() as connection:
            return find_sessions(connection, [self.id])[self.id]

    def seconds(self, start=0):
        with self.server.db.connect() as connection:
            return read_seconds(connection, self.id, start)

    def wait(self, status="ok", count=1, start=0):
        """Returns the seconds from `start` with this status, once there are enough."""

        def enough():
            found = [second for second in self.seconds(start) if second.status == status]
            return len(found) >= count and found

        return wait_for(enough, what=f"{count} seconds that are {status}")
