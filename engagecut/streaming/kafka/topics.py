"""Our topics, what they carry, and how to reach the broker."""

import ssl
from contextlib import closing
from typing import Any, Literal

from kafka import KafkaAdminClient
from kafka.errors import TopicAlreadyExistsError

from engagecut.records import Moment, OpaqueId, Record
from engagecut.settings import Settings

SECONDS = "seconds"
MOMENTS = "moments"
AUDIENCE = "audience"
DEAD_LETTERS = "dead-letters"


class MomentEnded(Record):
    type: Literal["moment"] = "moment"
    version: Literal[1] = 1
    session_id: OpaqueId
    moment: Moment


class AudienceGrew(Record):
    type: Literal["audience"] = "audience"
    version: Literal[1] = 1
    screening_id: OpaqueId


def topic_name(settings: Settings, topic: str) -> str:
    """Installations that share a broker differ in their prefix."""
    return f"{settings.kafka_prefix}.{topic}"


def tls_context(settings: Settings) -> ssl.SSLContext | None:
    return ssl.create_default_context(cafile=settings.kafka_ca) if settings.kafka_tls else None


def client_options(settings: Settings) -> dict[str, Any]:
    """What every kafka-python client takes."""
    transport = "SSL" if settings.kafka_tls else "PLAINTEXT"
    options: dict[str, Any] = {
        "bootstrap_servers": settings.kafka,
        "security_protocol": transport,
        "ssl_context": tls_context(settings),
        "bootstrap_timeout_ms": 5000,
        "reconnect_backoff_max_ms": 1000,
    }
    if settings.kafka_username and settings.kafka_password:
        options |= {
            "security_protocol": f"SASL_{transport}",
            "sasl_mechanism": settings.kafka_sasl,
            "sasl_plain_username": settings.kafka_username,
            "sasl_plain_password": settings.kafka_password.get_secret_value(),
        }
    return options


def ensure_topics(settings: Settings) -> None:
    """Creates those that are missing. One that exists is left as its administrator set it."""
    retention_ms = round(settings.kafka_retention_hours * 3_600_000)
    # Only a closed segment expires, so they must close well within the retention.
    configs = {"retention.ms": str(retention_ms), "segment.ms": str(max(1, retention_ms // 24))}
    counts = {SECONDS: settings.kafka_partitions, MOMENTS: 3, AUDIENCE: 3, DEAD_LETTERS: 1}
    partitions = {topic_name(settings, topic): count for topic, count in counts.items()}
    with closing(KafkaAdminClient(**client_options(settings))) as admin:
        for name in sorted(partitions.keys() - set(admin.list_topics())):
            try:
                admin.create_topics({name: {"num_partitions": partitions[name], "configs": configs}})
            except TopicAlreadyExistsError:
                continue  # Another node was quicker.
