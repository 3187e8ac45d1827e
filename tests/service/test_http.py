import json
import ssl
from types import SimpleNamespace

import pytest

from cardtable.service.server.hosts import host_check
from cardtable.service.server.settings import Settings
from tests.support.processes import eventually, free_port
from tests.support.raw_http import JSON, RPC, request


def test_the_page_has_a_strict_policy_and_nothing_outside_it_is_served(local_server):
    status, headers, body = request(local_server, "GET", "/")
    assert status == 200 and "<main" in body and headers["x-content-type-options"] == "nosniff"
    assert (
        "default-src 'none'" in headers["content-security-policy"]
        and "unsafe" not in headers["content-security-policy"]
    )
    assert request(local_server, "GET", "/main.js")[1]["content-type"].startswith("text/javascript")
    for path in ("/../app.py", "/%2e%2e/app.py", "/nothing", "/a%00b"):
        assert request(local_server, "GET", path)[0] == 404


@pytest.mark.parametrize(
    ("body", "headers", "status", "words"),
    [
        ('{"matchid": "x"}', JSON, 400, "matchid"),
        ("{", JSON, 400, "not a valid GetStateRequest"),
        (b"\xff", JSON, 400, "not a valid GetStateRequest"),
        ("[" * 50_000, JSON, 400, "not a valid GetStateRequest"),
        (b"\xff", {"content-type": "application/proto"}, 400, "not a valid GetStateRequest"),
        ("{}", {"content-type": "application/x-www-form-urlencoded"}, 415, "application/json"),
        ("{}", {"content-type": "application/grpc"}, 415, "port of its own"),
        (" " * 70_000, JSON, 400, "in JSON may have 65536 bytes"),
        ("{}", JSON | {"user-agent": b"\xff\xfe"}, 401, "token"),
        ("{}", JSON | {"authorization": b"Bearer \xff"}, 400, "match_id is required"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_bad_request_is_explained(local_server, body, headers, status, words):
    got, _, text = request(local_server, "POST", f"{RPC}GetState", body, headers)
    assert (got, words in text) == (status, True), text


def test_only_listed_origins_may_call_with_whatever_headers_they_add(serve, local_server):
    server = serve(
        "--cors-origins", "https://App.example.com:443/", "--cors-origins", "http://localhost:5173", web=True
    )
    headers = "authorization,x-grpc-web,sentry-trace,baggage"
    asking = {"access-control-request-method": "POST", "access-control-request-headers": headers}
    status, answer, _ = request(server, "OPTIONS", f"{RPC}GetState", None, asking | {"origin": "http://localhost:5173"})
    assert (status, answer["access-control-allow-headers"]) == (200, headers)

    def allowed(target, origin):
        return request(target, "OPTIONS", f"{RPC}GetState", None, asking | {"origin": origin})[1].get(
            "access-control-allow-origin"
        )

    assert allowed(server, "https://app.example.com") == "https://app.example.com"
    assert allowed(server, "https://other.example.com") is allowed(local_server, "https://app.example.com") is None
    status, headers, _ = request(server, "POST", f"{RPC}ListMatches", "{}", JSON | {"origin": "http://localhost:5173"})
    assert status == 401 and "grpc-status-details-bin" in headers["access-control-expose-headers"]


def statuses_for(server, host):
    headers = JSON | {"host": host, "origin": f"http://{host}"}
    calls = (("GET", "/", None), ("POST", f"{RPC}ListGames", "{}"), ("GET", "/healthz", None))
    return [request(server, *call, headers)[0] for call in calls]


def test_a_server_on_loopback_answers_only_to_names_that_cannot_be_rebound(local_server):
    for host in (
        "localhost",
        "LocalHost:8080",
        "localhost.",
        "app.localhost:1",
        "127.0.0.1",
        "[::1]:80",
        "10.0.2.2:80",
    ):
        assert statuses_for(local_server, host) == [200] * 3, host
    for host in ("evil.example:8080", "localhost.evil.example", "127.0.0.1.evil.example", "evillocalhost", ""):
        assert statuses_for(local_server, host) == [421, 421, 200], host


def test_more_names_can_be_allowed_and_the_metrics_port_goes_by_them_too(serve):
    metrics = SimpleNamespace(http_port=free_port())
    server = serve("--allowed-hosts", "Cards.example, .tunnel.example", "--metrics-port", metrics.http_port, web=True)
    for host, status in (("cards.example:443", 200), ("a.tunnel.example", 200), ("a.cards.example", 421)):
        assert statuses_for(server, host) == [status, status, 200]
        got, _, text = request(metrics, "GET", "/metrics", None, {"host": host})
        assert (got, "--allowed-hosts" in text) == (status, status == 421)


def test_a_server_that_is_not_on_loopback_answers_to_any_name_unless_given_some():
    assert host_check(Settings(host="0.0.0.0"))("cards.example")
    assert not host_check(Settings(host="0.0.0.0", allowed_hosts=("other.example",)))("cards.example")


def test_the_web_table_can_be_dropped_while_connect_stays(serve):
    server = serve("--web-table", "off", web=True)
    assert [request(server, "GET", path)[0] for path in ("/", "/main.js", "/healthz")] == [404, 404, 200]
    assert request(server, "POST", f"{RPC}ListGames", "{}", JSON)[0] == 200


def test_both_ports_share_one_rate_limit(serve):
    server = serve("--rate-limit", "1", web=True)
    server.api.ListGames(), server.api.ListGames()
    replies = [request(server, "POST", f"{RPC}ListGames", "{}", JSON) for _ in range(3)]
    refusal = json.loads(next(body for status, _, body in replies if status == 429))
    assert [detail["type"] for detail in refusal["details"]] == ["google.rpc.ErrorInfo", "google.rpc.RetryInfo"]


def test_workers_serve_it_over_tls_and_it_drains(serve, redis, prefix, certificate):
    flags = ["--tls-cert", certificate[0], "--tls-key", certificate[1], "--drain-delay", "1s"]
    server = serve(*flags, "--workers", 2, "--redis", redis.url, "--redis-prefix", prefix, web=True)
    context = ssl.create_default_context(cafile=certificate[0])
    assert request(server, "GET", "/healthz", context=context)[0] == 200
    server.popen.terminate()
    eventually(lambda: request(server, "GET", "/healthz", context=context)[0] == 503, "the port to say that it drains")
    assert server.popen.wait(30) == 0
