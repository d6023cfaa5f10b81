"""Checks of a server's surroundings. Each says what it found, or raises with the remedy."""

import shutil
import socket
import tempfile
from collections.abc import Callable

from engagecut.errors import EngagecutError, require_extra
from engagecut.ingest.hooks import media_addresses
from engagecut.models.device import choose_runtime
from engagecut.models.packs import load_pack
from engagecut.server.tls import check_exposure
from engagecut.settings import Settings
from engagecut.store.database import open_database

_LEAST_FREE_GB = 1


def _folder(settings: Settings) -> str:
    try:
        settings.data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=settings.data_dir).close()
    except OSError as error:
        raise EngagecutError(
            f"{settings.data_dir}: {error.strerror}. Choose another with --data-dir."
        ) from None
    free_gb = shutil.disk_usage(settings.data_dir).free / 1e9
    if free_gb < _LEAST_FREE_GB:
        raise EngagecutError(f"{settings.data_dir} has only {free_gb:.1f} GB free. Make room.")
    return f"{settings.data_dir}, {free_gb:.0f} GB free"


def _database(settings: Settings) -> str:
    return f"{open_database(settings).url}, at the current schema"


def _bus(settings: Settings) -> str:
    if settings.kafka is None:
        return "in this process"
    require_extra("cluster", "kafka", "Kafka")
    from kafka.errors import KafkaError

    from engagecut.streaming.kafka.topics import ensure_topics

    try:
        ensure_topics(settings)
    except (KafkaError, OSError) as error:
        raise EngagecutError(
            f"Kafka at {settings.kafka} did not answer ({type(error).__name__}). "
            "Check ENGAGECUT_KAFKA, and its TLS and SASL settings."
        ) from None
    return f"Kafka at {settings.kafka} has our topics"


def _models(settings: Settings) -> str:
    pack = load_pack(settings)
    return f"the {pack.name} pack on {type(choose_runtime(settings, pack, 1)).__name__}"


def _links(settings: Settings) -> str:
    check_exposure(settings)
    return settings.base_url + ("" if settings.public_url else ", which works only on this computer")


def _media(settings: Settings) -> str:
    addresses = media_addresses(settings)
    for address in addresses:
        try:
            with socket.socket(
                socket.AF_INET6 if ":" in address else socket.AF_INET, socket.SOCK_DGRAM
            ) as trial:
                trial.bind((address, 0))
        except OSError:
            raise EngagecutError(
                f"{address} is not an address of this machine. Mend ENGAGECUT_MEDIA_ADDRESSES."
            ) from None
    if settings.port_range and len(settings.port_range) <= settings.max_streams:
        raise EngagecutError(
            f"ENGAGECUT_MEDIA_PORTS needs more ports than the {settings.max_streams} streams."
        )
    if bool(settings.turn_url) != bool(settings.turn_secret):
        raise EngagecutError("TURN needs both ENGAGECUT_TURN_URL and ENGAGECUT_TURN_SECRET.")
    outside = settings.media_public_address or ", ".join(addresses)
    return f"up to {settings.max_streams} streams at {outside}, UDP ports {settings.media_ports or 'any'}"


CHECKS: dict[str, Callable[[Settings], str]] = {
    "data folder": _folder,
    "database": _database,
    "bus": _bus,
    "models": _models,
    "links": _links,
    "WebRTC": _media,
}
