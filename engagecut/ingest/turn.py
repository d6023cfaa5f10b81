"""Short-lived credentials for a TURN server, in the shared-secret form that coturn takes."""

import base64
import hmac
import time

from engagecut.settings import Settings

_LIFETIME_S = 12 * 3600


def ice_servers(settings: Settings) -> list[dict[str, str]]:
    """As a browser's RTCPeerConnection takes them. Without a TURN server there are none: no public STUN."""
    if not (settings.turn_url and settings.turn_secret):
        return []
    username = str(int(time.time()) + _LIFETIME_S)
    digest = hmac.digest(settings.turn_secret.get_secret_value().encode(), username.encode(), "sha1")
    credential = base64.b64encode(digest).decode()
    return [
        {"urls": url, "username": username, "credential": credential} for url in settings.turn_url.split(",")
    ]
