import random
from collections import Counter

import pytest
import torch
import transformers
from conftest import OPENING, Gym

from socialrl.learner import forward, sampling
from socialrl.learner.chat import Chat
from socialrl.learner.episodes import Batch, episode_from_ids
from socialrl.learner.sampling import Generation, sample_next_tokens

SMALL = {"hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 4, "initializer_range": 0.3}
GROUPED = SMALL | {"intermediate_size": 48, "num_key_value_heads": 2, "head_dim": 8}
ARCHITECTURES = {
    "qwen3": GROUPED,
    "gpt2": SMALL,  # learnt positions, dropout, and no Linear layers
    "gemma2": GROUPED | {"sliding_window": 5},  # a window, and capped logits
    "mamba": {"hidden_size": 32, "num_hidden_layers": 2, "state_size": 4},  # no attention at all
}


@pytest.fixture(params=ARCHITECTURES)
def other(request, base, tmp_path):
    tokenizer = transformers.AutoTokenizer.from_pretrained(base)
    ids = {"vocab_size": len(tokenizer), "bos_token_id": 0, "eos_token_id": 0, "pad_token_id": 1}
    torch.manual_seed(0)
    config = transformers.AutoConfig.for_model(request.param, **ids, **ARCHITECTURES[request.param])
    transformers.AutoModelForCausalLM.from_config(config).save_pretrained(tmp_path)
    tokenizer.save_pretrained(tmp_path)
    targets = ["in_proj"] if request.param == "mamba" else []
    return Gym(model=str(tmp_path), lora_rank=2, lora_targets=targets, learning_rate=0.01, gradient_checkpointing=True)


def test_other_architectures_sample_as_they_train(other):
    for step in (1, 2):
        metrics = other.update("ppo", other.win_and_lose(0, turns=3), step=step)
        assert metrics["step_kl"] < 1e-6 and metrics["grad_norm"] > 0


def test_logits_in_chunks_give_the_models_own_log_probs_and_gradients(other, monkeypatch):
    network, batch = other.state.policy.network, Batch([episode_from_ids(other.play(0, turns=3), 0)], torch.device("cpu"))
    weights = [weight for weight in network.parameters() if weight.requires_grad]
    whole = forward.at_labels(network(input_ids=batch.input_ids).logits[batch.loss_mask].log_softmax(-1), batch.labels)

    rows, decoder_runs = [], []
    monkeypatch.setattr(forward, "CHUNK_LOGITS", 4 * network.config.vocab_size)
    network.get_output_embeddings().register_forward_hook(lambda _, __, logits: rows.append(logits.shape[1]))
    network.get_input_embeddings().register_forward_hook(lambda *_: decoder_runs.append(1))
    chunked, _ = forward.label_logprobs(network, batch)
    torch.testing.assert_close(chunked, whole)
    torch.testing.assert_close(*(torch.autograd.grad(logprobs.mean(), weights) for logprobs in (chunked, whole)))
    assert len(whole) > 8 and max(rows) == 4 and len(decoder_runs) == 1


def exact_logprobs(network, answer):
    prompt = answer["prompt_token_ids"]
    ids = torch.tensor([prompt + answer["choices"][0]["token_ids"]])
    exact = network(input_ids=ids).logits[0, len(prompt) - 1 : -1].log_softmax(-1).gather(1, ids[0, len(prompt) :, None])
    return pytest.approx(exact[:, 0].tolist(), abs=1e-3)


def test_a_batch_gives_what_the_model_gives_for_each_alone(other):
    requests = [
        {"messages": [OPENING[0], {"role": "user", "content": "They offer $150. " * n}], "seed": n, "max_tokens": cap}
        for n, cap in enumerate([60, 1, 7, 55, 3])
    ]
    for request, (_, answer) in zip(requests, other.ask(*requests), strict=True):
        choice = answer["choices"][0]
        assert [entry["logprob"] for entry in choice["logprobs"]["content"]] == exact_logprobs(other.state.policy.network, answer)
        assert (choice["finish_reason"] == "stop") == (choice["token_ids"][-1] == 0)
        assert choice["finish_reason"] == "stop" or len(choice["token_ids"]) == request["max_tokens"]
        assert other.ask(request)[0][1]["choices"][0]["token_ids"] == choice["token_ids"]


def test_prompts_of_unequal_pasts_and_lengths_can_share_a_pass(other, monkeypatch):
    monkeypatch.setattr(sampling, "PREFILL_PADDING", 100)
    conversations = [[OPENING[0]] for _ in range(3)]
    for repeats in ([1, 4, 2], [3, 1, 5], [2, 2, 1]):
        for messages, n in zip(conversations, repeats, strict=True):
            messages.append({"role": "user", "content": "They offer $150. " * n})
        answers = other.ask(*({"messages": messages, "seed": 1, "max_tokens": 3} for messages in conversations))
        for messages, (_, answer) in zip(conversations, answers, strict=True):
            choice = answer["choices"][0]
            assert [entry["logprob"] for entry in choice["logprobs"]["content"]] == exact_logprobs(
                other.state.policy.network, answer
            )
            messages.append(choice["message"])


def test_a_later_turn_reads_only_what_is_new(gym):
    [(_, first)] = gym.ask({})
    [(_, second)] = gym.ask({"messages": [*OPENING, first["choices"][0]["message"], OPENING[1]]})
    assert second["usage"]["prompt_tokens_details"]["cached_tokens"] >= first["usage"]["prompt_tokens"]


@pytest.mark.parametrize(
    ("options", "want"),
    [
        ({}, [0.1, 0.6, 0.3, 0]),
        ({"temperature": 0.5}, [1 / 46, 36 / 46, 9 / 46, 0]),
        ({"temperature": 0}, [0, 1, 0, 0]),
        ({"top_k": 2}, [0, 2 / 3, 1 / 3, 0]),
        ({"top_p": 0.5}, [0, 1, 0, 0]),
    ],
)
def test_tokens_come_as_often_as_they_should(options, want):
    replies = [Generation([], [], 9, random.Random(seed), **options) for seed in range(2000)]
    sample_next_tokens(replies, torch.tensor([0.1, 0.6, 0.3, 0]).log().repeat(len(replies), 1), set())
    counts = Counter(reply.ids[0] for reply in replies)
    assert [counts[token] / len(replies) for token in range(4)] == pytest.approx(want, abs=0.03)


def test_one_bad_request_does_not_spoil_its_batch(gym):
    long = [{"role": "user", "content": "7 " * 20000}]
    answers = gym.ask({"messages": long}, {"temperature": "hot"}, {"model": "/no/such/checkpoint"}, {})
    assert [status for status, _ in answers] == [400, 400, 400, 200]
    assert "context length" in answers[0][1]["error"]["message"]


def test_templates_that_lack_something(base):
    tokenizer = transformers.AutoTokenizer.from_pretrained(base)
    whole = tokenizer.chat_template
    for template in (None, "{% if messages[0].role == 'system' %}{{ raise_exception('no') }}{% endif %}" + whole):
        tokenizer.chat_template = template
        chat = Chat(tokenizer)
        assert all(message["content"] in tokenizer.decode(chat.prompt(OPENING)) for message in OPENING)
        assert chat.reply("Yes")[-1] == tokenizer.eos_token_id
