"""A relay on loopback in front of PostgreSQL, which counts round trips and can add a network's delay."""

import asyncio
import threading
from contextlib import contextmanager, suppress
from urllib.parse import urlsplit

_WAITS = (b"Q", b"S", b"H")  # The messages after which a client waits: Query, Sync and Flush.


class Relay:
    """`seconds` is added in each direction."""

    def __init__(self, url, seconds):
        self._port, self._seconds = urlsplit(url).port, seconds
        self.url = None
        self.round_trips = 0
        self.bytes_read = 0  # By the clients.

    async def serve(self, client_reader, client_writer):
        with suppress(OSError, asyncio.CancelledError):
            reader, writer = await asyncio.open_connection("127.0.0.1", self._port)
            await asyncio.gather(
                self._pass_on(client_reader, writer, self._counter()),
                self._pass_on(reader, client_writer, self._count_bytes),
            )
        client_writer.close()

    async def _pass_on(self, reader, writer, note):
        loop, chunks = asyncio.get_running_loop(), asyncio.Queue()

        async def deliver():
            while True:
                due, chunk = await chunks.get()
                if due > loop.time():
                    await asyncio.sleep(due - loop.time())
                if not chunk:
                    return
                writer.write(chunk)

        delivery = asyncio.create_task(deliver())
        try:
            while chunk := await reader.read(2**20):
                note(chunk)
                chunks.put_nowait((loop.time() + self._seconds, chunk))
            chunks.put_nowait((0, b""))
            await delivery
        finally:
            delivery.cancel()
            writer.close()

    def _count_bytes(self, chunk):
        self.bytes_read += len(chunk)

    def _counter(self):
        unread = bytearray(b"_")  # The first message has no type.

        def note(chunk):
            unread.extend(chunk)
            while len(unread) >= 5 and len(unread) > (length := int.from_bytes(unread[1:5])):
                self.round_trips += bytes(unread[:1]) in _WAITS
                del unread[: length + 1]

        return note


@contextmanager
def relayed(url, seconds=0.0):
    relay, loop = Relay(url, seconds), asyncio.new_event_loop()
    server = loop.run_until_complete(asyncio.start_server(relay.serve, "127.0.0.1", 0))
    own = url.replace(f":{urlsplit(url).port}/", f":{server.sockets[0].getsockname()[1]}/")
    relay.url = own + ("&" if "?" in url else "?") + "sslmode=disable&gssencmode=disable"
    thread = threading.Thread(target=loop.run_forever)
    thread.start()

    async def stop():
        server.close()
        others = asyncio.all_tasks() - {asyncio.current_task()}
        for task in others:
            task.cancel()
        await asyncio.gather(*others, return_exceptions=True)

    try:
        yield relay
    finally:
        asyncio.run_coroutine_threadsafe(stop(), loop).result()
        loop.call_soon_threadsafe(loop.stop)
        thread.join()
        loop.close()
