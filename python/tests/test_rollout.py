"""The token sequence of a live episode, through TRL's adapter with a stand-in for its trainer."""

import json
from itertools import groupby
from types import SimpleNamespace

import pytest
from serving import WALK, chatml_tokenizer, haggle, messages_in, model_named, serve

import socialrl.trl

TOKENIZER = chatml_tokenizer(eos="<|pad|>")  # as in Gemma, a turn ends on another token than eos
END = TOKENIZER.convert_tokens_to_ids("<|im_end|>")


class Trainer:
    def __init__(self, write, cap=200, other_process=()):
        self.write, self.asked = write, []
        self.processing_class = TOKENIZER
        self.args = SimpleNamespace(max_completion_length=cap, chat_template_kwargs=None)
        others = iter(other_process)
        self.accelerator = SimpleNamespace(gather_for_metrics=lambda own, **_: [*own, next(others, 0)])

    def _generate_single_turn(self, prompts, *_):
        self.asked.append(prompts)
        replies = [self.write(messages_in(TOKENIZER, prompt)) if len(prompt) > 1 else [END] for prompt in prompts]
        return replies, [[-0.5] * len(reply) for reply in replies], None

    def play(self, served, *resets, **options):
        return socialrl.trl.rollout_func(served.url, **options)([json.dumps(reset) for reset in resets], self)


def said(text):
    return [*TOKENIZER.encode(text), END]


def test_a_sequence_is_the_logged_conversation_with_only_replies_unmasked(tmp_path):
    trainer = Trainer(lambda messages: said("no move" if len(messages) == 2 else haggle(messages)))
    with serve(tmp_path) as served:
        prompts = [row["prompt"] for row in socialrl.trl.rows(1)]
        out = socialrl.trl.rollout_func(served.url, max_response_tokens=20000)(prompts, trainer)
    logged = {episode["game"]: seat for episode, seat in zip(served.episodes(), served.trainees(), strict=True)}
    for i, prompt in enumerate(prompts):
        seat, ids, mask = logged[json.loads(prompt)["game"]], out["completion_ids"][i], out["env_mask"][i]
        whole = TOKENIZER.apply_chat_template(seat["conversation"], tokenize=False)
        assert TOKENIZER.decode(out["prompt_ids"][i] + ids) + "\n" == whole
        own = [[token for token, _ in run] for kept, run in groupby(zip(ids, mask, strict=True), lambda pair: pair[1]) if kept]
        assert own == [said(segment["content"]) for segment in seat["conversation"][2::2]]
        assert out["logprobs"][i] == [-0.5 * kept for kept in mask]
        assert socialrl.trl.reward(**out)[i] == seat["reward"]


def test_rambling_is_scored_and_stays_within_the_room(tmp_path):
    trainer = Trainer(lambda _: TOKENIZER.encode(WALK.ljust(40)), cap=40)
    with serve(tmp_path) as served:
        out = trainer.play(served, {"game": "marketplace", "seed": 0}, max_response_tokens=500)
    assert out["gym_reward"] == [0]
    assert len(out["completion_ids"][0]) <= 500
    assert out["env_mask"][0][-1] == 1
    assert "<|im_end|>\n<|im_start|>user\nThat was not a legal move: the reply was cut off" in TOKENIZER.decode(
        trainer.asked[1][0]
    )
    assert served.episodes()[0]["end"] == "forfeit"


def test_an_outage_has_no_reward_and_no_tokens(tmp_path):
    trainer = Trainer(lambda messages: said(haggle(messages)))
    fine, lost = {"game": "marketplace", "seed": 0}, {"game": "marketplace", "seed": 0, "opponent": "down"}
    with model_named("down", tmp_path, lambda _: None), serve(tmp_path) as served:
        out = trainer.play(served, lost, fine)
        assert out["gym_reward"] == [None, served.trainees()[1]["reward"]]
        assert out["env_mask"][0] == [0]
        with pytest.raises(socialrl.Outage, match="every episode"):
            trainer.play(served, lost, lost)
        with pytest.raises(socialrl.GymError, match="unknown game"):
            trainer.play(served, fine, {"game": "chess", "seed": 0})
        with pytest.raises(socialrl.GymError, match="with its seed"):
            trainer.play(served, {"game": "job"})


def test_processes_ask_for_as_many_replies_until_all_are_done(tmp_path):
    trainer = Trainer(lambda _: said(WALK), other_process=[3, 2])
    with serve(tmp_path) as served:
        out = trainer.play(served, {"game": "marketplace", "seed": 0})
    assert [len(prompts) for prompts in trainer.asked] == [3, 2]
    assert out["completion_ids"] == [said(WALK)]
