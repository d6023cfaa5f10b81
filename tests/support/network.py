"""Network namespaces of our own, so that traffic between "machines" never leaves this one."""

import os
import secrets
import shlex
import subprocess

from tests.support.needs import lacking, program

PUBLIC, OUTSIDE, GATEWAY = "10.77.1.1", "10.77.1.2", "10.77.2.1"


class Network:
    """outside -- host -- a bridge with containers, as Docker makes it. `names` is everybody's hosts file."""

    def __init__(self, folder):
        if os.geteuid() != 0:
            lacking("root, for network namespaces")
        program("ip"), program("nft")
        self.folder, self._tag, self._spaces = folder, secrets.token_hex(3), []
        self._hosts = folder / "hosts"
        self._hosts.write_text("127.0.0.1 localhost\n")

    def __enter__(self):
        self._add("host")
        self._add("outside")
        self._wire("outside", OUTSIDE, PUBLIC)
        self.run("host", f"""
            ip addr add {PUBLIC}/24 dev outside
            ip link add docker type bridge mcast_snooping 0  # Snooping sends IGMP reports of its own.
            ip addr add {GATEWAY}/24 dev docker && ip link set docker up
            echo 1 > /proc/sys/net/ipv4/ip_forward
            nft add table ip nat
            nft 'add chain ip nat published {{ type nat hook prerouting priority -100; }}'
            nft 'add chain ip nat leaving {{ type nat hook postrouting priority 100; }}'
            nft add rule ip nat leaving oifname outside ip saddr 10.77.2.0/24 masquerade
        """)  # fmt: skip
        self.run("outside", "ip route add blackhole 10.77.2.0/24")
        return self

    def __exit__(self, *_):
        for space in self._spaces:
            subprocess.run(["ip", "netns", "delete", self._full(space)], check=True)

    def container(self, name, ports=()):
        """`ports` are published as in `docker compose config`. Returns the command prefix."""
        self._add(name)
        address = f"10.77.2.{len(self._spaces)}"
        self._wire(name, address, GATEWAY)
        self.name(name, address)
        self.run("host", f"ip link set {name} master docker")
        for protocol in {port["protocol"] for port in ports}:
            numbers = ",".join(port["published"] for port in ports if port["protocol"] == protocol)
            rule = f"ip daddr {PUBLIC} {protocol} dport {{ {numbers} }} dnat to {address}"
            self.run("host", f"nft 'add rule ip nat published {rule}'")
        return self.prefix(name)

    def name(self, name, address):
        with self._hosts.open("a") as hosts:
            hosts.write(f"{address} {name}\n")

    def prefix(self, space):
        with_hosts = f'mount --bind {shlex.quote(str(self._hosts))} /etc/hosts && exec "$@"'
        return ["ip", "netns", "exec", self._full(space), "sh", "-c", with_hosts, "sh"]

    def run(self, space, script):
        return subprocess.run(
            [*self.prefix(space), "sh", "-ec", script], check=True, stdout=subprocess.PIPE, text=True
        ).stdout

    def filter(self, space, hook, rule=None):
        """Replaces this namespace's one rule at that hook, or removes it."""
        chain = f"inet rules {hook}"
        self.run(space, f"""
            nft add table inet rules
            nft 'add chain {chain} {{ type filter hook {hook} priority 0; }}'
            nft flush chain {chain}
            {f"nft 'add rule {chain} {rule}'" if rule else ""}
        """)  # fmt: skip

    def processes(self, space):
        listed = subprocess.check_output(["ip", "netns", "pids", self._full(space)], text=True)
        return [int(pid) for pid in listed.split()]

    def chromium(self):
        """A program that starts Chromium on the outside machine."""
        path = self.folder / "chromium"
        path.write_text(
            f'#!/bin/sh\nexec {shlex.join([*self.prefix("outside"), program("chromium")])} "$@"\n'
        )
        path.chmod(0o700)
        return path

    def _full(self, space):
        return f"engagecut-{self._tag}-{space}"

    def _add(self, space):
        subprocess.run(["ip", "netns", "add", self._full(space)], check=True)
        self._spaces.append(space)
        self.run(space, "ip link set lo up; echo 1 > /proc/sys/net/ipv6/conf/default/disable_ipv6 || true")

    def _wire(self, space, address, gateway):
        self.run(
            "host",
            f"ip link add {space} type veth peer eth0 netns {self._full(space)}; ip link set {space} up",
        )
        self.run(
            space,
            f"ip addr add {address}/24 dev eth0; ip link set eth0 up; ip route add default via {gateway}",
        )
