"""The real datasets and TRL, on the real gym's exports and live episodes, with generated models."""

import json
import shlex

import pytest
import torch
from conftest import settings_for
from datasets import Dataset, load_dataset
from serving import as_written, examples, haggle, model_named, run_gym, serve
from transformers import AutoTokenizer
from trl import GRPOConfig, GRPOTrainer, KTOConfig, KTOTrainer, SFTConfig, SFTTrainer

import socialrl.trl
from socialrl.learner import scratch

ON_A_CPU = {"use_cpu": True, "bf16": False, "gradient_checkpointing": False, "logging_steps": 1, "save_strategy": "no"}


def load(path, **options):
    return load_dataset("json", data_files=str(path), split="train", cache_dir=str(path.parent / "cache"), **options)


def generate_model(rows, folder):
    torch.manual_seed(0)
    texts = [[message["content"] for message in row["prompt"] + row["completion"]] for row in rows]
    model = scratch.make_model(texts, settings_for("scratch", width=64), torch.device("cpu"))
    model.network.save_pretrained(folder)
    model.chat.tokenizer.save_pretrained(folder)
    return str(folder)


def weights(model):
    return torch.cat([weight.detach().flatten().clone() for weight in model.parameters()])


@pytest.fixture(scope="module")
def exports(tmp_path_factory):
    """A folder in which the commands of docs/export.md were run, with a generated model under the examples' name."""
    folder = tmp_path_factory.mktemp("exports")
    for command in examples("export.md", "sh")[0].splitlines():
        run_gym(folder, *shlex.split(command)[1:])
    generate_model(load(folder / "sft.jsonl").select(range(200)), folder / "HuggingFaceTB" / "SmolLM2-135M-Instruct")
    return folder


def test_datasets_loads_every_export_even_a_row_at_a_time(exports):
    with model_named("mine", exports, haggle):
        run_gym(exports, "run", "--agent", "mine", "--split", "train", "--games", "marketplace,job", "--out", "mine.jsonl")
    run_gym(exports, "export", "mine.jsonl", "--format", "tokens", "--out", "tokens.jsonl")
    run_gym(exports, "export", "teacher.jsonl", "--format", "sft", "--traces", "on", "--out", "traces.jsonl")
    for name in ["sft", "traces", "dpo", "kto", "tokens"]:
        path = exports / f"{name}.jsonl"
        rows = load(path, chunksize=1000 if name == "tokens" else 1 << 20)  # it takes the types from the first chunk
        assert rows.to_list() == [json.loads(line) for line in path.read_text().splitlines()]
        assert len(rows) == json.loads(path.with_suffix(".jsonl.manifest.json").read_text())["rows"]


def test_the_examples_run_as_written(exports, monkeypatch):
    monkeypatch.chdir(exports)
    monkeypatch.setattr("datasets.config.HF_DATASETS_CACHE", exports / "cache")
    sft, dpo, live = examples("trainers.md", "python")
    exec(sft + dpo, {})
    with serve(exports) as served:
        exec(as_written(live, served), {})
    assert [episode["status"] for episode in served.episodes()] == ["ok"] * 4
    for method in ["sft", "dpo", "grpo"]:
        assert json.loads((exports / method / "checkpoint-2" / "trainer_state.json").read_text())["global_step"] == 2
    assert (exports / "dpo/checkpoint-2/model.safetensors").read_bytes() != (exports / "sft/model.safetensors").read_bytes()


def test_datasets_loads_a_large_file_whose_last_rows_have_native_calls(tmp_path):
    run_gym(tmp_path, "run", "--games", "marketplace", "-n", "800", "--split", "train", "--out", "talk.jsonl")
    run_gym(tmp_path, "run", "--games", "support", "-n", "1", "--split", "train", "--out", "desk.jsonl")
    episode = json.loads((tmp_path / "desk.jsonl").read_text())
    conversation = [{"role": "system", "content": "Help."}, {"role": "user", "content": "Hello."}]
    for turn in episode["turns"]:
        call = {"id": "a", "name": turn["action"], "arguments": json.dumps(turn.get("terms") or {})}
        conversation += [{"role": "assistant", "content": "", "tool_calls": [call]}]
        conversation += [{"role": "tool", "content": "Done.", "tool_call_id": "a"}]
    episode["seats"][0] |= {"conversation": conversation[:-1], "settings": {"tools": True}}
    (tmp_path / "desk.jsonl").write_text(json.dumps(episode) + "\n")
    run_gym(tmp_path, "export", "talk.jsonl", "desk.jsonl", "--format", "sft", "--out", "mix.jsonl")
    assert (tmp_path / "mix.jsonl").stat().st_size > 11 << 20
    written = [json.loads(line) for line in (tmp_path / "mix.jsonl").read_text().splitlines()]
    rows = load(tmp_path / "mix.jsonl")
    assert len(rows) == len(written)
    assert sum(bool(row["completion"][0].get("tool_calls")) for row in rows) == len(episode["turns"])


def test_sft_takes_a_step_on_native_tool_calls(exports):
    call = {"id": "1", "function": {"name": "get_order", "arguments": '{"order_id": "ORD-10001"}'}}
    answer = {"id": "2", "function": {"name": "answer", "arguments": '{"message": "No.", "price": 1.5}'}}
    with model_named("mine", exports, lambda messages: [answer] if len(messages) > 2 else [call], "tools = true"):
        run_gym(exports, "run", "--agent", "mine", "--split", "train", "--games", "support", "-n", "2", "--out", "native.jsonl")
    run_gym(exports, "export", "native.jsonl", "--format", "sft", "--out", "calls.jsonl")
    rows, folder = load(exports / "calls.jsonl"), str(exports / "HuggingFaceTB" / "SmolLM2-135M-Instruct")
    assert rows[0]["completion"][0]["tool_calls"][0]["function"]["arguments"] == {"order_id": "ORD-10001"}
    tokenizer = AutoTokenizer.from_pretrained(folder)
    tokenizer.chat_template = "{{ (tools or []) | length }} tools" + tokenizer.chat_template.replace(
        "{{ m.content }}", "{{ m.content }}{% for call in m.tool_calls or [] %}{{ call.function.name }}{% endfor %}"
    )
    settings = SFTConfig(str(exports / "calls"), max_steps=1, max_length=None, **ON_A_CPU)
    trainer = SFTTrainer(folder, settings, train_dataset=rows, processing_class=tokenizer)
    trainer.train()
    text = tokenizer.decode(trainer.train_dataset[1]["input_ids"])
    assert text.startswith("23 tools") and "get_order<|end|><|tool|>" in text and text.endswith("answer<|end|>")


def test_kto_takes_a_step(exports):
    settings = KTOConfig(str(exports / "kto"), max_steps=1, per_device_train_batch_size=2, max_length=None, **ON_A_CPU)
    rows = load(exports / "kto.jsonl").shuffle(seed=0).select(range(16))
    trainer = KTOTrainer(str(exports / "HuggingFaceTB" / "SmolLM2-135M-Instruct"), args=settings, train_dataset=rows)
    before = weights(trainer.model)
    trainer.train()
    assert not torch.equal(weights(trainer.model), before)


def test_sft_teaches_legal_moves_and_grpo_learns_from_the_gyms_rewards(tmp_path):
    (tmp_path / "brief.txt").write_text("You are the {{.Role}}. Your limit is ${{.View.secret.limit}}.")
    game = ["--games", "marketplace", "--max-turns", "4"]
    run_gym(tmp_path, "run", *game, "--agent", "conceder", "--split", "train", "-n", "600", "--out", "taught.jsonl")
    run_gym(tmp_path, "export", "taught.jsonl", "--format", "sft", "--brief", "brief.txt", "--out", "sft.jsonl")
    rows = load(tmp_path / "sft.jsonl")
    settings = SFTConfig(str(tmp_path / "sft"), max_steps=200, learning_rate=0.006, **ON_A_CPU)
    sft = SFTTrainer(generate_model(rows, tmp_path / "base"), settings, train_dataset=rows)
    sft.train()
    sft.save_model()

    settings = GRPOConfig(str(tmp_path / "grpo"), max_steps=3, max_completion_length=24, learning_rate=1e-4, **ON_A_CPU)
    starts = Dataset.from_list(socialrl.trl.rows(10, "marketplace", penalty={"invalid": 0.1}))
    with serve(tmp_path, *game, "--brief", "brief.txt") as served:
        play = socialrl.trl.rollout_func(served.url)
        grpo = GRPOTrainer(str(tmp_path / "sft"), socialrl.trl.reward, settings, train_dataset=starts, rollout_func=play)
        grpo.train()
    assert not torch.equal(weights(grpo.model), weights(sft.model))
    episodes, seats = served.episodes(), served.trainees()
    assert len(episodes) == 24
    assert any(episode["end"] == "deal" for episode in episodes)
    for step, logged in enumerate(grpo.state.log_history[:3]):
        group = slice(8 * step, 8 * step + 8)
        assert len({episode["group"] for episode in episodes[group]}) == 1
        assert logged["reward"] == pytest.approx(sum(seat["reward"] for seat in seats[group]) / 8, abs=1e-6)
