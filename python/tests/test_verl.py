"""The loop under verl's own classes. It needs verl's environment: `make test-verl`."""

import asyncio
import shlex
import subprocess
import sys

import pytest
import torch
from hydra import compose, initialize_config_dir
from serving import WALK, chatml_tokenizer, examples, haggle, messages_in, model_named, serve
from transformers import Qwen3Config
from verl import DataProto
from verl.experimental.agent_loop.agent_loop import AgentLoopWorker
from verl.trainer.ppo.core_algos import compute_gae_advantage_return
from verl.trainer.ppo.utils import create_rl_dataset, need_critic, need_reference_policy
from verl.utils.config import validate_config
from verl.utils.dataset.rl_dataset import collate_fn
from verl.workers.rollout.replica import TokenOutput

import socialrl

TOKENIZER = chatml_tokenizer()


class Sampler:
    """Stands in for vLLM."""

    def __init__(self, write=haggle):
        self.write, self.calls = write, 0

    async def generate(self, request_id, prompt_ids, sampling_params):
        self.calls += 1
        ids = [*TOKENIZER.encode(self.write(messages_in(TOKENIZER, prompt_ids))), TOKENIZER.eos_token_id]
        ids = ids[: sampling_params["max_tokens"]]
        steps = {"min_global_steps": self.calls, "max_global_steps": self.calls}
        return TokenOutput(token_ids=ids, log_probs=[-0.5] * len(ids), extra_fields=steps)


@pytest.fixture
def launch(tmp_path, monkeypatch):
    """Makes the folder as docs/verl.md does, and reads its config with a generated model in place of the paper's."""
    monkeypatch.setattr("datasets.config.HF_DATASETS_CACHE", tmp_path / "cache")
    monkeypatch.setattr("socialrl.verl.loop.PAUSES", [0] * 4)
    model = tmp_path / "model"
    TOKENIZER.save_pretrained(model)
    Qwen3Config(architectures=["Qwen3ForCausalLM"], vocab_size=len(TOKENIZER)).save_pretrained(model)

    def configure(served, *overrides):
        command = examples("verl.md", "sh")[2].replace("http://head:8642", served.url)
        subprocess.run([sys.executable, *shlex.split(command)[1:], "--train", "2"], cwd=tmp_path, check=True)
        paths = [f"actor_rollout_ref.model.path={model}", f"critic.model.path={model}", "data.max_prompt_length=3000"]
        with initialize_config_dir(str(tmp_path / "launch"), version_base=None):
            return compose("ppo", [*paths, *overrides])

    return configure


def generate(config, sampler, samples=4):
    dataset = create_rl_dataset(config.data.train_files, config.data, TOKENIZER, None)
    batch = DataProto.from_single_dict(collate_fn([dataset[i] for i in range(samples)]))

    async def work():
        return await AgentLoopWorker(config, sampler).generate_sequences(batch)

    return asyncio.run(work())


def test_verl_accepts_the_launch_config(tmp_path, launch):
    with serve(tmp_path) as served:
        config = launch(served)
    validate_config(config, need_reference_policy(config), need_critic(config))
    assert need_critic(config)
    assert not config.trainer.use_v1, "the worker under test is the one that is launched"
    assert len(create_rl_dataset(config.data.val_files, config.data, TOKENIZER, None)) == 120


def test_gae_gives_the_reward_to_every_token_of_the_trainees(tmp_path, launch):
    with serve(tmp_path) as served:
        config = launch(served)
        output = generate(config, sampler := Sampler())
    batch, mask = output.batch, output.batch["response_mask"]
    rewards = batch["rm_scores"].sum(dim=1)
    assert sorted(rewards.tolist()) == pytest.approx(sorted(seat["reward"] for seat in served.trainees()))
    assert rewards.max() > 0
    assert (batch["rm_scores"] * mask).sum(dim=1).equal(rewards)

    values = torch.rand(mask.shape) + 100 * (1 - mask)  # junk where the gym spoke
    _, returns = compute_gae_advantage_return(batch["rm_scores"], values, mask, config.algorithm.gamma, config.algorithm.lam)
    replies = ["".join(s["content"] + "<|im_end|>" for s in seat["conversation"][2::2]) for seat in served.trainees()]
    assert (mask.diff() == 1).any(), "the gym spoke between replies"
    for i, own in enumerate(mask.bool()):
        assert torch.allclose(returns[i][own], rewards[i], atol=1e-4)
        assert TOKENIZER.decode(batch["responses"][i][own]) in replies
    assert batch["rollout_log_probs"].equal(-0.5 * mask)
    extra = output.non_tensor_batch
    assert sorted(extra["utility"]) == sorted(seat["utility"] for seat in served.trainees())
    assert (extra["min_global_steps"].min(), extra["max_global_steps"].max()) == (1, sampler.calls)


def test_rambling_forfeits_within_the_response_length(tmp_path, launch):
    with serve(tmp_path) as served:
        batch = generate(launch(served, "data.max_response_length=1200"), Sampler(lambda _: WALK + " " * 500), 1).batch
    assert batch["responses"].shape == (1, 1200)
    assert served.episodes()[0]["end"] == "forfeit"


def test_a_lost_episode_is_played_again_and_never_rewarded(tmp_path, launch):
    failures = [None]
    opponent = model_named("flaky", tmp_path, lambda messages: failures.pop() if failures else haggle(messages))
    with opponent, serve(tmp_path, "--opponents", "flaky") as served:
        config = launch(served)
        reward = generate(config, Sampler(), 1).batch["rm_scores"].sum()
        assert [episode["status"] for episode in served.episodes()] == ["error", "ok"]
        assert reward == pytest.approx(served.trainees()[1]["reward"])
        failures += [None] * 4
        with pytest.raises(socialrl.Outage, match="lost 4 times"):
            generate(config, Sampler(), 1)


def test_a_prompt_that_verl_would_cut_is_an_error(tmp_path, launch):
    with serve(tmp_path) as served, pytest.raises(socialrl.GymError, match="max_prompt_length"):
        generate(launch(served, "data.max_prompt_length=100"), Sampler(), 1)
