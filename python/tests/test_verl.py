"""The loop under verl's own classes. It needs verl's environment: `make test-verl`."""

import shlex
import subprocess
import sys

import pytest
import torch
from hydra import compose, initialize_config_dir
from serving import WALK, chatml_tokenizer, examples, haggle, messages_in, model_named, serve
from transformers import Qwen3Config
from verl.trainer.ppo.utils import need_critic, need_reference_policy
from verl.utils.config import validate_config
from verl.workers.rollout.replica import TokenOutput
from verl_on_cpu import Queue, start_trainer

import socialrl

TOKENIZER = chatml_tokenizer()
LONG_PROMPTS = "data.max_prompt_length=3000", "actor_rollout_ref.rollout.max_model_len=9144"  # since its tokens are bytes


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


@pytest.fixture(autouse=True)
def queue(monkeypatch):
    return Queue(monkeypatch)


@pytest.fixture
def launch(tmp_path, monkeypatch):
    """Makes the folder as docs/trainers.md does, and reads its config with a generated model in place of the paper's."""
    monkeypatch.setattr("datasets.config.HF_DATASETS_CACHE", tmp_path / "cache")
    monkeypatch.setattr("socialrl.verl.loop.PAUSES", [0] * 4)
    model = tmp_path / "model"
    TOKENIZER.save_pretrained(model)
    Qwen3Config(architectures=["Qwen3ForCausalLM"], vocab_size=len(TOKENIZER)).save_pretrained(model)

    def configure(served, *overrides):
        command = examples("trainers.md", "sh")[0].splitlines()[0].replace("http://head:8642", served.url)
        subprocess.run([sys.executable, *shlex.split(command)[1:], "--train", "2", "--val", "2"], cwd=tmp_path, check=True)
        paths = [f"actor_rollout_ref.model.path={model}", f"critic.model.path={model}", "data.dataloader_num_workers=0"]
        with initialize_config_dir(str(tmp_path / "launch"), version_base=None):
            return compose("ppo", [*paths, *overrides])

    return configure


def play(config, sampler, episodes=4):
    """Returns the trainer, and the keys of a step's episodes."""
    config.data.train_batch_size = episodes
    trainer = start_trainer(config, sampler)
    trainer.prepare_step()
    return trainer, trainer.replay_buffer.sample(global_steps=1, partition_id="train", batch_size=episodes)[0]


def test_verl_accepts_the_launch_config(tmp_path, launch):
    with serve(tmp_path) as served:
        config = launch(served)
    validate_config(config, need_reference_policy(config), need_critic(config))
    assert need_critic(config)
    assert config.trainer.use_v1, "the trainer under test is the one that is launched"
    assert config.actor_rollout_ref.rollout.max_model_len == config.data.max_prompt_length + config.data.max_response_length
    assert config.trainer.max_actor_ckpt_to_keep == config.trainer.max_critic_ckpt_to_keep == 2


def test_gae_gives_the_reward_to_every_token_of_the_trainees(tmp_path, launch, queue):
    with serve(tmp_path) as served:
        trainer, batch = play(launch(served, *LONG_PROMPTS), sampler := Sampler())
    rows = [queue.rows[key] for key in batch.keys]
    rewards = [row["rm_scores"].sum().item() for row in rows]
    assert sorted(rewards) == pytest.approx(sorted(seat["reward"] for seat in served.trainees()))
    assert max(rewards) > 0
    assert any((row["response_mask"].diff() == 1).any() for row in rows), "the gym spoke between replies"

    for row in rows:
        row["values"] = torch.rand(row["response_mask"].shape) + 100 * (1 - row["response_mask"])  # junk where the gym spoke
        row["old_log_probs"] = row["rollout_log_probs"]
    trainer._compute_advantage(batch, {})
    replies = ["".join(s["content"] + "<|im_end|>" for s in seat["conversation"][2::2]) for seat in served.trainees()]
    for row, reward in zip(rows, rewards, strict=True):
        mask = row["response_mask"]
        assert (row["rm_scores"] * mask).sum() == reward
        assert torch.allclose(row["returns"][mask.bool()], torch.tensor(reward), atol=1e-4)
        assert TOKENIZER.decode(row["responses"][mask.bool()]) in replies
        assert row["rollout_log_probs"].equal(-0.5 * mask)
    assert min(tag["min_global_steps"] for tag in batch.tags) == 1
    assert max(tag["max_global_steps"] for tag in batch.tags) == sampler.calls


def test_validation_reports_utility_by_game(tmp_path, launch):
    with serve(tmp_path) as served:
        metrics = start_trainer(launch(served, *LONG_PROMPTS, "data.train_batch_size=1"), Sampler())._validate()
    utilities = [metrics[f"val-aux/{game}/utility/mean@1"] for game in ("craigslist", "marketplace")]
    assert len(served.trainees()) == 4
    assert sum(utilities) / 2 == pytest.approx(sum(seat["utility"] for seat in served.trainees()) / 4)
    assert "val-aux/marketplace/deal/mean@1" in metrics


def test_rambling_forfeits_within_the_response_length(tmp_path, launch):
    with serve(tmp_path) as served:
        _, batch = play(launch(served, *LONG_PROMPTS, "data.max_response_length=1200"), Sampler(lambda _: WALK + " " * 500), 1)
    assert batch.tags[0]["response_len"] <= 1200
    assert served.episodes()[0]["end"] == "forfeit"


def test_a_lost_episode_is_played_again_and_never_rewarded(tmp_path, launch, queue, caplog):
    failures = [None]
    opponent = model_named("flaky", tmp_path, lambda messages: failures.pop() if failures else haggle(messages))
    with opponent, serve(tmp_path, "--opponents", "flaky") as served:
        config = launch(served, *LONG_PROMPTS)
        [key] = play(config, Sampler(), 1)[1].keys
        assert [episode["status"] for episode in served.episodes()] == ["error", "ok"]
        assert queue.rows[key]["rm_scores"].sum() == pytest.approx(served.trainees()[1]["reward"])
        failures += [None] * 4
        with pytest.raises(socialrl.GymError, match="1 of the gym's episodes failed"):
            play(config, Sampler(), 1)
        assert "lost 4 times" in caplog.text


@pytest.mark.parametrize("short", ["data.max_prompt_length", "actor_rollout_ref.rollout.max_model_len"])
def test_an_episode_that_verl_would_cut_stops_the_run(tmp_path, launch, caplog, short):
    with serve(tmp_path) as served, pytest.raises(socialrl.GymError, match="episodes failed"):
        play(launch(served, f"{short}=100"), Sampler(), 1)
    assert f"raise {short}" in caplog.text
