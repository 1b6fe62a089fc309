"""OpenAI's chat completions, with vLLM's token ids and the version of the policy."""

import math
import random
from typing import Any

from . import Refusal
from .models import Model
from .sampling import Reply

DEFAULT_MAX_TOKENS = 512
UNSUPPORTED = ("response_format", "tools", "stream", "stop", "logit_bias")


def number(body: dict[str, Any], key: str, default: float, low: float, high: float = math.inf) -> float:
    value = default if body.get(key) is None else body[key]
    if not isinstance(value, int | float) or not low <= value <= high:
        raise Refusal(f"{key} must be a number from {low} to {high}")
    return value


def check_shape(body: dict[str, Any]) -> None:
    """What can be checked without the model."""
    for key in UNSUPPORTED:
        if body.get(key):
            raise Refusal(f"unsupported_parameter: {key}. Sampling here is never constrained, so that log-probs are exact")
    messages = body.get("messages")
    if not isinstance(messages, list) or not messages or not isinstance(body.get("model"), str):
        raise Refusal("a request needs a model and a list of messages")
    if not all(isinstance(m, dict) and isinstance(m.get("role"), str) and isinstance(m.get("content"), str) for m in messages):
        raise Refusal("each message needs a role and a content, as text")
    number(body, "n", 1, 1, 1)


def read_request(body: dict[str, Any], model: Model) -> Reply:
    try:
        prompt = model.chat.prompt(body["messages"], **body.get("chat_template_kwargs") or {})
    except Exception as error:  # a template raises whatever it likes
        raise Refusal(f"the chat template refuses these messages: {error}") from error
    room = model.context - len(prompt) if model.context else math.inf
    if room < 1:
        raise Refusal(f"the prompt of {len(prompt)} tokens fills the context length of {model.context}")
    cap = number(body, "max_tokens", number(body, "max_completion_tokens", DEFAULT_MAX_TOKENS, 1), 1)
    return Reply(
        body["messages"],
        prompt,
        max_tokens=int(min(room, cap)),
        chance=random.Random(None if body.get("seed") is None else number(body, "seed", 0, -math.inf)),
        temperature=number(body, "temperature", 1, 0, 100),
        top_p=number(body, "top_p", 1, 0, 1),
        top_k=int(number(body, "top_k", 0, -1)),
    )


def write_response(body: dict[str, Any], reply: Reply, model: Model, snapshot: str, version: int | None) -> dict[str, Any]:
    choice = {"index": 0, "message": {"role": "assistant", "content": model.chat.text(reply.ids)}, "finish_reason": reply.finish}
    response: dict[str, Any] = {
        "object": "chat.completion",
        "model": snapshot,
        "policy_version": version,
        "choices": [choice],
        "usage": {
            "prompt_tokens": len(reply.prompt),
            "completion_tokens": len(reply.ids),
            "total_tokens": len(reply.prompt) + len(reply.ids),
            "prompt_tokens_details": {"cached_tokens": reply.reused},
        },
    }
    if body.get("return_token_ids"):
        response["prompt_token_ids"], choice["token_ids"] = reply.prompt, reply.ids
    if body.get("logprobs"):
        pairs = zip(reply.ids, reply.logprobs, strict=True)
        choice["logprobs"] = {"content": [{"token": f"token_id:{token}", "logprob": logprob} for token, logprob in pairs]}
    return response
