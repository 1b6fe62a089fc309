"""The commands. Every process runs each one, and the first one's result is the answer."""

import gc
import math
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import groupby
from pathlib import Path
from typing import Any

import torch

from . import PROTOCOL, Refusal, scratch
from .attention_cache import Memory
from .cluster import Cluster
from .completions import read_request, write_response
from .critic import Critic
from .models import Model, open_model, playing_dtype, snapshot
from .sampling import Reply, sample
from .settings import Settings
from .trainee import Trainee, read_state
from .update import update

# The model's name, in a request for the weights being trained. Any other is the folder of a checkpoint.
CURRENT = "current"

Body = dict[str, Any]
Answer = tuple[int, Body]


def refused(refusal: Refusal) -> Answer:
    return refusal.status, {"error": {"message": str(refusal)}}


class Service:
    def __init__(self, cluster: Cluster) -> None:
        self.cluster = cluster
        self.opened: Trainee | None = None
        self.session = ""
        self.snapshot = CURRENT
        self.memory = Memory(0)

    @property
    def trainee(self) -> Trainee:
        if self.opened is None:
            raise Refusal("no model is open: the learner has been restarted, so resume the run", 404)
        return self.opened

    def run(self, command: str, body: Body) -> Answer:
        try:
            if command == "open":
                return 200, self.open(body)
            if body.get("session") != self.session and self.opened:
                raise Refusal("another run has taken this learner over: give each run its own", 409)
            self.memory = Memory(self.trainee.settings.sample_batch)  # it may be stale, and the space is needed
            work = {"update": self.update, "save": self.save, "load": self.load}[command]
            return 200, work(body) | {"policy_version": self.trainee.version}
        except Refusal as refusal:
            return refused(refusal)

    def release(self) -> None:
        """Two models may not fit at once."""
        self.opened = None
        gc.collect()

    def open(self, body: Body) -> Body:
        if body.get("protocol") != PROTOCOL:
            raise Refusal("this gym and this socialrl package are of different releases: install both from one checkout")
        settings, seed = Settings.read(body["settings"]), body.get("seed", 0)
        device = self.cluster.device if settings.device == "auto" else torch.device(settings.device)
        if device.type == "cuda" and not torch.cuda.is_available():
            raise Refusal('device = "cuda", but PyTorch finds no GPU')
        self.release()
        self.session, self.snapshot, self.memory = body.get("session", ""), CURRENT, Memory(settings.sample_batch)

        def open_here() -> None:
            torch.manual_seed(seed)
            if not body.get("train"):
                self.opened = Trainee(open_model(settings.model, device, playing_dtype(device)), settings, self.cluster, seed)
                self.opened.version = read_state(settings.model).get("policy_version", 0)
                self.snapshot = snapshot(settings.model, self.opened.policy.network)
            elif settings.model == scratch.NAME:
                self.opened = Trainee(scratch.make_model(body["conversations"], settings, device), settings, self.cluster, seed)
            else:
                self.opened = Trainee.load(settings.model, settings, self.cluster, seed, device)
                if settings.critic:  # a bad one is found now, and not after hours of other stages
                    Critic(self.opened.policy, settings)

        self.cluster.together(open_here)
        return {"policy_version": self.trainee.version, "processes": self.cluster.size, "context": self.trainee.policy.context}

    def update(self, body: Body) -> Body:
        figures = update(self.trainee, body)
        if self.trainee.policy.network.device.type == "cuda":
            figures["peak_memory_gb"] = torch.cuda.max_memory_allocated() / 1e9
        return {"figures": {name: value if math.isfinite(value) else None for name, value in figures.items()}}

    def shared_folder(self, body: Body) -> Path:
        if not all(self.cluster.gather(Path(body["folder"]).is_dir())):
            raise Refusal(f"the learner finds no folder {body['folder']}: every machine must see the run's folder at that path")
        return Path(body["folder"])

    def save(self, body: Body) -> Body:
        save = self.trainee.save_policy if body.get("policy_only") else self.trainee.save
        folder = self.shared_folder(body)
        self.cluster.together(lambda: save(folder))  # so that the answer waits for every process's files
        return {}

    def load(self, body: Body) -> Body:
        folder = str(self.shared_folder(body))
        settings, seed, device = self.trainee.settings, self.trainee.seed, self.trainee.policy.network.device
        self.release()

        def load_here() -> None:
            self.opened = Trainee.load(folder, settings, self.cluster, seed, device)

        self.cluster.together(load_here)
        return {}

    def complete(self, bodies: list[Body]) -> list[Answer]:
        """A conversation stays with one process, which has its earlier turns in memory."""
        mine = [
            i
            for i, body in enumerate(bodies)
            if zlib.crc32(ascii(body["messages"][0]).encode()) % self.cluster.size == self.cluster.rank
        ]
        answers: dict[int, Answer] = {}
        for name, group in groupby(sorted(mine, key=lambda i: bodies[i]["model"]), key=lambda i: bodies[i]["model"]):
            asked = {i: bodies[i] for i in group}
            try:
                answers |= self.complete_with(name, asked)
            except Refusal as refusal:
                answers |= dict.fromkeys(asked, refused(refusal))
        for theirs in self.cluster.gather(answers):
            answers |= theirs
        return [answers[i] for i in range(len(bodies))]

    @contextmanager
    def using(self, name: str) -> Iterator[tuple[Model, str, int | None]]:
        """Yields a model with its snapshot and its version."""
        if name == CURRENT:
            yield self.trainee.policy, self.snapshot, self.trainee.version
            return
        with self.trainee.shelf.using(name) as model:
            yield model, Path(name).name, read_state(name).get("policy_version")

    def complete_with(self, name: str, bodies: dict[int, Body]) -> dict[int, Answer]:
        answers: dict[int, Answer] = {}
        replies: dict[int, Reply] = {}
        with self.using(name) as (model, weights, version):
            for i, body in bodies.items():
                try:
                    if body.get("policy_version", version) != version:
                        raise Refusal(
                            f"the request is for policy version {body['policy_version']}, and the weights are at {version}"
                        )
                    replies[i] = read_request(body, model)
                except Refusal as refusal:
                    answers[i] = refused(refusal)
            waiting, size = list(replies.values()), self.trainee.settings.sample_batch
            for first in range(0, len(waiting), size):
                sample(name, model, waiting[first : first + size], self.memory)
            return answers | {i: (200, write_response(bodies[i], reply, model, weights, version)) for i, reply in replies.items()}
