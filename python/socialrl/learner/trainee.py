"""The weights being trained, with all that goes into a checkpoint."""

import json
from pathlib import Path
from typing import Self

import torch
from peft import PeftModel
from safetensors.torch import load_file, save_file

from . import Refusal
from .cluster import Cluster
from .critic import Critic
from .models import Model, open_to_train
from .optimiser import Optimiser
from .settings import Settings
from .shelf import TRAINED, Shelf

# A checkpoint is a Hugging Face model or adapter, with these beside it. The gym knows their names too.
STATE = "socialrl.json"
CRITIC = "critic.safetensors"
OPTIMISER = "optimiser-{}"
FORMAT = 1


def read_state(folder: str) -> dict[str, int]:
    """Empty for a model that was not trained here."""
    path = Path(folder, STATE)
    state = json.loads(path.read_text()) if path.is_file() else {}
    if state.get("version", FORMAT) > FORMAT:
        raise Refusal(f"{path} has version {state['version']}, and this socialrl reads up to {FORMAT}: upgrade it")
    return state


class Trainee:
    def __init__(self, policy: Model, settings: Settings, cluster: Cluster, seed: int) -> None:
        self.policy, self.settings, self.cluster, self.seed = policy, settings, cluster, seed
        self.shelf = Shelf(policy, policy.network.device, settings.resident)
        self.version = 0  # how many updates have changed the policy, over all its stages
        self.critic: Critic | None = None
        self.optimisers: dict[str, Optimiser] = {}
        self.folder: Path | None = None  # that it was loaded from

    @classmethod
    def load(cls, name: str, settings: Settings, cluster: Cluster, seed: int, device: torch.device) -> Self:
        version = read_state(name).get("policy_version", 0)
        torch.manual_seed(seed)
        trainee = cls(open_to_train(name, settings, device), settings, cluster, seed)
        trainee.version, trainee.folder = version, Path(name)
        if Path(name, CRITIC).is_file():
            trainee.restore_critic(Path(name, CRITIC))
        return trainee

    def need_critic(self) -> Critic:
        """Only PPO pays for one."""
        if self.critic is None:
            torch.manual_seed(self.seed)
            self.critic = Critic(self.policy, self.settings)
        return self.critic

    def restore_critic(self, path: Path) -> None:
        """A critic of another shape is of no use to this run, which starts a new one."""
        stored, critic = load_file(path), self.need_critic()
        if {name: w.shape for name, w in stored.items()} == {name: w.shape for name, w in critic.trained().items()}:
            critic.load_state_dict(stored, strict=False)

    def start_afresh(self) -> None:
        self.optimisers, self.folder = {}, None

    def optimiser(self, part: str) -> Optimiser:
        """Of the "policy" or the "critic"."""
        if part not in self.optimisers:
            module = self.policy.network if part == "policy" else self.need_critic()
            self.optimisers[part] = Optimiser([weight for weight in module.parameters() if weight.requires_grad], self.cluster)
            if self.folder:
                self.optimisers[part].load(self.folder, OPTIMISER.format(part))
        return self.optimisers[part]

    def save_policy(self, folder: Path) -> None:
        if self.cluster.rank != 0:
            return
        if isinstance(self.policy.network, PeftModel):
            self.policy.network.save_pretrained(folder, selected_adapters=[TRAINED], save_embedding_layers=False)
            (folder / "README.md").unlink(missing_ok=True)  # a blank model card
        else:
            self.policy.network.save_pretrained(folder)
            self.policy.chat.tokenizer.save_pretrained(folder)
        (folder / STATE).write_text(json.dumps({"version": FORMAT, "policy_version": self.version}))

    def save(self, folder: Path) -> None:
        for part, optimiser in sorted(self.optimisers.items()):
            optimiser.save(folder, OPTIMISER.format(part))
        if self.critic is not None and self.cluster.rank == 0:
            save_file({name: weight.detach() for name, weight in self.critic.trained().items()}, folder / CRITIC)
        self.save_policy(folder)
