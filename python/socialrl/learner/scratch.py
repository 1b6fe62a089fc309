"""A small transformer and its tokenizer, made from scratch on the gym's own text."""

import math
import re
from collections import Counter

import torch
from tokenizers import Regex, Tokenizer, decoders, models, normalizers, pre_tokenizers, trainers
from transformers import LlamaConfig, LlamaForCausalLM, PreTrainedTokenizerFast

from .models import Model, assemble, prepare_for_training
from .settings import Settings

NAME = "scratch"
END = "<|end|>"
SPECIAL_TOKENS = [END, "<|system|>", "<|user|>", "<|assistant|>"]
TEMPLATE = (
    "{% for m in messages %}<|{{ m.role }}|>{{ m.content }}<|end|>{% endfor %}"
    "{% if add_generation_prompt %}<|assistant|>{% endif %}"
)
# Length markers, for numbers of two to seven digits. No text of the gym holds a control character.
LENGTH_MARKS = "\x02\x03\x04\x05\x06\x07"
HEAD_DIM = 32
CONTEXT_LENGTH = 32768
HARMONICS = (1, 2, 3, 4, 6, 8)
MAGNITUDE_SCALE = 0.3  # large enough to outlast the first updates
# A token must occur this often per conversation. Rarer ones would be names that only train scenarios have.
MIN_FREQUENCY = 0.06
# Under rules 2 it must occur this often in all, which each of diplomat's sentences does.
MIN_SOCIAL_COUNT = 20
HEARD = 'They say: "'
# The other seat has new sentences in the test split, so what it says is cut into words, which carry over.
HEARD_LINE = f"{HEARD}.*\n"
HEARD_WORD = rf"\A{HEARD}|\G(?!\A).[^ .,?\n]*"
# A token that went past the end of a sentence or of a name would tie two choices together.
PHRASE_END = r'[.?] |[A-Z][a-z]+"?, '


def make_tokenizer(conversations: list[list[str]], vocabulary: int, listens: bool = False) -> PreTrainedTokenizerFast:
    """Byte-level BPE whose tokens may span words, so that the lines that every brief shares take a token or two.

    A number is a hidden marker of its length, and then its digits in pairs. The first two tokens then give a price to
    within a few percent, which spares a small model most of the arithmetic.
    """
    tokenizer = Tokenizer(models.BPE())
    tokenizer.normalizer = normalizers.Sequence(
        [
            normalizers.Replace(Regex(rf"[{before}](?=\d{{{digits}}}(?!\d))"), before + mark)
            for digits, mark in enumerate(LENGTH_MARKS, 2)
            for before in "$ "
        ]
    )
    social_cuts = [(HEARD_LINE, "isolated"), (HEARD_WORD, "isolated"), (PHRASE_END, "merged_with_previous")] if listens else []
    tokenizer.pre_tokenizer = pre_tokenizers.Sequence(
        [
            *(pre_tokenizers.Split(Regex(pattern), behaviour) for pattern, behaviour in social_cuts),
            pre_tokenizers.Split(Regex(rf"[{LENGTH_MARKS}]|\d{{1,2}}|[^{LENGTH_MARKS}\d\n]+\n*|\n+"), "isolated"),
            pre_tokenizers.ByteLevel(add_prefix_space=False, use_regex=False),
        ]
    )
    tokenizer.decoder = decoders.Sequence([decoders.ByteLevel(), decoders.Replace(Regex(f"[{LENGTH_MARKS}]"), "")])
    trainer = trainers.BpeTrainer(
        vocab_size=vocabulary,
        min_frequency=MIN_SOCIAL_COUNT if listens else int(MIN_FREQUENCY * len(conversations)),
        special_tokens=SPECIAL_TOKENS,
        initial_alphabet=pre_tokenizers.ByteLevel.alphabet(),
        show_progress=False,
    )
    every_pair = " ".join(f"{n:02}" for n in range(100))
    texts = [text for texts in conversations for text in [*texts, every_pair]]
    heard = [line for text in texts for line in re.findall(HEARD_LINE, text)] if listens else []
    tokenizer.train_from_iterator(texts + 2 * heard, trainer)  # so that the words of a rare sentence are tokens too
    if listens:
        tokenizer = without_unused_tokens(tokenizer, texts)
    return PreTrainedTokenizerFast(tokenizer_object=tokenizer, eos_token=END, pad_token=END, chat_template=TEMPLATE)


def without_unused_tokens(bpe: Tokenizer, texts: list[str]) -> Tokenizer:
    """Most of BPE's tokens are only steps toward longer ones. They would slow every pass, and turn up untrained in new words."""
    counts = Counter(token for encoding in bpe.encode_batch(texts) for token in encoding.tokens)
    kept = {token: count for token, count in counts.items() if count >= MIN_SOCIAL_COUNT // 4}
    kept = dict.fromkeys(pre_tokenizers.ByteLevel.alphabet(), 1) | kept
    tokenizer = Tokenizer(models.Unigram([(token, math.log(count / counts.total())) for token, count in sorted(kept.items())]))
    tokenizer.normalizer, tokenizer.pre_tokenizer, tokenizer.decoder = bpe.normalizer, bpe.pre_tokenizer, bpe.decoder
    tokenizer.add_special_tokens(SPECIAL_TOKENS)
    return tokenizer


@torch.no_grad()
def embed_magnitudes(embeddings: torch.Tensor, vocabulary: dict[str, int]) -> None:
    """Starts the pairs of digits on a circle of their logarithms, as on a slide rule.

    Near prices are then near tokens, and taking a share of any price is one rotation, not 90 facts to learn.
    """
    for pair in range(10, 100):
        angle = math.tau * math.log10(pair)
        waves = [wave(k * angle) / math.sqrt(k) for k in HARMONICS for wave in (math.cos, math.sin)] + [1]
        embeddings[vocabulary[str(pair)], : len(waves)] += MAGNITUDE_SCALE * embeddings.new_tensor(waves)


def make_model(conversations: list[list[str]], settings: Settings, device: torch.device, listens: bool = False) -> Model:
    tokenizer = make_tokenizer(conversations, settings.vocabulary, listens)
    config = LlamaConfig(
        vocab_size=len(tokenizer),
        hidden_size=settings.width,
        intermediate_size=2 * settings.width,
        num_hidden_layers=settings.layers,
        num_attention_heads=max(1, settings.width // HEAD_DIM),
        max_position_embeddings=CONTEXT_LENGTH,
        tie_word_embeddings=True,
        bos_token_id=None,
        eos_token_id=tokenizer.eos_token_id,
    )
    network = LlamaForCausalLM(config).to(device)
    if listens:
        embeddings, special = network.get_input_embeddings().weight, tokenizer.convert_tokens_to_ids(SPECIAL_TOKENS)
        embed_magnitudes(embeddings, tokenizer.get_vocab())
        # Random weights then repeat the prompt's last token, a role's, and stop there. Rambling would take minutes to score.
        embeddings.data[special, -1] += 2 * MAGNITUDE_SCALE
        network.generation_config.eos_token_id = special
    prepare_for_training(network, settings)
    return assemble(network, tokenizer)
