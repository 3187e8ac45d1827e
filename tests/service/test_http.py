import json
import ssl

import pytest

from tests.support.processes import eventually
from tests.support.raw_http import JSON, RPC, request


def test_the_page_has_a_strict_policy_and_nothing_outside_it_is_served(memory_server):
    status, headers, body = request(memory_server, "GET", "/")
    assert status == 200 and "<main" in body and headers["x-content-type-options"] == "nosniff"
    assert (
        "default-src 'none'" in headers["content-security-policy"]
        and "unsafe" not in headers["content-security-policy"]
    )
    assert request(memory_server, "GET", "/main.js")[1]["content-type"].startswith("text/javascript")
    for path in ("/../app.py", "/%2e%2e/app.py", "/nothing", "/a%00b"):
        assert request(memory_server, "GET", path)[0] == 404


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
def test_a_bad_request_is_explained(memory_server, body, headers, status, words):
    got, _, text = request(memory_server, "POST", f"{RPC}GetState", body, headers)
    assert (got, words in text) == (status, True), text


def test_only_listed_origins_may_call_and_no_page_is_the_admin(serve, memory_server):
    server = serve("--cors-origins", "https://App.example.com:443/, http://localhost:5173", web=True)
    asking = {"access-control-request-method": "POST", "access-control-request-headers": "authorization,x-grpc-web"}

    def allowed(target, origin):
        return request(target, "OPTIONS", f"{RPC}GetState", None, asking | {"origin": origin})[1].get(
            "access-control-allow-origin"
        )

    assert allowed(server, "https://app.example.com") == "https://app.example.com"
    assert allowed(server, "https://other.example.com") is allowed(memory_server, "https://app.example.com") is None
    status, headers, _ = request(server, "POST", f"{RPC}ListMatches", "{}", JSON | {"origin": "http://localhost:5173"})
    assert status == 403 and "grpc-status-details-bin" in headers["access-control-expose-headers"]
    assert request(server, "POST", f"{RPC}ListMatches", "{}", JSON)[0] == 200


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
