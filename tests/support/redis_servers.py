"""Real Redis servers: one alone, a Sentinel group, or a cluster."""

import subprocess
from contextlib import ExitStack, contextmanager
from typing import NamedTuple
from urllib.parse import quote

import redis
from redis.backoff import NoBackoff
from redis.retry import Retry

from tests.support.processes import Process, eventually, free_port
from tests.support.tools import tool

PASSWORD = "s3cr3t/p@ss:w0rd+"


class Certificate(NamedTuple):
    cert: str
    key: str


def make_certificate(folder):
    """Self-signed, for localhost and 127.0.0.1."""
    made = Certificate(str(folder / "cert.pem"), str(folder / "key.pem"))
    options = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2 -subj /CN=localhost -addext"
    names = "subjectAltName=DNS:localhost,IP:127.0.0.1"
    command = [
        tool("openssl"),
        *options.split(),
        names,
        "-addext",
        "basicConstraints=CA:FALSE",
        "-out",
        made.cert,
        "-keyout",
        made.key,
    ]
    subprocess.run(command, check=True, capture_output=True)
    return made


def redis_url(servers, mode="", path=""):
    """A server with a certificate has the password too."""
    hosts = ",".join(f"127.0.0.1:{server.port}" for server in servers)
    if not (tls := servers[0].tls):
        return f"redis{mode}://{hosts}{path}"
    secret = quote(PASSWORD, safe="")
    query = f"ssl_ca_certs={tls.cert}" + f"&sentinel_password={secret}" * (mode == "+sentinel")
    return f"rediss{mode}://:{secret}@{hosts}{path}?{query}"


def keys_of_matches(server, prefix):
    """All but the deployment's own."""
    own = ("secret", "written", "sweep", "database", "clock", "jobs")
    return [key for key in map(bytes.decode, server.client.scan_iter(f"{prefix}:*")) if key.split(":")[2] not in own]


class RedisServer(Process):
    def __init__(self, parent, *settings, tls=None, sentinel=False):
        self.port, self.tls = free_port(), tls
        folder = parent / f"redis-{self.port}"
        folder.mkdir()
        lines = ["bind 127.0.0.1", f"port {0 if tls else self.port}"]
        if not sentinel:
            lines += ['save ""', "repl-diskless-sync-delay 0"]
        if tls:
            lines += [f"tls-port {self.port}", f"tls-cert-file {tls.cert}", f"tls-key-file {tls.key}"]
            lines += [f"tls-ca-cert-file {tls.cert}", "tls-replication yes", "tls-cluster yes"]
            lines += [f"requirepass {PASSWORD}", f"masterauth {PASSWORD}", "tls-auth-clients no"]
        (folder / "redis.conf").write_text("\n".join([*lines, *settings, ""]))
        command = [tool("redis-server"), folder / "redis.conf", *["--sentinel"] * sentinel]
        super().__init__(command, folder / "log", cwd=folder)
        secure = {"ssl": True, "ssl_ca_certs": tls.cert, "password": PASSWORD} if tls else {}
        self.client = redis.Redis("127.0.0.1", self.port, protocol=2, retry=Retry(NoBackoff(), 1), **secure)

    @property
    def url(self):
        return redis_url([self])

    def is_ready(self):
        try:
            return self.client.ping()
        except redis.RedisError:
            return False

    def ask(self, *command):
        """With no parsing of the reply by name."""
        return self.client.execute_command(*command)

    def is_primary(self):
        return self.client.info("replication")["role"] == "master"

    def is_following(self):
        return self.client.info("replication").get("master_link_status") == "up"


class Replicated(ExitStack):
    """`primary` has `replica`, which takes over when it dies.

    Failovers are allowed only while one is wanted. Otherwise a second's stall on a busy machine would set off another,
    perhaps to a node that has just restarted empty.
    """

    def stop_replicating(self):
        """From now on, whatever the primary is given is lost with it."""
        self.replica.client.config_set("masterauth", "wrong")
        self.primary.client.client_kill_filter(_type="replica")

    def fail_over(self):
        with self.allowing_failover():
            self.primary.kill()
            self.primary, self.replica = self.replica, self.primary
            eventually(self.primary.is_primary, "the replica to take over")
        self.primary.client.config_set("masterauth", PASSWORD)
        self.rejoin()
        eventually(self.replica.is_following, "the old primary to follow the new")

    def rejoin(self):
        self.replica.start()


class SentinelGroup(Replicated):
    def start(self, folder, tls):
        self.primary = self.enter_context(RedisServer(folder, tls=tls))
        self.replica = self.enter_context(RedisServer(folder, f"replicaof 127.0.0.1 {self.primary.port}", tls=tls))
        eventually(self.replica.is_following, "replication")
        settings = [
            f"sentinel monitor cards 127.0.0.1 {self.primary.port} 2",
            f"sentinel auth-pass cards {PASSWORD}",
            "sentinel down-after-milliseconds cards 600000",
            "sentinel failover-timeout cards 3000",
        ]
        sentinels = [self.enter_context(RedisServer(folder, *settings, tls=tls, sentinel=True)) for _ in range(3)]

        def all_met():
            views = [sentinel.client.sentinel_master("cards") for sentinel in sentinels]
            return all((view["num-slaves"], view["num-other-sentinels"]) == (1, 2) for view in views)

        eventually(all_met, "the sentinels to meet")
        self.sentinels, self.url = sentinels, redis_url(sentinels, "+sentinel", "/cards")
        return self

    @contextmanager
    def allowing_failover(self):
        def agreed():
            return all(each.client.sentinel_master("cards")["port"] == self.primary.port for each in self.sentinels)

        for sentinel in self.sentinels:
            sentinel.ask("SENTINEL", "SET", "cards", "down-after-milliseconds", 1000)
        yield
        eventually(agreed, "the sentinels to agree")
        for sentinel in self.sentinels:
            sentinel.ask("SENTINEL", "SET", "cards", "down-after-milliseconds", 600_000)

    def rejoin(self):
        # Sentinel would demote it too, but only after several seconds as an empty primary.
        self.replica.command += ["--replicaof", "127.0.0.1", str(self.primary.port)]
        self.replica.start()


class Cluster(Replicated):
    def start(self, folder, tls):
        settings = [
            "cluster-enabled yes",
            "cluster-replica-no-failover yes",
            "cluster-node-timeout 1500",
            "cluster-replica-validity-factor 0",
        ]
        settings += ["repl-ping-replica-period 1", "enable-debug-command local"]
        buses = [free_port() for _ in range(6)]
        nodes = [self.enter_context(RedisServer(folder, *settings, f"cluster-port {bus}", tls=tls)) for bus in buses]
        self._nodes, self.primaries, replicas = nodes, nodes[:3], nodes[3:]
        for number, (node, slots) in enumerate(zip(nodes, [(0, 5460), (5461, 10922), (10923, 16383)], strict=False)):
            node.ask("CLUSTER", "ADDSLOTSRANGE", *slots)
            node.ask("CLUSTER", "SET-CONFIG-EPOCH", number + 1)
        for node in nodes[1:]:
            node.ask("CLUSTER", "MEET", "127.0.0.1", nodes[0].port, buses[0])

        def all_see(word, count):
            views = [node.ask("CLUSTER", "NODES") for node in nodes]
            return all(view.count(word) == count and b"handshake" not in view for view in views)

        eventually(lambda: all_see(b"master", 6), "the nodes to meet")
        for primary, replica in zip(self.primaries, replicas, strict=True):
            replica.ask("CLUSTER", "REPLICATE", primary.ask("CLUSTER", "MYID"))
        eventually(lambda: all_see(b"slave", 3) and all(node.is_following() for node in replicas), "replication")
        eventually(lambda: all(b"cluster_state:ok" in node.ask("CLUSTER", "INFO") for node in nodes), "the cluster")
        self.primary, self.replica = nodes[0], nodes[3]
        self.url = redis_url(nodes[:2], "+cluster")
        return self

    @contextmanager
    def allowing_failover(self):
        (replica := self.replica).client.config_set("cluster-replica-no-failover", "no")
        yield
        replica.client.config_set("cluster-replica-no-failover", "yes")

    def cut_off_primary(self):
        """Its replica takes over. It still answers clients, but the other nodes forget it and it ignores them."""
        self.primary.ask("DEBUG", "DROP-CLUSTER-PACKET-FILTER", 1)
        name = self.primary.ask("CLUSTER", "MYID")
        with self.allowing_failover():
            self.primary.freeze()
            eventually(self.replica.is_primary, "the replica to take over")
        for node in self._nodes[1:]:
            node.ask("CLUSTER", "FORGET", name)
        self.primary.thaw()
        eventually(lambda: b"cluster_state:fail" in self.primary.ask("CLUSTER", "INFO"), "it to know that it is alone")

    def migrate(self, source, target, keys):
        source.ask("MIGRATE", "127.0.0.1", target.port, "", 0, 5000, "AUTH", PASSWORD, "KEYS", *keys)
