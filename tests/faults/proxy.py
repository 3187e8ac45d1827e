"""A loopback TCP proxy in front of Redis, which can lose the replies to commands that Redis has run."""

import asyncio
import contextlib

from tests.support.processes import free_port


class LossyProxy:
    def __init__(self, target_port):
        self.port, self.target_port = free_port(), target_port
        self.to_drop = 0
        """How many of the coming commits lose their reply."""
        self.dropped = 0
        self._writers = set()

    async def __aenter__(self):
        self._server = await asyncio.start_server(self._relay, "127.0.0.1", self.port)
        return self

    async def __aexit__(self, *error):
        self._server.close()
        for writer in self._writers:
            writer.close()
        await asyncio.sleep(0.05)

    async def _relay(self, client_reader, client_writer):
        doomed = False

        async def requests():
            nonlocal doomed
            while data := await client_reader.read(65536):
                if self.to_drop and data.count(b"\r\nplaying\r\n"):
                    self.to_drop, doomed = self.to_drop - 1, True
                redis_writer.write(data)

        async def replies():
            while data := await redis_reader.read(65536):
                if doomed:
                    self.dropped += 1
                    if self.dropped % 2:  # by turns, the connection breaks or goes silent
                        return
                else:
                    client_writer.write(data)

        with contextlib.closing(client_writer), contextlib.suppress(OSError):
            redis_reader, redis_writer = await asyncio.open_connection("127.0.0.1", self.target_port)
            self._writers |= {client_writer, redis_writer}
            with contextlib.closing(redis_writer):
                pumps = [asyncio.create_task(requests()), asyncio.create_task(replies())]
                await asyncio.wait(pumps, return_when=asyncio.FIRST_COMPLETED)
                for pump in pumps:
                    pump.cancel()
                await asyncio.gather(*pumps, return_exceptions=True)
