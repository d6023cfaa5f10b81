"""The rule for being reached from other computers: only over TLS, and under a declared address."""

import ipaddress
import ssl

from engagecut.errors import EngagecutError
from engagecut.files import require_file
from engagecut.settings import Settings


def check_exposure(settings: Settings) -> None:
    """Refuses settings that would send sign-ins or calls in the clear, or make links that cannot work."""
    if bool(settings.tls_cert) != bool(settings.tls_key):
        raise EngagecutError("A certificate needs its key. Give both --tls-cert and --tls-key.")
    if settings.tls_cert and settings.tls_key:
        require_file(settings.tls_cert)
        require_file(settings.tls_key)
        try:
            ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER).load_cert_chain(settings.tls_cert, settings.tls_key, "")
        except OSError as error:
            raise EngagecutError(
                f"{settings.tls_cert} and {settings.tls_key} are not a certificate and its key. "
                "Both must be readable PEM files, and the key must have no passphrase."
            ) from error
    exposed = not is_loopback(settings.host)
    if (exposed or settings.public_url) and not (settings.tls_cert or settings.tls_proxy):
        raise EngagecutError(
            "Other computers may reach this server only over TLS. Give --tls-cert and --tls-key, "
            "or --tls-proxy if a proxy in front of it provides TLS."
        )
    if (exposed or settings.tls_proxy) and not settings.public_url:
        raise EngagecutError(
            "Links need the address that other computers use. Give it as --public-url https://NAME."
        )


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
