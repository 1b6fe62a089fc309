"""One seat at `gym serve`, over OpenEnv's protocol. OpenEnv's own client would bring a web framework into a trainer."""

import json
from contextlib import suppress
from typing import Any, Self

from websockets.asyncio.client import ClientConnection, connect
from websockets.exceptions import ConnectionClosed, InvalidStatus, WebSocketException

from .address import GymError, Outage, credentials, locate, unreachable
from .pulling import refusal

# An episode ends with these through no fault of the caller's arguments: a model's outage, and the server's limits.
LOST = ("EXECUTION_ERROR", "SESSION_ERROR", "CAPACITY_REACHED")


class Session:
    def __init__(self, connection: ClientConnection) -> None:
        self.connection = connection

    @classmethod
    async def open(cls, url: str | None, token: str | None) -> Self:
        address = locate(url)
        try:
            # No pings and no deadline: a trainer that is sampling does not run its event loop.
            connection = await connect(
                address.geturl().replace("http", "ws", 1) + "/ws",
                additional_headers=credentials(token),
                proxy=None,
                ping_interval=None,
                open_timeout=None,
                max_size=None,
            )
        except InvalidStatus as refused:
            raise refusal(refused.response.status_code, refused.response.body) from None
        except (OSError, WebSocketException) as cause:
            raise unreachable(address, cause) from None
        return cls(connection)

    async def ask(self, kind: str, data: dict[str, Any]) -> dict[str, Any]:
        with suppress(ConnectionClosed):  # the gym's last frame says why
            await self.connection.send(json.dumps({"type": kind, "data": data}))
        try:
            answer = json.loads(await self.connection.recv())
        except ConnectionClosed as cause:
            raise Outage(f"the gym closed the session: {cause}") from None
        if answer["type"] == "error":
            raise (Outage if answer["data"]["code"] in LOST else GymError)(answer["data"]["message"])
        return answer["data"]

    async def close(self) -> None:
        await self.connection.close()
