import pytest
import torch

from socialrl.learner import PROTOCOL, scratch
from socialrl.learner.cluster import Cluster
from socialrl.learner.service import CURRENT, Service
from socialrl.learner.settings import Settings

collect_ignore = ["test_verl.py"]  # which has an environment of its own
torch.set_num_threads(1)  # the models are tiny, and other tests run beside these

TEXT = [["You are the buyer. Pay no more than $120.", "They offer $150.", '{"action": "offer", "price": 90}']] * 4
OPENING = [{"role": "system", "content": TEXT[0][0]}, {"role": "user", "content": TEXT[0][1]}]


# The service has no defaults: the gym sends every setting.
SETTINGS = {
    **{"lora_rank": 0, "lora_alpha": 0, "lora_layers": 0, "lora_targets": None, "critic": "", "temperature": 1},
    **{"device": "auto", "gradient_checkpointing": False, "sample_batch": 32, "batch_tokens": 4096, "resident": 2},
    **{"layers": 2, "width": 128, "vocabulary": 4096},
    **{"learning_rate": 1e-5, "critic_rate": 1e-3, "schedule": "constant", "warmup_steps": 0, "epochs": 1, "minibatch": 32},
    **{"max_grad_norm": 1, "clip_low": 0.2, "clip_high": 0.2, "gae_lambda": 1, "kl_weight": 0, "teacher_top_k": 32},
    **{"importance_cap": 2, "optimizer": "adam"},
}


def settings_for(model, **changes):
    return Settings(model=model, **SETTINGS | changes)


class Gym:
    """Drives a service as the gym does, with no HTTP between."""

    def __init__(self, **settings):
        self.service, self.settings = Service(Cluster()), SETTINGS | settings
        self.command("open", protocol=PROTOCOL, settings=self.settings, seed=1, train=True, conversations=TEXT)

    @property
    def state(self):
        return self.service.state

    def send(self, name, **body):
        return self.service.run(name, {"session": "test", **body})

    def command(self, name, **body):
        status, answer = self.send(name, **body)
        assert status == 200, answer
        return answer

    def ask(self, *requests):
        usual = {"model": CURRENT, "messages": OPENING, "max_tokens": 6, "seed": 0, "return_token_ids": True, "logprobs": True}
        return self.service.complete([usual | request for request in requests])

    def play(self, seed, turns=2, reward=1.0, **request):
        """Plays a conversation, and returns it as the gym sends it. messages is for the tests alone."""
        messages, sequences, versions, ids = list(OPENING), [], [], []
        for turn in range(turns):
            [(status, answer)] = self.ask({"messages": messages, "seed": 10 * seed + turn} | request)
            assert status == 200, answer
            prompt, choice = answer["prompt_token_ids"], answer["choices"][0]
            if not ids or prompt[: len(ids)] != ids:
                sequences.append({"prompt_ids": prompt, "response_ids": [], "mask": [], "logprobs": []})
                ids = prompt
            told, reply = prompt[len(ids) :], choice["token_ids"]
            sequences[-1]["response_ids"] += told + reply
            sequences[-1]["mask"] += [0] * len(told) + [1] * len(reply)
            sequences[-1]["logprobs"] += [0] * len(told) + [entry["logprob"] for entry in choice["logprobs"]["content"]]
            versions.append(answer["policy_version"])
            messages, ids = [*messages, choice["message"], {"role": "user", "content": "They offer $140."}], prompt + reply
        sample = {"sequences": sequences, "policy_versions": versions, "reward": reward, "advantage": 2 * reward - 1}
        return sample | {"messages": messages}

    def win_and_lose(self, seed, turns=2):
        return [self.play(seed, turns, reward=1), self.play(seed + 100, turns, reward=0)]

    def request(self, method, samples, step=1, settings=None, **more):
        return {
            "method": method,
            "samples": samples,
            "settings": self.settings | (settings or {}),
            "step": step,
            "steps": 9,
            "seed": 3,
        } | more

    def update(self, *arguments, **options):
        return self.command("update", **self.request(*arguments, **options))["figures"]

    def save(self, folder):
        folder.mkdir()
        self.command("save", folder=str(folder))
        return str(folder)

    def weights(self):
        return torch.cat([w.detach().flatten().clone() for w in self.state.policy.network.parameters() if w.requires_grad])


def lesson(reply=TEXT[0][2]):
    return {"segments": [*OPENING, {"role": "assistant", "content": reply}], "reward": 0}


@pytest.fixture(scope="session")
def base(tmp_path_factory):
    """A folder that stands for a pretrained model. Its weights are large enough for its tokens to differ in chance."""
    torch.manual_seed(0)
    model = scratch.make_model(TEXT, settings_for("scratch", width=64), torch.device("cpu"))
    for weight in model.network.parameters():
        weight.data += 0.1 * torch.randn_like(weight)
    folder = tmp_path_factory.mktemp("base")
    model.network.save_pretrained(folder)
    model.chat.tokenizer.save_pretrained(folder)
    return str(folder)


@pytest.fixture(params=[0, 4], ids=["full", "lora"])
def gym(base, request):
    return Gym(model=base, lora_rank=request.param, learning_rate=0.01)
