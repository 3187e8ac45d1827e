"""Everything on the HTTP port: the API, the web table's files, and a health check."""

from collections.abc import Callable

from starlette.datastructures import Headers, MutableHeaders
from starlette.exceptions import HTTPException
from starlette.middleware.cors import CORSMiddleware
from starlette.responses import PlainTextResponse
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from cardtable.service.overload.turnstile import Turnstile
from cardtable.service.rpc.connect import METHODS, PATH, RpcApplication, address_of
from cardtable.service.server import hosts
from cardtable.service.server.settings import Settings

_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"
)
_PAGE_HEADERS = {
    "content-security-policy": _POLICY,
    "x-content-type-options": "nosniff",
    "referrer-policy": "no-referrer",
    "cache-control": "no-cache",  # so that an upgrade never mixes old files with new
}
_REPLY_HEADERS = ("grpc-status", "grpc-message", "grpc-status-details-bin")


def make_app(rpc: RpcApplication, turnstile: Turnstile, settings: Settings, is_healthy: Callable[[], bool]) -> ASGIApp:
    files = StaticFiles(packages=[("cardtable.web", "static")], html=True)
    is_our_host = hosts.host_check(settings)

    async def pages(scope: Scope, receive: Receive, send: Send) -> None:
        async def send_guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_PAGE_HEADERS)
            await send(message)

        try:
            if settings.web_table == "off":
                raise HTTPException(404, "This server has no web table.")
            if not await turnstile.enter(address_of(scope)):
                raise HTTPException(503, "This server is too busy. Try again in a moment.")
            await files(scope, receive, send_guarded)
        except HTTPException as error:
            await PlainTextResponse(f"{error.detail}\n", error.status_code)(scope, receive, send_guarded)

    async def route(scope: Scope, receive: Receive, send: Send) -> None:
        handler: ASGIApp = pages
        if scope["path"] == "/healthz":  # under any name, since a balancer's check has one of its own
            handler = PlainTextResponse("serving\n") if is_healthy() else PlainTextResponse("not serving\n", 503)
        elif not is_our_host(Headers(scope=scope).get("host", "")):
            handler = PlainTextResponse(hosts.REFUSAL, 421)
        elif scope["path"].startswith(PATH):
            handler = _refusal(scope) or rpc
        await handler(scope, receive, send)

    if not settings.cors_origins:
        return route
    return CORSMiddleware(
        route,
        allow_origins=settings.cors_origins,
        allow_methods=("GET", "POST"),
        allow_headers=("*",),  # tracing libraries add their own
        expose_headers=_REPLY_HEADERS,
        max_age=7200,
    )


def _refusal(scope: Scope) -> ASGIApp | None:
    """For the mistakes that connectrpc would answer with no explanation."""
    if (method := METHODS.get(scope["path"])) is None:
        return PlainTextResponse("This port serves these RPCs:\n" + "".join(f"{path}\n" for path in METHODS), 404)
    if scope["method"] != "POST":
        return None if scope["query_string"] else PlainTextResponse("Send a POST.\n", 405, {"allow": "POST"})
    kind = Headers(scope=scope).get("content-type", "").partition(";")[0].strip().lower()
    if kind.partition("+")[0] in ("application/connect", "application/grpc-web"):
        return None
    if kind in ("application/json", "application/proto"):
        advice = f"{method.name} is a stream: send application/connect+json, with the message in Connect's envelope.\n"
        return PlainTextResponse(advice, 415) if method.server_streaming else None
    return PlainTextResponse(
        "Send content-type application/json or application/proto (Connect), or application/grpc-web+proto.\n"
        "Native gRPC has a port of its own, and grpc-web-text is not served.\n",
        415,
    )
