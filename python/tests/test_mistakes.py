"""Mistakes that other multi-turn trainers have made. Those about outages and groups are the gym's, and tested in Go."""

import pytest
import torch
from conftest import OPENING, Gym, settings_for

from socialrl.learner import Refusal
from socialrl.learner.completions import check_shape
from socialrl.learner.episodes import Batch, Episode, Sequence, episode_from_ids, episode_from_text
from socialrl.learner.objectives.distill import reverse_kl, top_k_and_tail
from socialrl.learner.objectives.ppo import PPO, gae_returns

CPU = torch.device("cpu")


def test_trained_ids_are_the_sampled_ids_even_for_an_unusual_split(gym):
    chat, text = gym.state.policy.chat, "They offer"
    unusual = [token for letter in text for token in chat.encode(letter)] + [chat.end_of_turn_id]
    assert chat.text(unusual) == text and unusual != chat.reply(text)
    sent = {"prompt_ids": chat.prompt(OPENING), "response_ids": unusual, "mask": [1] * len(unusual)}
    sample = {"sequences": [sent | {"logprobs": [-1.0] * len(unusual)}], "policy_versions": [0], "reward": 1, "advantage": 0}
    assert Batch([episode_from_ids(sample, 0)], CPU).labels.tolist() == unusual


def test_a_template_that_rewrites_history_splits_the_sequence_and_is_counted(gym):
    chat = gym.state.policy.chat
    segments = [
        *OPENING,
        {"role": "assistant", "content": "<think>hm</think>No."},
        OPENING[1],
        {"role": "assistant", "content": "Yes."},
    ]
    assert len(episode_from_text(segments, chat).sequences) == 1
    assert gym.update("sft", [{"segments": segments}])["split_sequences"] == 0

    chat.tokenizer.chat_template = chat.tokenizer.chat_template.replace("m.content", "m.content.split('</think>')[-1]")
    first, second = episode_from_text(segments, chat).sequences
    assert first.ids == chat.prompt(OPENING) + chat.reply("<think>hm</think>No.")
    assert second.ids == chat.prompt(segments[:4]) + chat.reply("Yes.")
    assert sum(second.loss_mask) == len(chat.reply("Yes."))
    assert gym.update("sft", [{"segments": segments}])["split_sequences"] == 1


class JunkCritic:
    """Has a value for every position, as a critic of its own does, and junk wherever the trainee did not write."""

    body = True

    def __init__(self, junk):
        self.junk = junk

    def __call__(self, batch, _):
        return torch.where(batch.loss_mask, 0.3, self.junk)[batch.loss_mask]


@pytest.mark.parametrize("trailing", [0, 3])
@pytest.mark.parametrize("junk", [0.0, torch.nan])
def test_the_reward_crosses_the_opponents_tokens(trailing, junk):
    loss_mask = [False] + [bool(bit) for bit in (1, 1, 0, 0, 1, 1)] + [False] * trailing
    episode = Episode([Sequence(list(range(len(loss_mask))), loss_mask)], reward=1)
    metrics = PPO(None, None, settings_for("none"), critic=JunkCritic(junk), critic_only=True).compute_loss(Batch([episode], CPU))
    assert episode.returns.tolist() == [1, 1, 1, 1]
    assert episode.advantages.tolist() == pytest.approx([0.7] * 4)
    assert metrics["loss"].tolist() == pytest.approx([0.7**2 / 2] * 4)


def test_the_reward_crosses_a_split_too():
    episode = Episode([Sequence([1, 2, 3], [False, True, True]), Sequence([1, 4, 5, 6], [False, False, False, True])], reward=1)
    PPO(None, None, settings_for("none", gae_lambda=0.5), critic=JunkCritic(9.0), critic_only=True).compute_loss(
        Batch([episode], CPU)
    )
    assert episode.returns.tolist() == pytest.approx([0.475, 0.65, 1])
    assert gae_returns([0.2, 0.4, 0.7], 1, 0) == [0.4, 0.7, 1]


def test_recomputed_at_the_sampling_temperature_the_ratio_is_one(gym):
    gym.update("grpo", [gym.play(9)])  # so that an adapter is no longer zero

    def first_step(sampling, temperature):
        samples = [gym.play(seed, turns=3, **sampling) for seed in range(4)]
        return gym.send("update", **gym.request("grpo", samples, settings={"temperature": temperature}))[1]

    metrics = first_step({"temperature": 0.6}, 0.6)["figures"]
    assert metrics["step_kl"] < 1e-6 and metrics["clip_share"] == 0
    before = gym.weights()
    assert "not this policy's" in first_step({"temperature": 0.6}, 1)["error"]["message"]
    assert "not this policy's" in first_step({"temperature": 0.6, "top_p": 0.5}, 0.6)["error"]["message"]
    assert torch.equal(before, gym.weights())


@pytest.mark.parametrize("method", ["distill", "ppo"])
def test_distillation_and_the_critics_warm_up_refuse_another_samplers_episodes(gym, base, method):
    samples = [gym.play(seed, turns=3, temperature=0.6) | {"teacher": base} for seed in range(4)]

    def update(temperature):
        return gym.send("update", **gym.request(method, samples, settings={"temperature": temperature}, critic_only=True))

    assert "not this policy's" in update(1)[1]["error"]["message"]
    assert update(0.6)[0] == 200


def test_scoring_a_reply_gives_the_log_probs_that_it_was_sampled_with(gym):
    sampled = [answer for _, answer in gym.ask({"temperature": 2}, {"temperature": 2, "seed": 1, "max_tokens": 3})]
    choices = [answer["choices"][0] for answer in sampled]
    scored = gym.command("score", messages=OPENING, replies=[choice["token_ids"] for choice in choices], temperature=2)
    assert scored["prompt_ids"] == sampled[0]["prompt_token_ids"]
    for choice, logprobs in zip(choices, scored["logprobs"], strict=True):
        assert logprobs == pytest.approx([entry["logprob"] for entry in choice["logprobs"]["content"]], abs=1e-4)
    assert "model lacks" in gym.send("score", messages=OPENING, replies=[[10**6]], temperature=1)[1]["error"]["message"]


def test_sampling_is_never_constrained():
    with pytest.raises(Refusal, match="never constrained"):
        check_shape({"model": "current", "messages": OPENING, "response_format": {"type": "json_object"}})


def test_stale_weights_are_refused(gym):
    old = gym.play(0)
    gym.update("grpo", [old])
    before = gym.weights()
    status, answer = gym.send("update", **gym.request("grpo", [gym.play(1), old], step=2))
    assert status == 409 and "policy version 0, and the weights are at 1" in answer["error"]["message"]
    assert torch.equal(before, gym.weights())
    (stale, _), (fresh, answer) = gym.ask({"policy_version": 0}, {"policy_version": 1})
    assert (stale, fresh, answer["policy_version"]) == (400, 200, 1)


def test_the_sampler_forgets_what_old_weights_computed(base):
    gym = Gym(model=base, learning_rate=0.01)
    sample = gym.play(0, turns=1)
    gym.update("grpo", [sample])
    [(_, answer)] = gym.ask({"messages": sample["messages"]})
    assert answer["usage"]["prompt_tokens_details"]["cached_tokens"] == 0


def kl(student, teacher, k):
    top = teacher.topk(k).indices
    return reverse_kl(top_k_and_tail(student, top), top_k_and_tail(teacher, top))


def test_with_its_tail_a_top_k_sum_is_a_kl():
    torch.manual_seed(0)
    student, teacher = (3 * torch.randn(2, 500, 40)).log_softmax(-1)
    exact = (student.exp() * (student - teacher)).sum(-1)
    assert (kl(student, teacher, 5) >= 0).all() and (kl(student, teacher, 5) <= exact + 1e-5).all()
    assert kl(teacher, teacher, 5).abs().max() < 1e-6
    assert torch.allclose(kl(student, teacher, 40), exact, atol=1e-5)

    outside = torch.ones_like(teacher).scatter(-1, teacher.topk(5).indices, 0)
    losses = torch.stack([kl((teacher + escape * outside).log_softmax(-1), teacher, 5) for escape in (0, 1, 2, 4)])
    assert (losses.diff(dim=0) > 0).all()


def test_the_kl_has_a_finite_gradient_when_there_is_no_tail():
    logits = torch.randn(3, 8, requires_grad=True)
    kl(logits.log_softmax(-1), torch.randn(3, 8).log_softmax(-1), 8).sum().backward()
    assert logits.grad.isfinite().all() and logits.grad.abs().sum() > 0
