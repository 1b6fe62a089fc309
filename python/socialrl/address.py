"""Where `gym serve` is, and how a call to it can fail."""

import os
from urllib.parse import SplitResult, urlsplit

USUAL_URL = "http://127.0.0.1:8642"


class GymError(Exception):
    """The gym refused a call, or could not finish it."""


class Outage(GymError):
    """An episode was lost through no fault of the trainee's. It has no reward, and must not be trained on as 0."""


def locate(url: str | None) -> SplitResult:
    url = url or os.environ.get("GYM_URL") or USUAL_URL
    address = urlsplit(url.rstrip("/"))
    if address.scheme not in ("http", "https") or not address.hostname or address.username is not None:
        raise GymError(f"the gym's URL must look like {USUAL_URL}, with any token in GYM_TOKEN")
    return address


def credentials(token: str | None) -> dict[str, str]:
    token = (token or os.environ.get("GYM_TOKEN", "")).strip()
    return {"Authorization": f"Bearer {token}"} if token else {}


def unreachable(address: SplitResult, cause: Exception) -> Outage:
    return Outage(f"no gym answers at {address.geturl()} ({cause}): start `gym serve`, or set GYM_URL to its address")
