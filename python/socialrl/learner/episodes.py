"""A seat's conversation as sequences of token ids to train on."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import torch

from . import Refusal
from .chat import Chat, Message


@dataclass
class Sequence:
    ids: list[int] = field(default_factory=list)
    own: list[bool] = field(default_factory=list)  # the trainee wrote this token


@dataclass
class Episode:
    """One sequence, unless the chat template or the tokenizer rewrote what went before a turn."""

    sequences: list[Sequence] = field(default_factory=list)
    logprobs: list[float] = field(default_factory=list)  # of the own tokens, as they were sampled
    reward: float = 0
    advantage: float = 0
    teacher: str = ""
    # What an objective has worked out for each own token.
    notes: dict[str, torch.Tensor] = field(default_factory=dict)

    def add_turn(self, prompt: list[int], reply: list[int]) -> None:
        if not self.sequences or prompt[: len(self.sequences[-1].ids)] != self.sequences[-1].ids:
            self.sequences.append(Sequence())
        last = self.sequences[-1]
        last.own += [False] * (len(prompt) - len(last.ids)) + [True] * len(reply)
        last.ids = prompt + reply

    @property
    def own_tokens(self) -> int:
        return sum(sum(sequence.own) for sequence in self.sequences)

    @property
    def longest(self) -> int:
        return max(len(sequence.ids) for sequence in self.sequences)


def taught(segments: list[Message], chat: Chat) -> Episode:
    """From text: each reply follows the very prompt that the model would have been sent."""
    episode = Episode()
    for i, segment in enumerate(segments):
        if segment["role"] == "assistant":
            episode.add_turn(chat.prompt(segments[:i]), chat.reply(segment["content"]))
    return episode


def played(sample: dict[str, Any], version: int) -> Episode:
    """From the recorded ids alone. Tokenising the text again could split it otherwise than it was sampled."""
    episode = Episode(reward=sample["reward"], advantage=sample.get("advantage", 0), teacher=sample.get("teacher", ""))
    so_far: list[int] = []
    for segment in sample["segments"]:
        ids = segment.get("token_ids", [])
        if segment["role"] != "assistant":
            so_far = ids if segment.get("restart") else so_far + ids
            continue
        if not so_far or not ids or len(segment.get("logprobs", [])) != len(ids):
            raise Refusal("a reply was recorded without token ids and log-probs: sample from this service, or from vLLM")
        if segment.get("policy_version") != version:
            raise Refusal(f"a reply is of policy version {segment.get('policy_version')}, and the weights are at {version}", 409)
        episode.add_turn(so_far, ids)
        episode.logprobs += segment["logprobs"]
        so_far = so_far + ids
    return episode


class Batch:
    """Whole episodes, padded on the right. A tensor "by token" has their own tokens in order, and no others."""

    def __init__(self, episodes: list[Episode], device: torch.device) -> None:
        self.episodes, self.device = episodes, device
        sequences = [sequence for episode in episodes for sequence in episode.sequences]
        width = max(episode.longest for episode in episodes)
        ids = torch.tensor([s.ids + [0] * (width - len(s.ids)) for s in sequences], device=device)
        own = torch.tensor([s.own + [False] * (width - len(s.own)) for s in sequences], device=device)
        # Attention is causal, so padding on the right needs no mask.
        self.inputs, self.before_own = ids[:, :-1], own[:, 1:]
        self.targets = ids[:, 1:][self.before_own]

    def split(self, by_token: torch.Tensor) -> Iterator[tuple[Episode, torch.Tensor]]:
        return zip(self.episodes, by_token.split([episode.own_tokens for episode in self.episodes]), strict=True)

    def note(self, name: str, by_token: torch.Tensor) -> None:
        for episode, part in self.split(by_token.detach()):
            episode.notes[name] = part

    def noted(self, name: str) -> torch.Tensor:
        return torch.cat([episode.notes[name] for episode in self.episodes])

    def sampled_logprobs(self) -> torch.Tensor:
        return torch.tensor([logprob for episode in self.episodes for logprob in episode.logprobs], device=self.device)


def batches(episodes: list[Episode], tokens: int, device: torch.device) -> Iterator[Batch]:
    """Each holds at most that many tokens with its padding, or else one episode."""
    chosen: list[Episode] = []
    for episode in sorted(episodes, key=lambda e: e.longest):
        if chosen and episode.longest * sum(len(e.sequences) for e in [*chosen, episode]) > tokens:
            yield Batch(chosen, device)
            chosen = []
        chosen.append(episode)
    if chosen:
        yield Batch(chosen, device)
