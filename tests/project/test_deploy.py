"""What can be checked of deploy/ with no container engine."""

import json
import re
import subprocess
import sys
from dataclasses import fields
from pathlib import Path

import grpc
import yaml

from cardtable.client import Client
from cardtable.service import metrics
from cardtable.service.server.settings import Settings
from cardtable.v1.seat_pb2 import Bot
from tests.support.processes import Process, eventually, free_port
from tests.support.records import replay
from tests.support.redis_servers import RedisServer
from tests.support.servers import Api, refused
from tests.support.tools import ROOT, tool
from tests.support.web_api import WebApi

DEPLOY = ROOT / "deploy"


def compose():
    command = [tool("docker-compose"), "-f", DEPLOY / "compose.yaml", "config", "--format", "json"]
    return json.loads(subprocess.check_output(command))["services"]


def test_every_variable_is_a_setting():
    text = "".join(re.sub("#.*", "", path.read_text()) for path in DEPLOY.rglob("*") if path.is_file())
    assert set(re.findall(r"CARDTABLE_(\w+)", text)) < {setting.name.upper() for setting in fields(Settings)}


def test_the_compose_file_is_valid_and_what_it_mounts_is_there():
    mounts = [volume for service in compose().values() for volume in service.get("volumes", ())]
    assert [Path(mount["source"]).is_file() for mount in mounts if mount["type"] == "bind"] == [True] * 3


def test_the_image_keeps_no_player_until_it_is_given_a_database_as_compose_and_kubernetes_do(serve):
    env = dict(re.findall(r"(CARDTABLE_DATABASE)=(\S+)", (DEPLOY / "Dockerfile").read_text()))
    server = serve(env=env)
    with refused("NO_DATABASE", "--database"):
        server.api.CreatePlayer()
    assert server.api.create().move() and not list(server.data.glob("players*"))
    services = compose()
    url = "postgresql://{POSTGRES_USER}:{POSTGRES_PASSWORD}@postgres/{POSTGRES_USER}"
    assert services["cardtable-1"]["environment"]["CARDTABLE_DATABASE"] == url.format(
        **services["postgres"]["environment"]
    )
    assert [volume["type"] for volume in services["postgres"]["volumes"]] == ["volume"]
    assert "CARDTABLE_DATABASE" in (DEPLOY / "kubernetes/deployment.yaml").read_text()


def test_the_manifests_fit_the_kubernetes_schemas(tmp_path):
    built = tmp_path / "built.yaml"
    built.write_bytes(subprocess.check_output([tool("kustomize"), "build", DEPLOY / "kubernetes"]))
    subprocess.run([Path(sys.executable).with_name("kubernetes-validate"), "--strict", built], check=True)
    kinds = {resource["kind"] for resource in yaml.safe_load_all(built.read_text())}
    assert kinds == {"Deployment", "Service", "HorizontalPodAutoscaler", "PodDisruptionBudget"}


def test_the_alerts_pass_promtool_and_fire_when_they_should():
    promtool = tool("promtool")
    subprocess.run([promtool, "check", "rules", DEPLOY / "monitoring/alerts.yaml"], check=True)
    subprocess.run([promtool, "test", "rules", Path(__file__).with_name("alerts-test.yaml")], check=True)


def test_the_dashboards_queries_parse_and_it_and_the_alerts_name_only_real_metrics(tmp_path):
    panels = json.loads((DEPLOY / "monitoring/dashboard.json").read_text())["panels"]
    queries = [target["expr"].replace("$__rate_interval", "5m") for panel in panels for target in panel["targets"]]
    rules = [{"record": f"query{number}", "expr": query} for number, query in enumerate(queries)]
    (tmp_path / "queries.yaml").write_text(yaml.dump({"groups": [{"name": "dashboard", "rules": rules}]}))
    subprocess.run([tool("promtool"), "check", "rules", tmp_path / "queries.yaml"], check=True)
    text = "".join(path.read_text() for path in (DEPLOY / "monitoring").iterdir())
    real = {
        family.name
        for each in vars(metrics).values()
        if hasattr(each, "describe") and not callable(each)
        for family in each.describe()
    }
    assert set(re.findall(r"(cardtable_\w+?)(?:_total|_bucket)?\b", text)) <= real


class Balancer(Process):
    """Traefik with the shipped configuration. Only the addresses are changed."""

    def __init__(self, folder, servers):
        self.address, self.web = f"127.0.0.1:{free_port()}", f"127.0.0.1:{free_port()}"
        routes = (DEPLOY / "traefik-routes.yaml").read_text()
        for number, server in enumerate(servers, 1):
            routes = routes.replace(f"cardtable-{number}:50051", server.address)
            routes = routes.replace(f"http://cardtable-{number}:8080", server.url)
        assert "cardtable-" not in routes
        (folder / "routes.yaml").write_text(routes)
        static = (DEPLOY / "traefik.yaml").read_text().replace(":50051", self.address).replace(":8080", self.web)
        (folder / "traefik.yaml").write_text(static.replace("/etc/traefik", str(folder)))
        super().__init__([tool("traefik"), "--configFile", folder / "traefik.yaml"], folder / "traefik.log")

    def is_ready(self):
        try:
            return Api(self.address).ListGames()
        except grpc.RpcError:
            return False


def test_the_balancer_spreads_one_connections_calls_and_hides_a_restart_and_a_crash(stack, tmp_path, serve, postgres):
    redis = stack.enter_context(RedisServer(tmp_path, f"include {DEPLOY / 'redis.conf'}"))
    env = compose()["cardtable-1"]["environment"] | {"CARDTABLE_REDIS": redis.url}
    env["CARDTABLE_DATABASE"] = postgres.new_database()
    servers = [serve(env=env, web=True) for _ in range(2)]
    assert "warning" not in servers[0].log
    balancer = stack.enter_context(Balancer(tmp_path, servers))
    bare = Api(balancer.address)

    def both_are_used():
        made = [bare.create().id for _ in range(4)]
        return all(any(match_id in server.log for match_id in made) for server in servers)

    eventually(both_are_used, "calls to reach both instances")
    assert next(WebApi(f"http://{balancer.web}", "connect-json").create().WatchMatch(0)).state.legal_moves
    with Client(balancer.address) as client:
        me = client.create_match("binoklis", ["A", Bot(name="easy")]).seats[0]
        updates = client.open_match(me.match_id, me.token).watch(0)
        seen = [next(updates)]
        # A drained instance costs even a caller that never resends nothing.
        servers[0].popen.terminate()
        eventually(lambda: bare.ListGames() and servers[0].popen.poll() is not None, "the first to stop")
        servers[0].start()
        eventually(both_are_used, "the first to be back")
        for number, state in enumerate(me.turns()):
            me.play(state.legal_moves[-1])
            if number == 10:
                servers[1].kill()
        assert replay(me.record()).result
        versions = [event.version for update in [*seen, *updates] for event in update.events]
        assert list(dict.fromkeys(versions)) == list(range(1, me.state().version + 1)) and versions == sorted(versions)
