import pytest
import torch
from conftest import Gym, lesson


def test_muon_moves_a_hidden_matrix_alike_in_every_direction_and_leaves_the_embeddings_to_adam(base):
    changes = {}
    for optimizer in ("adam", "muon"):
        gym = Gym(model=base, learning_rate=0.01, optimizer=optimizer)
        network = gym.state.policy.network
        weights = network.model.layers[0].self_attn.v_proj.weight, network.get_input_embeddings().weight
        before = [weight.detach().clone() for weight in weights]
        gym.update("sft", [lesson()])
        changes[optimizer] = [weight.detach() - old for weight, old in zip(weights, before, strict=True)]
    spread = {name: (values := torch.linalg.svdvals(hidden))[0] / values[4] for name, (hidden, _) in changes.items()}
    assert spread["muon"] < 1.3 < spread["adam"]
    torch.testing.assert_close(changes["muon"][1], changes["adam"][1])


@pytest.mark.parametrize("lora_rank", [0, 4])
def test_muon_learns_and_resumes_with_its_momentum(base, lora_rank, tmp_path):
    gym, resumed = (Gym(model=base, learning_rate=0.01, optimizer="muon", lora_rank=lora_rank) for _ in range(2))
    first = gym.update("sft", [lesson()])
    resumed.command("load", folder=gym.save(tmp_path / "first"))
    for each in (gym, resumed):
        assert each.update("sft", [lesson()], step=2)["loss"] < first["loss"]
    assert torch.equal(gym.weights(), resumed.weights())
