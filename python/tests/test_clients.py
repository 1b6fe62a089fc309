"""The real OpenEnv client, and the package's own, against the real gym."""

import json
import socket
import subprocess
import sys

import pytest
from openenv.core import GenericEnvClient
from serving import as_written, examples, haggle, model_named, serve

import socialrl
from socialrl.rollout import GAMES


def test_openenvs_client_plays_all_six_games(tmp_path):
    rewards = []
    with serve(tmp_path, token="s3cret") as served:
        with GenericEnvClient(base_url=served.url, headers={"Authorization": "Bearer s3cret"}).sync() as env:
            for game in GAMES:
                result, messages = env.reset(game=game, seed=2), []
                while not result.done:
                    assert result.reward is None
                    messages += result.observation["messages"]
                    messages.append({"role": "assistant", "content": haggle(messages)})
                    result = env.step({"text": messages[-1]["content"]})
                rewards.append(result.reward)
                assert env.state()["game"] == game
                assert served.trainees()[-1]["conversation"] == messages
            with pytest.raises(RuntimeError, match=r"did you mean .dond.*VALIDATION_ERROR"):
                env.reset(game="dnod")
        with GenericEnvClient(base_url=served.url.replace("//", "//gym:s3cret@")).sync() as env:
            assert not env.reset().done
    assert [episode["game"] for episode in served.episodes()[:6]] == list(GAMES)
    assert [seat["reward"] for seat in served.trainees()[:6]] == rewards
    assert max(rewards) > 0


def test_openenvs_validator_passes(tmp_path):
    with serve(tmp_path) as served:
        command = [sys.executable, "-m", "openenv.cli", "validate", "--url", served.url, "--json"]
        finished = subprocess.run(command, capture_output=True, text=True)
    assert finished.returncode == 0, finished.stdout + finished.stderr
    assert json.loads(finished.stdout)["summary"]["failed_criteria"] == []


def test_the_examples_run_as_written(tmp_path):
    with serve(tmp_path) as served:
        subprocess.run(as_written(examples("serve.md", "sh")[1], served), shell=True, cwd=tmp_path, check=True)
        assert len((tmp_path / "pulled.jsonl").read_text().splitlines()) == 8
        exec(as_written(examples("serve.md", "python")[0], served), {})
        exec(as_written(examples("serve.md", "python")[1], served), {})
    assert [episode["status"] for episode in served.episodes()] == ["ok"] * 17


def test_the_adapters_import_no_pytorch():
    code = "import sys; sys.modules['torch'] = None; import socialrl, socialrl.trl, socialrl.verl"
    subprocess.run([sys.executable, "-c", code], check=True)


def test_pulled_groups_leave_out_errors(tmp_path, caplog):
    failures = [None]
    with model_named("mine", tmp_path, lambda m: failures.pop() if failures else haggle(m)), serve(tmp_path) as served:
        groups = list(socialrl.pull_groups(served.url, agent="mine", games="job", n=6, group=3))
    assert sorted(map(len, groups)) == [2, 3]
    assert all(len({episode["scenario"]["id"] for episode in group}) == 1 for group in groups)
    assert "is left out" in caplog.text


def test_a_pull_that_cannot_be_whole_raises(tmp_path):
    with model_named("down", tmp_path, lambda _: None), serve(tmp_path, token="s3cret") as served:
        with pytest.raises(socialrl.GymError, match="token is missing or wrong"):
            next(socialrl.pull(served.url))
        with pytest.raises(socialrl.GymError, match=r'did you mean "opponents"'):
            next(socialrl.pull(served.url, token="s3cret", oponents="linear"))
        with pytest.raises(socialrl.GymError, match="stopped early: stopped playing down"):
            list(socialrl.pull(served.url, token="s3cret", agent="down"))
        endless = socialrl.pull(served.url, token="s3cret", n=1_000_000)
        assert next(endless)["split"] == "train"
    with pytest.raises(socialrl.GymError, match="the stream"):
        list(endless)
    with socket.socket() as closed, pytest.raises(socialrl.GymError, match="start `gym serve`"):
        closed.bind(("127.0.0.1", 0))
        next(socialrl.pull(f"http://127.0.0.1:{closed.getsockname()[1]}"))
