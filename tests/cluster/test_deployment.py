"""The compose file's services, each in a network namespace with the command and environment that it gives.

No Docker engine takes part. Kafka, PostgreSQL, Caddy and coturn are this machine's builds, not the images.
"""

import json
import os
import re
import subprocess
import sys
import time
from contextlib import ExitStack
from pathlib import Path

import pytest
from playwright.sync_api import expect

from engagecut.records import Way
from engagecut.store.screenings import create_screening
from tests.cluster.simulated import count, rows
from tests.live.calls import Call
from tests.support.browser import launch
from tests.support.needs import program
from tests.support.network import GATEWAY, OUTSIDE, PUBLIC, Network
from tests.support.server import ENGAGECUT, Server, wait_for
from tests.support.services import ROOT, Kafka, Postgres, Service, self_signed

DOMAIN = "engagecut.local"  # Caddy signs such a name itself.
VARIABLES = {"DOMAIN": DOMAIN, "PUBLIC_ADDRESS": PUBLIC, "POSTGRES_PASSWORD": "only-for-this-test"}
expect.set_options(timeout=60_000)


def compose(profiles, check=True, **variables):
    command = [program("docker-compose"), "--env-file", "deploy/example.env", "config", "--format", "json"]
    env = {"PATH": os.environ["PATH"], "COMPOSE_PROFILES": profiles, **VARIABLES, **variables}
    result = subprocess.run(command, cwd=ROOT, env=env, capture_output=True, text=True, check=check)
    return json.loads(result.stdout)["services"] if check else result


class Deployment(ExitStack):
    def __init__(self, folder, network):
        super().__init__()
        self.folder, self.network, self.launched = folder, network, []
        network.name(DOMAIN, PUBLIC)

    def launch(self, name, service):
        prefix = self.network.container(name, service.get("ports", ()))
        # What the images set, with /data and /cache moved into the test's folder.
        keep = ("PATH", "ENGAGECUT_MODELS", "ENGAGECUT_CACHE_DIR", "ENGAGECUT_FULL_PACK_URL")
        env = {key: os.environ[key] for key in keep if key in os.environ}
        env |= {
            "HOME": str(self.folder),
            "ENGAGECUT_DATA_DIR": str(self.folder / "data"),
            **service["environment"],
        }
        if name.endswith("proxy"):
            command, ready = (
                [program("caddy"), "run", "--config", ROOT / "deploy/Caddyfile"],
                "certificate obtained",
            )
        elif name == "turn":
            program("turnserver")
            command = [part.replace("$$", "$") for part in service["entrypoint"]] + service["command"]
            command += [f"--pidfile={self.folder}/turn.pid", f"--db={self.folder}/turn.db"]
            ready = "Total General servers"
        else:
            command, ready = [ENGAGECUT, *service["command"]], "is running"
        running = Service([*prefix, *command], self.folder / f"{name}.log", ready, env=env).launch()
        self.callback(running.kill)
        self.launched.append((running, prefix, service))
        return running

    def wait_until_healthy(self):
        for running, prefix, service in self.launched:
            running.ready()
            _, checker, *arguments = service["healthcheck"]["test"]
            command = [*prefix, sys.executable if checker == "python" else program(checker), *arguments]
            wait_for(lambda command=command: subprocess.run(command, capture_output=True).returncode == 0)

    def open_page(self, playwright, camera):
        rules = f"--host-resolver-rules=MAP {DOMAIN} {PUBLIC}, MAP * ~NOTFOUND, EXCLUDE {PUBLIC}"
        browser = launch(playwright, camera, rules, executable=self.network.chromium())
        self.callback(browser.close)
        context = browser.new_context(ignore_https_errors=True)
        context.set_default_timeout(60_000)
        return context.new_page()


@pytest.fixture
def deployment(tmp_path):
    from engagecut.models.packs import load_pack
    from engagecut.settings import Settings

    load_pack(Settings())  # The namespaces reach no package index.
    with Network(tmp_path) as network, Deployment(tmp_path, network) as running:
        yield running


def start_a_call(page, sign_in_link):
    """Returns the participant's page, once the clinician's shows a score."""
    page.goto(sign_in_link)
    page.get_by_role("button", name="Start session").click()
    link = page.locator("code").inner_text()
    assert link.startswith(f"https://{DOMAIN}")
    expect(page.get_by_text("works only on this computer")).to_have_count(0)
    participant = page.context.new_page()
    participant.goto(link)
    participant.get_by_role("button", name="I agree").click()
    expect(page.get_by_test_id("stMetricValue")).to_have_text(re.compile(r"^[01]\.\d\d$"))
    return participant


def printed_link(log_path):
    return re.search(r"https://\S+", log_path.read_text())[0]


def test_the_file_has_no_default_password_and_publishes_only_the_proxy_and_media():
    assert "Set POSTGRES_PASSWORD" in compose("cluster", check=False, POSTGRES_PASSWORD="").stderr
    services = compose("*")
    published = {
        name: {p["protocol"] for p in each["ports"]} for name, each in services.items() if "ports" in each
    }
    media = {name: {"udp"} for name in ("ingest", "ingest-gpu", "clinic")}
    assert published == {**media, "proxy": {"tcp"}, "clinic-proxy": {"tcp"}, "turn": {"tcp", "udp"}}
    for name, service in services.items():
        assert "healthcheck" in service, name
        if build := service.get("build"):
            assert "\nUSER 10001\n" in Path(build["context"], build["dockerfile"]).read_text()
        else:
            assert service["user"] not in ("root", "0")


@pytest.mark.kafka
@pytest.mark.browser
def test_a_call_through_every_role_and_a_nat(deployment, playwright, camera):
    network, services = deployment.network, compose("cluster")
    for name in ("kafka", "postgres"):
        network.name(name, GATEWAY)
    listeners = f"listeners=PLAINTEXT://{GATEWAY}:9092,CONTROLLER://127.0.0.1:{{controller}}"
    advertised = f"advertised.listeners={services['kafka']['environment']['KAFKA_ADVERTISED_LISTENERS']}"
    broker = Kafka(deployment.folder, listeners, advertised, prefix=network.prefix("host")).launch()
    deployment.callback(broker.kill)
    postgres = deployment.enter_context(Postgres("-h", GATEWAY, "-p", "5432", prefix=network.prefix("host")))
    postgres.execute(f"ALTER USER engagecut PASSWORD '{VARIABLES['POSTGRES_PASSWORD']}'")
    store = Server(deployment.folder / "data", database_url=postgres.new_database("engagecut"))
    for name in ("ingest", "worker", "editor", "dashboard", "proxy"):
        deployment.launch(name, services[name])
    deployment.wait_until_healthy()

    page = deployment.open_page(playwright, camera)
    participant = start_a_call(page, printed_link(deployment.folder / "dashboard.log"))

    # For longer than a page waits in silence, so a stream that depended on the database would break.
    postgres.kill()
    page.wait_for_timeout(6000)
    assert participant.get_by_role("status").inner_text() == "Measuring"
    postgres.start()
    call = Call.existing(store, rows(store.db, "sessions")[0].id)
    call.wait(start=int(time.time() - call.session().started_at))
    assert "frozen" not in [second.status for second in call.seconds()]

    page.reload()
    page.get_by_role("button", name="End…").click()
    page.get_by_role("button", name="End the session").click()
    wait_for(lambda: count(store.db, "summaries"))

    # A viewer's seconds reach the editor through the audience topic.
    owner_id = store.user()
    with store.db.begin() as connection:
        screening = create_screening(connection, owner_id, "A cut", "cut.mp4")
    viewer = Call(store, Way.SCREENING, consent=True, screening_id=screening.id)
    page.goto(f"https://{DOMAIN}/assets/whip.js")
    page.evaluate(
        """async (token) => (await import("/assets/whip.js")).connect(
            {token, stream: await navigator.mediaDevices.getUserMedia({video: true}), onState() {}}) && 0""",
        viewer.token,
    )
    wait_for(lambda: any(job.screening_id == screening.id for job in rows(store.db, "jobs")))


@pytest.mark.browser
def test_the_small_clinic_through_turn_when_udp_is_blocked(deployment, playwright, camera):
    services = compose(
        "clinic,turn", TURN_URL=f"turn:{PUBLIC}:3478?transport=tcp", TURN_SECRET="only-for-this-test"
    )
    for name in ("clinic", "clinic-proxy", "turn"):
        deployment.launch(name, services[name])
    network = deployment.network
    network.filter("outside", "output", "meta l4proto udp drop")
    # Docker hands a container's traffic for a published port back in the same way.
    network.run(
        "host", "nft add rule ip nat leaving ct status dnat oifname docker ip saddr 10.77.2.0/24 masquerade"
    )
    deployment.wait_until_healthy()
    start_a_call(deployment.open_page(playwright, camera), printed_link(deployment.folder / "clinic.log"))


@pytest.mark.browser
def test_a_server_with_a_certificate_takes_a_remote_call_and_opens_no_connection(
    deployment, playwright, camera
):
    network, folder = deployment.network, deployment.folder
    certificate, key = self_signed(folder, f"DNS:{DOMAIN}")
    network.run("host", f"ip route add default via {OUTSIDE}")  # Whatever it tried would get this far.
    flow = "meta l4proto . ip daddr . th sport . th dport"
    network.run(
        "host", f"nft 'add table inet rules; add set inet rules opened {{ typeof {flow}; flags dynamic; }}'"
    )
    network.filter("host", "output", f"ct state new counter add @opened {{ {flow} }}")

    def connections_opened():
        return re.findall(
            r"elements = [^}]*|packets [1-9]\d*", network.run("host", "nft list table inet rules")
        )

    settings = {"host": PUBLIC, "port": 443, "public_url": f"https://{DOMAIN}", "media_addresses": PUBLIC}
    server = Server(
        folder / "data", prefix=network.prefix("host"), tls_cert=certificate, tls_key=key, **settings
    )
    server.env["ENGAGECUT_MEDIA_ADDRESSES"] = ""  # As by default: every interface.
    with server:
        page = deployment.open_page(playwright, camera)
        start_a_call(page, printed_link(server.log_path))
        network.filter("host", "input", "meta l4proto udp numgen inc mod 20 0 drop")  # One packet in twenty.
        call = Call.existing(server, rows(server.db, "sessions")[0].id)
        lossy = call.wait(count=4, start=len(call.seconds()) + 1)
        assert any(second.cues["link_loss"] > 0 for second in lossy)
    assert connections_opened() == []
    subprocess.run([*network.prefix("host"), "wget", "-q", "-t1", f"http://{OUTSIDE}:9/"], check=False)
    assert connections_opened()


def test_the_gpu_service_without_a_gpu_says_so(tmp_path):
    service = compose("cluster,gpu")["ingest-gpu"]
    # Its own address and no cluster: the refusal comes before either is used.
    env = os.environ | service["environment"] | {"ENGAGECUT_HOST": "127.0.0.1", "ENGAGECUT_PORT": "0"}
    env |= {"ENGAGECUT_KAFKA": "", "ENGAGECUT_DATABASE_URL": "", "ENGAGECUT_DATA_DIR": str(tmp_path)}
    hide_gpus = {"CUDA_VISIBLE_DEVICES": ""}
    result = subprocess.run(
        [ENGAGECUT, *service["command"]], env=env | hide_gpus, capture_output=True, text=True
    )
    assert (result.returncode, result.stderr.startswith("Error: No NVIDIA GPU was found")) == (1, True)
