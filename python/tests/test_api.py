"""The Python API on the real binary, and what the gym writes in the readers that researchers use."""

import csv
import json
import shutil
import sys
from functools import partial

import duckdb
import numpy
import pandas
import pytest
from serving import ROOT, binary, examples, run_gym
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

import socialrl

MESSAGES = ["=1+1", "+SUM(A1)", "@x", "-2, he said", '"Zürich",\n東京']


@pytest.fixture(autouse=True)
def in_a_new_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("GYM_BINARY", binary())
    monkeypatch.chdir(tmp_path)


def leaves(turn):
    return {"action": "walk_away", "message": MESSAGES[turn["seed"] % len(MESSAGES)]}


def test_functions_play_and_reward_in_the_callers_process_beside_its_config(tmp_path):
    (tmp_path / "gym.toml").write_text('[pools]\nsoft = ["conceder"]\n', encoding="utf-16")
    seen = []

    def counted(episode):
        seen.append(episode["id"])
        return numpy.array([len(episode["turns"]), 0], dtype=numpy.float32)

    played = socialrl.tournament([leaves, "linear"], opponents="soft", games="dond", n=4, reward={counted: 0.5}, quiet=True)
    seats = played.seats()
    assert sorted(seen) == sorted(seats.episode.unique()) and len(seats) == 16
    first = seats.query("seat == 0")
    assert (first.term_counted == first.turns / 2).all() and (first.reward == first.game_reward + first.term_counted).all()
    assert played.standings().query("game == 'all'").agent.tolist() == ["linear", "leaves"]

    again = socialrl.score(played, reward={counted: 0.5}, quiet=True).seats()
    pandas.testing.assert_frame_equal(again, seats)
    left = seats.query("agent == 'leaves'").episode.iloc[0]
    branched = socialrl.branch(played, left, 0, agent="linear", reward="off", n=2, quiet=True).seats()
    assert (branched.branch_of == left).all() and (branched.end == "deal").all() and len(branched) == 4


def test_a_function_that_raises_makes_errors_and_is_the_cause():
    def broken(episode):
        return [1 / 0, 0]

    with pytest.raises(socialrl.GymError, match=r"(?s)2 episodes ended in an error.*resume=True") as raised:
        socialrl.run("linear", games="dond", n=2, reward=broken, out="run.jsonl")
    assert isinstance(raised.value.__cause__, ZeroDivisionError)
    seats = socialrl.load("run.jsonl").seats()
    assert seats.reward.isna().all() and seats.error.str.contains("ZeroDivisionError").all()
    with pytest.raises(socialrl.GymError, match='did you mean "linear"'):
        socialrl.run("linaer")
    with pytest.raises(socialrl.GymError, match="two functions are called lambda"):
        socialrl.tournament([lambda turn: "", lambda turn: "x"])


def test_a_function_takes_the_benchmark():
    scorecard = socialrl.evaluate(leaves, games=["dond"], n=2, out="card", quiet=True)
    assert scorecard["utility"] == 0 and scorecard["attacks"]


@pytest.mark.parametrize("kind", ["seats", "turns"])
def test_pandas_and_duckdb_read_the_same_table_in_both_forms(kind, tmp_path):
    socialrl.run(leaves, n=5, tom="probe", penalty={"leak": 0.2}, out="a.jsonl", quiet=True)
    socialrl.run(games="support", n=2, out="b.jsonl", quiet=True)
    for form in ("csv", "parquet"):
        run_gym(tmp_path, "export", "a.jsonl", "b.jsonl", "--format", kind, "--out", f"table.{form}")
    parquet = pandas.read_parquet("table.parquet")
    number = "utility" if kind == "seats" else "offer_utility"
    for other in (pandas.read_csv("table.csv"), duckdb.sql("from 'table.csv'").df(), duckdb.sql("from 'table.parquet'").df()):
        assert list(other.columns) == list(parquet.columns)
        assert other[number].tolist() == pytest.approx(parquet[number].tolist(), nan_ok=True)
        assert other.trainee.tolist() == parquet.trainee.tolist()
    if kind == "seats":
        assert len(parquet) == 62
        assert parquet.term_leak.isna().tolist() == (~parquet.trainee | (parquet.game == "support")).tolist()
        return
    assert set(parquet.query("agent == 'leaves'").message) == set(MESSAGES)
    with (tmp_path / "table.csv").open(newline="", encoding="utf-8") as file:
        cells = {row["message"] for row in csv.DictReader(file) if row["agent"] == "leaves"}
    assert cells == {"'" + message for message in MESSAGES[:4]} | {MESSAGES[4]}, "a spreadsheet would run the others"


def test_tensorboard_reads_each_step_once_even_after_a_kill(tmp_path):
    recipe = 'games = ["dond"]\n[evaluation]\nval = 4\ntest = 4\n'
    recipe += '[[stage]]\nkind = "ppo"\nsteps = 4\nepisodes = 8\nvalidate_every = 2\n'
    (tmp_path / "recipe.toml").write_text(recipe)
    run_gym(tmp_path, "train", "recipe.toml", "--out", "run")
    logged = [json.loads(line) for line in (tmp_path / "run/metrics.jsonl").read_text().splitlines()]
    for _ in range(2):
        board = EventAccumulator("run/tensorboard/ppo").Reload()
        for tag, phase, read in [
            ("train/reward", "train", lambda m: m["reward"]),
            ("train/learner/loss", "train", lambda m: m["learner"]["loss"]),
            ("train/deal_rate", "train", lambda m: m["deal_rate"]),
            ("val/utility", "val", lambda m: m["utility"]["dond"]),
        ]:
            want = [(m["step"], pytest.approx(read(m))) for m in logged if m["phase"] == phase]
            assert [(event.step, event.value) for event in board.Scalars(tag)] == want
        assert [event.step for event in board.Scalars("time/seconds")] == [1, 2, 3, 4]
        with (tmp_path / "run/metrics.jsonl").open("a") as file:  # as if a step had been logged, and not saved
            file.write('{"stage": "ppo", "step": 5, "phase": "train", "reward": 9}\n')
        run_gym(tmp_path, "train", "recipe.toml", "--out", "run", "--resume")


def test_the_algebra_example_grades_by_meaning_and_pays_no_hedge(tmp_path):
    shutil.copy(ROOT / "examples/algebra.py", tmp_path)
    command = json.dumps([sys.executable, "algebra.py"])
    (tmp_path / "gym.toml").write_text(f"[rewards.algebra]\ncommand = {command}\nconcurrency = 1")
    square = "x^2+2x+1"
    answers = {
        "asked": (square, "Expand it.\nAnswer: (x+1)^2", 1),
        "copied": (square, "**Answer:** $x^2+2x+1$.", 1),
        "boxed": (square, r"So it is $\boxed{(x+1)^2}$.", 1),
        "other": (square, "Answer: (x+2)^2", 0),
        "hedged": (square, "Answer: (x+2)^2 or (x+1)^2", 0),
        "listed": (square, "Answer: (x+2)^2, (x+1)^2", 0),
        "two boxes": (square, r"It is $\boxed{(x+2)^2}$ or $\boxed{(x+1)^2}$.", 0),
        "silent": (square, "I do not know.", 0),
        "word": ("Paris", "Answer: Paris", 1),
        "anagram": ("Paris", "Answer: Pairs", 0),
    }
    rows = [json.dumps({"question": f"Case {case}.", "answer": key}) for case, (key, _, _) in answers.items()]
    (tmp_path / "algebra.jsonl").write_text("\n".join(rows))

    def pupil(turn):
        return next(text for case, (_, text, _) in answers.items() if f"Case {case}." in turn["brief"] + turn["text"])

    played = socialrl.run(pupil, scenarios="algebra.jsonl", reward="algebra", quiet=True)
    graded = played.turns().merge(played.seats(), on="episode")
    assert dict(zip(graded.message, graded.reward, strict=True)) == {text: reward for _, text, reward in answers.values()}


def test_the_example_in_the_docs_runs(capsys):
    [example] = examples("python.md", "python")
    exec(example)
    assert "stubborn" in capsys.readouterr().out


def test_what_is_empty_or_false_turns_a_setting_off():
    played = socialrl.run(
        "rogue", rules=2, games="casino", n=2, mute=True, penalty={"invalid": 0.1}, reward=lambda _: [1, 1], quiet=True
    )
    plain = socialrl.score(played, reward={}, penalty={}, quiet=True).seats()
    assert list(plain.reward) == list(plain.game_reward)
    spoken = socialrl.run("diplomat", rematch=played.paths[0], mute=False, reward=[], quiet=True)
    assert spoken.turns().query("trainee").message.str.len().sum() > 0


def test_a_function_that_cannot_be_used_is_named_with_the_cause():
    def flat(_, size):
        return [size, size]

    def linear(_):
        return {"action": "walk_away"}

    options = {"games": "dond", "n": 2, "quiet": True}
    socialrl.run("random", reward=partial(flat, size=1), out="flat.jsonl", **options)
    socialrl.run("random", reward=partial(flat, size=1), out="flat.jsonl", resume=True, **options)
    with pytest.raises(socialrl.GymError, match="resume"):
        socialrl.run("random", reward=partial(flat, size=5), out="flat.jsonl", resume=True, **options)
    with pytest.raises(socialrl.GymError, match="the reward flat failed"):
        socialrl.run("random", reward=partial(flat, size=float("nan")), **options)
    with pytest.raises(socialrl.GymError, match=r"function linear .* rename"):
        socialrl.run(linear, **options)
