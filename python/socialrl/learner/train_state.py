"""The policy, the critic and their optimisers: all that goes into a checkpoint."""

import json
import math
from pathlib import Path
from typing import Any, Self

import torch
from peft import PeftModel
from safetensors.torch import load_file, save_file

from . import Refusal, sharding
from .cluster import Cluster
from .critic import Critic
from .model_cache import POLICY_ADAPTER, ModelCache
from .models import Model, load_for_training
from .optimiser import Optimiser, hidden_matrices
from .settings import Settings

# A checkpoint is a Hugging Face model or adapter, with these beside it. The gym knows their names too.
METADATA_FILE = "socialrl.json"
CRITIC_FILE = "critic.safetensors"
OPTIMISER_FILE = "optimiser-{}"
FORMAT_VERSION = 1


def read_metadata(folder: str) -> dict[str, int]:
    """Empty for a model that was not trained here."""
    path = Path(folder, METADATA_FILE)
    metadata = json.loads(path.read_text()) if path.is_file() else {}
    if metadata.get("version", FORMAT_VERSION) > FORMAT_VERSION:
        raise Refusal(f"{path} has version {metadata['version']}, and this socialrl reads up to {FORMAT_VERSION}: upgrade it")
    return metadata


class TrainState:
    def __init__(self, policy: Model, settings: Settings, cluster: Cluster, seed: int) -> None:
        self.policy, self.settings, self.cluster, self.seed = policy, settings, cluster, seed
        self.model_cache = ModelCache(policy, policy.network.device, settings.resident)
        self.version = 0  # how many updates have changed the policy, over all its stages
        self.critic: Critic | None = None
        self.optimisers: dict[str, Optimiser] = {}
        self.folder: Path | None = None  # the checkpoint that it was loaded from
        self.tokens_that_fit = math.inf  # in one pass, as far as running out of memory has shown
        # An adapter's base has no gradients and no Adam state, and each process needs all of it to sample.
        self.is_sharded = cluster.world_size > 1 and settings.lora_rank == 0
        if self.is_sharded:
            sharding.shard(policy.network, cluster)

    @classmethod
    def load(cls, name: str, settings: Settings, cluster: Cluster, seed: int, device: torch.device) -> Self:
        version = read_metadata(name).get("policy_version", 0)
        torch.manual_seed(seed)
        state = cls(load_for_training(name, settings, device), settings, cluster, seed)
        state.version, state.folder = version, Path(name)
        if Path(name, CRITIC_FILE).is_file():
            state.ensure_critic(load_file(Path(name, CRITIC_FILE)))
        return state

    def ensure_critic(self, stored: dict[str, torch.Tensor] | None = None) -> Critic:
        """Creates the critic on first use, since only PPO has one. Stored weights of another shape are ignored."""
        if self.critic is None:
            torch.manual_seed(self.seed)
            self.critic = critic = Critic(self.policy, self.settings)
            shapes = {name: weight.shape for name, weight in critic.trainable_parameters().items()}
            if stored and shapes == {name: weight.shape for name, weight in stored.items()}:
                critic.load_state_dict(stored, strict=False)
            if self.is_sharded and critic.body is not None:
                sharding.shard(critic.body, self.cluster)
        return self.critic

    def networks(self) -> list[Any]:
        """The transformers that are trained."""
        return [self.policy.network] + ([self.critic.body] if self.critic and self.critic.body is not None else [])

    def discard_passes(self) -> None:
        """Frees what sampling or unfinished passes have left: gathered weights, and gradients."""
        for network in self.networks():
            sharding.reshard(network)
        for module in filter(None, (self.policy.network, self.critic)):
            module.zero_grad()

    def reset_optimisers(self) -> None:
        self.optimisers, self.folder = {}, None

    def optimiser(self, part: str) -> Optimiser:
        """part is "policy" or "critic"."""
        if part not in self.optimisers:
            module = self.policy.network if part == "policy" else self.ensure_critic()
            by_muon = hidden_matrices(module) if part == "policy" and self.settings.optimizer == "muon" else []
            self.optimisers[part] = Optimiser([w for w in module.parameters() if w.requires_grad], self.cluster, by_muon)
            if self.folder:
                self.optimisers[part].load(self.folder, OPTIMISER_FILE.format(part))
        return self.optimisers[part]

    def save_policy(self, folder: Path) -> None:
        weights = None
        if self.is_sharded:
            weights = sharding.collect(self.policy.network.state_dict(keep_vars=True), keep=self.cluster.rank == 0)
        if self.cluster.rank != 0:
            return
        if isinstance(self.policy.network, PeftModel):
            self.policy.network.save_pretrained(folder, selected_adapters=[POLICY_ADAPTER], save_embedding_layers=False)
            (folder / "README.md").unlink(missing_ok=True)  # a blank model card
        else:
            self.policy.network.save_pretrained(folder, state_dict=weights)
            self.policy.chat.tokenizer.save_pretrained(folder)
        (folder / METADATA_FILE).write_text(json.dumps({"version": FORMAT_VERSION, "policy_version": self.version}))

    def save(self, folder: Path) -> None:
        for part, optimiser in sorted(self.optimisers.items()):
            optimiser.save(folder, OPTIMISER_FILE.format(part))
        if self.critic and (weights := sharding.collect(self.critic.trainable_parameters(), keep=self.cluster.rank == 0)):
            save_file(weights, folder / CRITIC_FILE)
        self.save_policy(folder)
