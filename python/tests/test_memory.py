"""However an update is cut up to save memory, it is the same update."""

from contextlib import contextmanager

import pytest
import torch
from conftest import Gym, lesson

from socialrl.learner import forward, is_out_of_memory


def gradients_of(gym, method, samples, **more):
    """Takes a step, and returns its metrics with Adam's first moments, which are a tenth of the gradients."""
    metrics = gym.update(method, samples, **more)
    optimisers = [optimiser for _, optimiser in sorted(gym.state.optimisers.items())]
    return metrics, torch.cat([o.states[weight]["exp_avg"].flatten() for o in optimisers for weight in o.weights])


def samples_for(gym, teacher, count=5):
    """Episodes of several lengths that suit every method. Most have several sequences, as a random model's words split anew."""
    played = [gym.play(seed, turns=1 + (seed + 1) % 3, reward=seed % 2) for seed in range(count)]
    return [sample | {"teacher": teacher, "segments": sample["messages"]} for sample in played]


@pytest.fixture
def samples(gym, tmp_path):
    taught = Gym(**gym.settings)
    taught.update("sft", [lesson()])
    return samples_for(gym, taught.save(tmp_path / "teacher"))


@contextmanager
def run_out_of_memory(gym, when, rows):
    """A training pass of more rows fails in the first layer: in the backward pass, that is after most gradients are in."""

    def fail(*_):
        raise torch.OutOfMemoryError("out of memory")

    def hook(_, __, output):
        if output.requires_grad and len(output) > rows:
            output.register_hook(fail) if when == "backward" else fail()

    with next(m for name, m in gym.state.policy.network.named_modules() if name.endswith("0.mlp")).register_forward_hook(hook):
        yield


@pytest.mark.parametrize("method", ["sft", "ppo", "distill"])
def test_logits_in_chunks_make_the_same_update(gym, samples, method, monkeypatch):
    metrics, gradients = gradients_of(Gym(**gym.settings), method, samples)
    monkeypatch.setattr(forward, "CHUNK_LOGITS", 7 * gym.state.policy.network.config.vocab_size)
    chunked_metrics, chunked = gradients_of(gym, method, samples)
    assert chunked_metrics == pytest.approx(metrics, abs=1e-5) and metrics["grad_norm"] > 0
    torch.testing.assert_close(chunked, gradients, atol=1e-7, rtol=1e-3)


@pytest.mark.parametrize(("method", "when"), [("grpo", "forward"), ("ppo", "backward"), ("distill", "backward")])
def test_a_batch_that_runs_out_of_memory_is_split_and_makes_the_same_update(gym, samples, method, when):
    assert any(len(sample["sequences"]) > 1 for sample in samples)
    metrics, gradients = gradients_of(Gym(**gym.settings), method, samples)
    with run_out_of_memory(gym, when, rows=1):
        split_metrics, split = gradients_of(gym, method, samples)
        assert "out_of_memory" not in gym.update("sft", samples), "the size that fits is kept"
    assert split_metrics.pop("out_of_memory") > 0
    assert split_metrics == pytest.approx(metrics, abs=1e-5)
    torch.testing.assert_close(split, gradients, atol=1e-7, rtol=1e-3)


def test_a_sequence_that_cannot_be_split_is_tried_with_checkpointing_and_then_given_up(gym):
    with run_out_of_memory(gym, "forward", rows=0), pytest.raises(MemoryError, match=r"cannot be split\. Fix: lower max_turns"):
        gym.update("sft", [lesson(), lesson("No.")])
    assert gym.state.policy.network.is_activation_checkpointing


def test_sampling_that_runs_out_of_memory_is_split_and_gives_the_same_replies(gym):
    def replies():
        return [answer["choices"][0]["token_ids"] for _, answer in gym.ask(*({"seed": seed} for seed in range(5)))]

    def decode_two_at_most(_, __, output):
        rows.append(len(output))
        if len(output) > 2:
            raise torch.OutOfMemoryError("out of memory")

    whole, rows = replies(), []
    gym.state.policy.network.get_input_embeddings().register_forward_hook(decode_two_at_most)
    assert replies() == whole and rows.count(5) == 1


def test_the_cpus_own_error_is_known_for_what_it_is():
    with pytest.raises(RuntimeError) as error:
        torch.empty(2**60, dtype=torch.uint8)
    assert is_out_of_memory(error.value) and not is_out_of_memory(RuntimeError("shapes differ"))
