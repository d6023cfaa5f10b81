import pytest

from tests.support.server import free_port
from tests.support.services import Kafka, self_signed


@pytest.fixture(scope="session")
def broker(tmp_path_factory):
    """Besides its plain address it has `secured`: the settings for a listener with TLS and SASL."""
    folder, port = tmp_path_factory.mktemp("kafka"), free_port()
    certificate, key = self_signed(folder, "IP:127.0.0.1")
    (folder / "both.pem").write_text(key.read_text() + certificate.read_text())
    properties = [
        f"listeners=PLAINTEXT://127.0.0.1:{{port}},CONTROLLER://127.0.0.1:{{controller}},SASL_SSL://127.0.0.1:{port}",
        "ssl.keystore.type=PEM",
        f"ssl.keystore.location={folder}/both.pem",
        "sasl.enabled.mechanisms=PLAIN",
        "listener.name.sasl_ssl.plain.sasl.jaas.config="
        'org.apache.kafka.common.security.plain.PlainLoginModule required user_node="sesame";',
    ]
    with Kafka(folder, *properties) as running:
        running.secured = {"kafka": f"127.0.0.1:{port}", "kafka_tls": True, "kafka_ca": certificate}
        running.secured |= {"kafka_sasl": "PLAIN", "kafka_username": "node", "kafka_password": "sesame"}
        yield running
