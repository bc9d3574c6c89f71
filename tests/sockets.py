"""A websocket client that talks to the ASGI application in this process. Channels' own needs Daphne installed."""

import asyncio
import json

from asgiref.testing import ApplicationCommunicator

PATIENCE_S = 60


class Socket(ApplicationCommunicator):
    def __init__(self, path, cookie, origin):
        from animestudio.asgi import application

        headers = [(b"host", b"testserver"), (b"cookie", cookie.encode())]
        if origin:
            headers.append((b"origin", origin.encode()))
        super().__init__(application, {"type": "websocket", "path": path, "headers": headers, "query_string": b""})
        self.accepted = False

    async def connect(self):
        await self.send_input({"type": "websocket.connect"})
        self.accepted = (await self._next_event())["type"] == "websocket.accept"

    async def send(self, message):
        """Send bytes or text as they are, and anything else as JSON."""
        if not isinstance(message, bytes | str):
            message = json.dumps(message)
        await self.send_input({"type": "websocket.receive", "bytes" if isinstance(message, bytes) else "text": message})

    async def receive(self):
        """The next frame: bytes, parsed JSON, or {"closed": code}."""
        event = await self._next_event()
        if event["type"] == "websocket.close":
            return {"closed": event.get("code")}
        return event["bytes"] if event.get("text") is None else json.loads(event["text"])

    async def _next_event(self):
        """Raises at once if the consumer fails, where asgiref would first wait out the time."""
        event = asyncio.ensure_future(self.output_queue.get())
        await asyncio.wait([event, self.future], timeout=PATIENCE_S, return_when=asyncio.FIRST_COMPLETED)
        if event.done():
            return event.result()
        event.cancel()
        raise (self.future.done() and self.future.exception()) or TimeoutError("The socket sent nothing")

    async def close(self):
        if not self.future.done():
            await self.send_input({"type": "websocket.disconnect", "code": 1000})
        await self.wait(PATIENCE_S)
