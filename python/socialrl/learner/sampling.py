"""Replies in batches, each token with the log-probability under which it was drawn."""

import random
from dataclasses import dataclass, field
from typing import Any

import torch

from . import Refusal
from .attention_cache import Memory, Past, batched, is_plain, unbatched
from .chat import Message
from .forward import only_at
from .models import Model, autocast

# Tokens that a batch's cache has room for. It is then made again, without the replies that have ended.
STRETCH = 48


@dataclass
class Reply:
    """One request, and its answer as it grows."""

    messages: list[Message]
    prompt: list[int]
    max_tokens: int
    chance: random.Random
    temperature: float = 1
    top_p: float = 1
    top_k: int = 0

    ids: list[int] = field(default_factory=list)
    logprobs: list[float] = field(default_factory=list)
    finish: str = ""
    reused: int = 0  # prompt tokens that were not computed again
    past: Past = field(default_factory=lambda: Past([], []))


def draw(replies: list[Reply], logits: torch.Tensor, stop_ids: set[int]) -> None:
    """Adds a token to each reply. Its chance comes from the reply's own seed, whatever else is in the batch."""
    temperatures = torch.tensor([r.temperature or 1.0 for r in replies], device=logits.device)
    logprobs = torch.log_softmax(logits.float() / temperatures[:, None], -1)
    if logprobs.isnan().any():
        raise Refusal("the model's outputs are not finite: its weights have diverged", 500)
    for row, reply in enumerate(replies):
        if reply.top_k > 0 or reply.top_p < 1:
            logprobs[row] = truncated(logprobs[row], reply.top_k, reply.top_p)
    chosen = logprobs.argmax(-1)
    if any(r.temperature for r in replies):
        cumulative = logprobs.exp().double().cumsum(-1)
        points = cumulative.new_tensor([[r.chance.random()] for r in replies]) * cumulative[:, -1:]
        sampled = torch.searchsorted(cumulative, points, right=True)[:, 0]
        chosen = torch.where(torch.tensor([r.temperature > 0 for r in replies], device=logits.device), sampled, chosen)
    for reply, token, logprob in zip(replies, chosen.tolist(), logprobs.gather(1, chosen[:, None])[:, 0].tolist(), strict=True):
        reply.ids.append(token)
        reply.logprobs.append(logprob)
        reply.finish = "stop" if token in stop_ids else "length" if len(reply.ids) == reply.max_tokens else ""


def truncated(logprobs: torch.Tensor, top_k: int, top_p: float) -> torch.Tensor:
    ranked, order = logprobs.sort(descending=True)
    cut = ranked.exp().cumsum(0) - ranked.exp() >= top_p
    cut[0], cut[top_k if top_k > 0 else len(cut) :] = False, True
    return logprobs.index_fill(0, order[cut], -torch.inf).log_softmax(0)


@torch.no_grad()
def sample(name: str, model: Model, replies: list[Reply], memory: Memory) -> None:
    """Finishes the replies. name tells this model's conversations from others' in the memory."""
    with autocast(model.network.device):
        if not is_plain(model.network):
            for reply in replies:
                sample_alone(model, reply)
            return
        draw(
            replies, torch.cat([read_prompt(model, r, memory.take(name, r.messages[:-1])) for r in replies]), model.chat.stop_ids
        )
        while unfinished := [reply for reply in replies if not reply.finish]:
            decode(model, unfinished)
    for reply in replies:
        memory.keep(name, [*reply.messages, {"content": model.chat.text(reply.ids)}], reply.past)


def last_logits(network: Any, ids: list[int], cache: Any) -> Any:
    with only_at(network, (slice(None), -1)):
        return network(input_ids=torch.tensor([ids], device=network.device), cache=cache, use_cache=True)


def read_prompt(model: Model, reply: Reply, past: Past) -> torch.Tensor:
    """Prompts are read one at a time, since they differ too much in length to pad."""
    cache = past.cache_for(reply.prompt)
    reply.reused = cache.get_seq_length()
    logits = last_logits(model.network, reply.prompt[reply.reused :], cache).logits[0]
    reply.past = Past(reply.prompt, [(layer.keys, layer.values) for layer in cache.layers])
    return logits


def decode(model: Model, replies: list[Reply]) -> None:
    """Goes on for a stretch, or until half the replies have ended."""
    device = model.network.device
    positions = torch.tensor([[len(reply.past.ids)] for reply in replies], device=device)
    cache = batched([reply.past for reply in replies], STRETCH)
    longest = cache.get_seq_length()
    visible = torch.arange(longest + STRETCH, device=device) >= longest - positions
    going = list(range(len(replies)))
    for step in range(STRETCH):
        logits = model.network(
            input_ids=torch.tensor([reply.ids[-1:] for reply in replies], device=device),
            attention_mask=visible[:, : longest + step + 1],
            position_ids=(positions + step).clamp(max=(model.context or longest + STRETCH) - 1),  # an ended reply runs on idly
            cache=cache,
            use_cache=True,
        ).logits[going, -1]
        draw([replies[row] for row in going], logits, model.chat.stop_ids)
        was_going, going = going, [row for row in going if not replies[row].finish]
        over = step == STRETCH - 1 or 2 * len(going) <= len(replies)
        for row in was_going:
            if over or replies[row].finish:
                replies[row].past = unbatched(cache, row, replies[row].prompt + replies[row].ids[:-1])
        if over:
            return


def sample_alone(model: Model, reply: Reply) -> None:
    """The slow way, for a model whose cache is its own affair. One that returns none reads everything again."""
    cache = None
    while not reply.finish:
        output = last_logits(model.network, reply.prompt + reply.ids if cache is None else reply.ids[-1:], cache)
        draw([reply], output.logits[0], model.chat.stop_ids)
        cache = getattr(output, "cache", None)
