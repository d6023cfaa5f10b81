"""Runs Apache Kafka on loopback from its Maven jars, for development and the tests. Needs Java 17 and Maven.

    python scripts/kafka.py --port 9092 --dir /tmp/kafka

It stays in the foreground, and keeps its topics in the folder between runs.
"""

import argparse
import os
import subprocess
import tempfile
from pathlib import Path

VERSION = "4.1.1"
JARS = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache"), "engagecut", f"kafka-{VERSION}")

_POM = f"""<project><modelVersion>4.0.0</modelVersion>
<groupId>engagecut</groupId><artifactId>broker</artifactId><version>1</version>
<dependencies><dependency>
<groupId>org.apache.kafka</groupId><artifactId>kafka_2.13</artifactId><version>{VERSION}</version>
</dependency><dependency>
<groupId>org.slf4j</groupId><artifactId>slf4j-simple</artifactId><version>1.7.36</version>
</dependency></dependencies></project>"""

_CONFIG = """process.roles=broker,controller
node.id=1
controller.quorum.voters=1@127.0.0.1:{controller_port}
controller.listener.names=CONTROLLER
listeners=PLAINTEXT://127.0.0.1:{port},CONTROLLER://127.0.0.1:{controller_port}
listener.security.protocol.map=CONTROLLER:PLAINTEXT,PLAINTEXT:PLAINTEXT,SASL_SSL:SASL_SSL
log.dirs={folder}/logs
auto.create.topics.enable=false
offsets.topic.replication.factor=1
offsets.topic.num.partitions=1
group.initial.rebalance.delay.ms=0
broker.heartbeat.interval.ms=500
broker.session.timeout.ms=3000
log.cleaner.dedupe.buffer.size=8388608
"""
_JAVA = ["java", "-Xmx512m", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-cp", f"{JARS}/*"]


def fetch() -> None:
    if JARS.exists():
        return
    JARS.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=JARS.parent) as folder:
        Path(folder, "pom.xml").write_text(_POM)
        copy = ["mvn", "-q", "-B", "dependency:copy-dependencies", "-DoutputDirectory=jars"]
        subprocess.run(copy, cwd=folder, check=True)
        Path(folder, "jars").rename(JARS)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--port", type=int, default=9092)
    parser.add_argument("--controller-port", type=int, default=9093)
    parser.add_argument("--dir", type=Path, default=Path(tempfile.gettempdir(), "engagecut-kafka"))
    parser.add_argument("--set", action="append", default=[], metavar="NAME=VALUE", help="a broker property")
    parser.add_argument("--fetch", action="store_true", help="only download the jars")
    flags = parser.parse_args()
    fetch()
    if flags.fetch:
        return
    folder = flags.dir.resolve()
    folder.mkdir(parents=True, exist_ok=True)
    config = folder / "server.properties"
    ports = {"port": flags.port, "controller_port": flags.controller_port}
    config.write_text(_CONFIG.format(folder=folder, **ports) + "\n".join(flags.set))
    if not (folder / "logs" / "meta.properties").exists():
        storage = ["kafka.tools.StorageTool", "format", "-t", "ZW5nYWdlY3V0LWthZmthAA", "-c", str(config)]
        subprocess.run([*_JAVA, *storage], check=True)
    os.execvp("java", [*_JAVA, "kafka.Kafka", str(config)])


if __name__ == "__main__":
    main()
