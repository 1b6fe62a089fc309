import json
import threading
from contextlib import closing
from http.client import HTTPConnection

from socialrl.learner.cluster import Cluster
from socialrl.learner.server import Server
from socialrl.learner.service import Service


def test_a_refusal_reaches_a_caller_that_is_still_sending():
    with Server("127.0.0.1", 0, "the-token", Service(Cluster())) as server:
        threading.Thread(target=server.handle_request, daemon=True).start()
        with closing(HTTPConnection("127.0.0.1", server.server_port)) as connection:
            connection.request("POST", "/learner/open", b" " * (32 << 20), {"Authorization": "Bearer another"})
            answer = connection.getresponse()
            assert answer.status == 401
            assert "SOCIALRL_TOKEN" in json.load(answer)["error"]["message"]
