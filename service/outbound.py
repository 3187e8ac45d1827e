"""The server's own HTTP requests. They go only to addresses that the operator gave, so no redirect is followed."""

from collections.abc import Mapping

import pyqwest


class RefusedError(Exception):
    """The answer was not a success. The message is its status."""


FAILURES = (RefusedError, OSError, RuntimeError, pyqwest.ReadError, pyqwest.WriteError, pyqwest.StreamError)


class Outbound:
    def __init__(self, timeout: float) -> None:
        self._transport = pyqwest.HTTPTransport(
            tls_include_system_certs=True,
            timeout=timeout,
            pool_max_idle_per_host=32,
            use_system_dns=True,
            follow_redirects=False,
            enable_otel=False,
        )
        self._client = pyqwest.Client(self._transport)

    async def get_text(self, url: str) -> str:
        reply = await self._client.get(url)
        _require_success(reply.status)
        return reply.text()

    async def post(self, url: str, headers: Mapping[str, str], body: bytes) -> None:
        """The answer's body is not read."""
        async with self._client.stream("POST", url, headers=headers, content=body) as reply:
            _require_success(reply.status)

    async def close(self) -> None:
        await self._transport.aclose()


def _require_success(status: int) -> None:
    if not 200 <= status < 300:
        raise RefusedError(f"HTTP {status}")
