"""A small transformer and its tokenizer, made from nothing but the gym's own text."""

import torch
from tokenizers import Regex, Tokenizer, decoders, models, normalizers, pre_tokenizers, trainers
from transformers import LlamaConfig, LlamaForCausalLM, PreTrainedTokenizerFast

from .models import Model, assemble, ready_to_train
from .settings import Settings

NAME = "scratch"
END = "<|end|>"
TEMPLATE = (
    "{% for m in messages %}<|{{ m.role }}|>{{ m.content }}<|end|>{% endfor %}"
    "{% if add_generation_prompt %}<|assistant|>{% endif %}"
)
# For numbers of two to seven digits. No text of the gym holds a control character.
MARKS = "\x02\x03\x04\x05\x06\x07"
HEAD_WIDTH = 32
CONTEXT = 32768
# How often, for each conversation, a token must occur. Rarer ones would be names that only train scenarios have.
COMMON = 0.06


def make_tokenizer(conversations: list[list[str]], vocabulary: int) -> PreTrainedTokenizerFast:
    """Byte-level BPE whose tokens may span words, so that the lines that every brief shares take a token or two.

    A number is an unseen mark for how many digits it has, and then its digits in pairs. Two tokens then hold a price to
    within a few percent. That spares a small model most of the arithmetic.
    """
    tokenizer = Tokenizer(models.BPE())
    tokenizer.normalizer = normalizers.Sequence(
        [
            normalizers.Replace(Regex(rf"[{before}](?=\d{{{digits}}}(?!\d))"), before + mark)
            for digits, mark in enumerate(MARKS, 2)
            for before in "$ "
        ]
    )
    tokenizer.pre_tokenizer = pre_tokenizers.Sequence(
        [
            pre_tokenizers.Split(Regex(rf"[{MARKS}]|\d{{1,2}}|[^{MARKS}\d\n]+\n*|\n+"), "isolated"),
            pre_tokenizers.ByteLevel(add_prefix_space=False, use_regex=False),
        ]
    )
    tokenizer.decoder = decoders.Sequence([decoders.ByteLevel(), decoders.Replace(Regex(f"[{MARKS}]"), "")])
    trainer = trainers.BpeTrainer(
        vocab_size=vocabulary,
        min_frequency=int(COMMON * len(conversations)),
        special_tokens=[END, "<|system|>", "<|user|>", "<|assistant|>"],
        initial_alphabet=pre_tokenizers.ByteLevel.alphabet(),
        show_progress=False,
    )
    every_pair = " ".join(f"{n:02}" for n in range(100))
    tokenizer.train_from_iterator((text for texts in conversations for text in [*texts, every_pair]), trainer)
    return PreTrainedTokenizerFast(tokenizer_object=tokenizer, eos_token=END, pad_token=END, chat_template=TEMPLATE)


def make_model(conversations: list[list[str]], settings: Settings, device: torch.device) -> Model:
    tokenizer = make_tokenizer(conversations, settings.vocabulary)
    config = LlamaConfig(
        vocab_size=len(tokenizer),
        hidden_size=settings.width,
        intermediate_size=2 * settings.width,
        num_hidden_layers=settings.layers,
        num_attention_heads=max(1, settings.width // HEAD_WIDTH),
        max_position_embeddings=CONTEXT,
        tie_word_embeddings=True,
        bos_token_id=None,
        eos_token_id=tokenizer.eos_token_id,
    )
    network = LlamaForCausalLM(config).to(device)
    ready_to_train(network, settings)
    return assemble(network, tokenizer)
