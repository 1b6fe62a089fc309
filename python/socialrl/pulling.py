"""Finished episodes from `gym serve`, as they are played."""

import json
import logging
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing
from http.client import HTTPConnection, HTTPException, HTTPResponse, HTTPSConnection
from typing import Any

from .address import GymError, credentials, locate, unreachable

Episode = dict[str, Any]
log = logging.getLogger("socialrl")


def pull(
    url: str | None = None, *, token: str | None = None, include_errors: bool = False, **request: object
) -> Iterator[Episode]:
    """Yields the episodes of a request: games, agent, opponents, n, seed, split, group and so on.

    One that ended in an error has no reward, and is skipped with a warning unless include_errors is set. A stream
    that stops early raises GymError. The gym stops playing when the iterator is closed or dropped.
    """
    address = locate(url)
    with closing((HTTPSConnection if address.scheme == "https" else HTTPConnection)(address.netloc)) as connection:
        try:
            headers = {"Content-Type": "application/json"} | credentials(token)
            connection.request("POST", address.path + "/v1/episodes", json.dumps(request), headers)
            response = connection.getresponse()
        except (OSError, HTTPException) as cause:
            raise unreachable(address, cause) from None
        if response.status != 200:
            raise refusal(response.status, response.read())
        for episode in _episodes(response):
            if include_errors or _scored(episode):
                yield episode


def pull_groups(url: str | None = None, *, group: int, token: str | None = None, **request: Any) -> Iterator[list[Episode]]:
    """Yields the scored episodes of each group, which share a start, once all of the group has been played."""
    waiting: dict[str, list[Episode]] = defaultdict(list)
    for episode in pull(url, token=token, include_errors=True, group=group, **request):
        waiting[episode["group"]].append(episode)
        if len(waiting[episode["group"]]) == group:
            members = sorted(waiting.pop(episode["group"]), key=lambda member: member["index"])
            if scored := list(filter(_scored, members)):
                yield scored


def refusal(status: int, body: bytes | bytearray) -> GymError:
    try:
        return GymError(json.loads(body)["error"])
    except (ValueError, KeyError, TypeError):
        return GymError(f"status {status} from a server that may not be the gym: {bytes(body[:200])!r}")


def _episodes(response: HTTPResponse) -> Iterator[Episode]:
    rest = b""
    try:
        while received := response.read1(1 << 16):  # readline would take a broken stream for a finished one
            *lines, rest = (rest + received).split(b"\n")
            for episode in map(json.loads, lines):
                if "id" not in episode:
                    raise GymError(f"the stream stopped early: {episode.get('error')}")
                yield episode
    except (OSError, HTTPException, ValueError) as cause:
        raise GymError(f"the stream broke off ({cause!r}): the gym stopped, or went unread for its --idle limit") from None


def _scored(episode: Episode) -> bool:
    if episode["status"] != "ok":
        log.warning("episode %s is left out: %s", episode["id"], episode["error"])
    return episode["status"] == "ok"
