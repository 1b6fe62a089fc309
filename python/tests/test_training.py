from pathlib import Path

import pytest
import torch
import transformers
from conftest import OPENING, TEXT, Gym, lesson

from socialrl.learner import PROTOCOL, Refusal
from socialrl.learner.episodes import Batch, episode_from_ids
from socialrl.learner.forward import label_logprobs
from socialrl.learner.objectives.policy_gradient import clipped_surrogate
from socialrl.merge import merge


def test_sft_is_the_cross_entropy_of_the_trainees_tokens_alone(gym):
    policy, replies = gym.state.policy, ["Yes.", TEXT[0][2] * 2]
    prompt, total, tokens = policy.chat.prompt(OPENING), 0, 0
    for reply in map(policy.chat.reply, replies):
        loss = policy.network(input_ids=torch.tensor([prompt + reply]), labels=torch.tensor([[-100] * len(prompt) + reply])).loss
        total, tokens = total + loss.item() * len(reply), tokens + len(reply)
    metrics = gym.update("sft", [lesson(reply) for reply in replies])
    assert metrics["loss"] == pytest.approx(total / tokens, rel=1e-4)
    assert metrics["trained_tokens"] == tokens


def test_a_model_from_scratch_learns_a_reply():
    gym = Gym(model="scratch", width=32, learning_rate=0.01, epochs=40)
    gym.update("sft", [lesson()])
    [(_, answer)] = gym.ask({"temperature": 0, "max_tokens": 30})
    assert (answer["choices"][0]["message"]["content"], answer["choices"][0]["finish_reason"]) == (TEXT[0][2], "stop")


@pytest.mark.parametrize("method", ["ppo", "grpo"])
def test_the_rewarded_episode_grows_likelier(gym, method):
    samples = [gym.play(0, reward=1), gym.play(1, reward=-1)]

    def likelihoods():
        batches = [Batch([episode_from_ids(sample, 0)], torch.device("cpu")) for sample in samples]
        return [label_logprobs(gym.state.policy.network, batch)[0].sum().item() for batch in batches]

    good, bad = likelihoods()
    gym.update(method, samples, settings={"learning_rate": 1e-4})
    assert likelihoods()[0] > good and likelihoods()[1] < bad


def test_a_critic_that_lags_moves_no_policy(gym):
    before = gym.weights()
    metrics = gym.update("ppo", [gym.play(seed, reward=1) for seed in range(3)])
    assert metrics["value_loss"] == pytest.approx(0.5)
    assert torch.equal(before, gym.weights())


def test_the_clips_are_separate():
    ratios = torch.tensor([1.25, 1.3, 0.5, 0.75, 2]).requires_grad_()
    metrics = clipped_surrogate(ratios.log(), torch.tensor([1, 1, 1, -1, -1]), 0.2, 0.28)
    assert metrics["loss"].tolist() == pytest.approx([-1.25, -1.28, -0.5, 0.8, 2])
    metrics["loss"].sum().backward()
    assert (ratios.grad == 0).tolist() == metrics["clip_share"].tolist() == [False, True, False, True, False]


@pytest.mark.parametrize("own_model", [False, True])
def test_a_warm_up_trains_the_critic_and_not_the_policy(gym, base, own_model):
    gym = Gym(**gym.settings | {"critic": base if own_model else "", "critic_rate": 0.003})
    samples, before = [gym.play(seed) for seed in range(2)], gym.weights()
    losses = [gym.update("ppo", samples, step=step, critic_only=True)["value_loss"] for step in range(1, 12)]
    assert losses[0] == pytest.approx(0.5) and losses[-1] < 0.2
    assert torch.equal(before, gym.weights()) and gym.state.version == 0
    assert any(name.startswith("body") for name in gym.state.critic.trainable_parameters()) == own_model


def test_the_schedule_starts_when_the_critics_warm_up_ends(gym):
    before = gym.weights()
    gym.update("ppo", gym.win_and_lose(0), step=5, critic_warmup=4, settings={"warmup_steps": 9})
    assert (gym.weights() - before).abs().max() == pytest.approx(0.01 / 10, rel=0.01)  # Adam's first step is its rate


def test_the_kl_term_pulls_toward_the_start(gym, tmp_path):
    start = gym.save(tmp_path / "start")
    settings = {"kl_weight": 1, "learning_rate": 0}
    assert gym.update("grpo", [gym.play(0)], settings=settings, start=start)["start_kl"] < 1e-6
    gym.update("sft", [lesson()])
    neutral = gym.play(0, reward=0.5)
    metrics = gym.update("grpo", [neutral], settings=settings, start=start)
    assert metrics["loss"] == pytest.approx(metrics["start_kl"]) and metrics["start_kl"] > 1e-3 and metrics["grad_norm"] > 0


@pytest.mark.parametrize("teacher_rank", [0, 4])
def test_distillation_moves_toward_each_episodes_own_teacher(gym, base, tmp_path, teacher_rank):
    start, trained = gym.save(tmp_path / "start"), Gym(model=base, lora_rank=teacher_rank, learning_rate=0.01, epochs=3)
    trained.update("sft", [lesson()])
    teacher = trained.save(tmp_path / "teacher")

    def distill(checkpoint, step, rate):
        samples = [gym.play(seed, turns=1) | {"teacher": checkpoint} for seed in range(6)]
        return gym.update("distill", samples, step=step, settings={"learning_rate": rate})["teacher_kl"]

    assert distill(start, 1, 0) < 1e-6
    losses = [distill(teacher, step, 0.003) for step in range(1, 16)]
    assert losses[-1] < 0.7 * losses[0]
    shares_base = teacher_rank > 0 and gym.settings["lora_rank"] > 0
    assert (teacher in [path for path, _ in gym.state.model_cache.adapters]) == shares_base


def test_a_checkpoint_plays_as_it_did_while_training_goes_on(gym, tmp_path):
    gym.update("sft", [lesson()])
    [(_, then)], folder = gym.ask({}), gym.save(tmp_path / "then")
    gym.update("sft", [lesson("No.")], step=2)
    size = len(gym.weights())
    (_, frozen), (_, now) = gym.ask({"model": folder}, {})
    assert frozen["choices"] == then["choices"] != now["choices"]
    assert (frozen["policy_version"], now["policy_version"], len(gym.weights())) == (1, 2, size)


@pytest.mark.parametrize("own_model", [False, True])
def test_a_loaded_learner_goes_on_exactly(gym, base, tmp_path, own_model):
    settings = gym.settings | {"critic": base if own_model else ""}
    first, second = Gym(**settings), Gym(**settings)
    first.update("ppo", first.win_and_lose(0))
    second.command("load", folder=first.save(tmp_path / "saved"))
    for one in (first, second):
        one.update("ppo", one.win_and_lose(1), step=2)
    assert torch.equal(first.weights(), second.weights())


def test_a_checkpoint_from_before_fsdp_goes_on_as_it_then_did():
    """Two processes of commit bcd194a wrote it, and went on to these losses. The second depends on Adam's stored state."""
    gym = Gym(model="scratch", learning_rate=0.01)
    gym.command("load", folder=str(Path(__file__).with_name("testdata") / "protocol-2"))
    losses = [gym.update("sft", [lesson("Yes.")], step=step)["loss"] for step in (2, 3)]
    assert losses == pytest.approx([5.449008, 4.955748], abs=1e-4)


def test_how_a_minibatch_is_cut_changes_nothing(gym):
    samples = [gym.play(seed, turns=1 + seed % 3, reward=seed % 2) for seed in range(5)]
    whole, cut = (Gym(**gym.settings).update("ppo", samples, settings={"batch_tokens": tokens}) for tokens in (9999, 1))
    assert whole == pytest.approx(cut, abs=1e-5)


def test_a_loss_that_is_not_finite_changes_no_weight(gym):
    before = gym.weights()
    metrics = gym.update("grpo", [gym.play(0) | {"advantage": float("inf")}])
    assert metrics["loss"] is None and metrics["grad_norm"] is None
    assert torch.equal(before, gym.weights())


def test_inference_needs_only_a_model_and_a_batch_size(gym, base):
    [(_, while_training)] = gym.ask({})
    gym.command("open", protocol=PROTOCOL, settings={"model": base, "sample_batch": 4})
    [(status, answer)] = gym.ask({})
    assert status == 200 and answer["choices"][0]["token_ids"] == while_training["choices"][0]["token_ids"]


def test_refusals_name_their_cause(gym, tmp_path):
    def cause(name, **body):
        status, answer = gym.send(name, **body)
        assert 400 <= status < 500
        return answer["error"]["message"]

    stranger = Gym(model="scratch", vocabulary=270).save(tmp_path / "stranger")
    assert "another tokenizer" in cause("update", **gym.request("distill", [gym.play(0) | {"teacher": stranger}]))
    assert "every machine must see" in cause("save", folder=str(tmp_path / "absent"))
    assert "another run has taken" in cause("save", folder=str(tmp_path), session="earlier")
    assert "different releases" in cause("open", protocol=PROTOCOL + 1)
    bad_critic = gym.settings | {"critic": stranger}
    assert "has another tokenizer" in cause("open", protocol=PROTOCOL, settings=bad_critic, train=True)
    assert "cannot open" in cause("open", protocol=PROTOCOL, settings={"model": str(tmp_path)})


def test_a_merged_folder_is_a_plain_model_that_plays_as_the_checkpoint(gym, tmp_path):
    gym.update("sft", [lesson()])
    out, checkpoint = tmp_path / "merged", gym.save(tmp_path / "checkpoint")
    merge(checkpoint, out, torch.float32)
    ids = transformers.AutoTokenizer.from_pretrained(out).apply_chat_template(
        OPENING, add_generation_prompt=True, return_tensors="pt"
    )
    plain = transformers.AutoModelForCausalLM.from_pretrained(out)
    assert torch.allclose(plain(**ids).logits, gym.state.policy.network(**ids).logits, atol=1e-4)
    assert not (out / "adapter_config.json").exists()
    assert not (out / "Modelfile").exists(), "Ollama has no rule for this tokenizer"
    with pytest.raises(Refusal, match="already holds something"):
        merge(checkpoint, out, torch.float32)
