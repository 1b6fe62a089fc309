import gguf
import torch
import transformers
from tokenizers import Tokenizer, decoders, models, pre_tokenizers, trainers

from socialrl.merge import merge

TEMPLATE = (
    "{% for m in messages %}<|im_start|>{{ m.role }}\n{{ m.content }}<|im_end|>\n{% endfor %}"
    "{% if add_generation_prompt %}<|im_start|>assistant\n{% endif %}"
)


def make_folder(folder, architecture):
    tokenizer = Tokenizer(models.BPE())
    tokenizer.pre_tokenizer, tokenizer.decoder = pre_tokenizers.ByteLevel(add_prefix_space=False), decoders.ByteLevel()
    special, alphabet = ["<|im_end|>", "<|im_start|>"], pre_tokenizers.ByteLevel.alphabet()
    trainer = trainers.BpeTrainer(vocab_size=300, special_tokens=special, initial_alphabet=alphabet, show_progress=False)
    tokenizer.train_from_iterator(['{"message": "I offer $120.", "action": "offer"}'], trainer)
    transformers.PreTrainedTokenizerFast(
        tokenizer_object=tokenizer, eos_token=special[0], chat_template=TEMPLATE
    ).save_pretrained(folder)
    sizes = {"hidden_size": 64, "intermediate_size": 64, "num_attention_heads": 4, "num_key_value_heads": 2, "head_dim": 32}
    config = transformers.AutoConfig.for_model(
        architecture,
        vocab_size=320,
        num_hidden_layers=2,
        tie_word_embeddings=True,
        initializer_range=0.2,
        eos_token_id=0,
        **sizes,
    )
    torch.manual_seed(0)
    network = transformers.AutoModelForCausalLM.from_config(config)
    network.save_pretrained(folder)
    return network


def test_a_merged_model_names_its_own_pre_tokenizer_and_rotary_layout(tmp_path):
    network = make_folder(tmp_path / "model", "llama")
    merge(str(tmp_path / "model"), tmp_path / "out", torch.float32)
    file = gguf.GGUFReader(tmp_path / "out" / "model.gguf")
    assert file.fields["tokenizer.ggml.pre"].contents() == "gpt-2"
    assert len(file.fields["tokenizer.ggml.tokens"].contents()) == 320
    assert "<|im_start|>{{ .Role }}" in (tmp_path / "out" / "Modelfile").read_text()

    tensors = {tensor.name: torch.tensor(tensor.data) for tensor in file.tensors}
    assert len(tensors) == len(list(network.parameters())) and "output.weight" not in tensors
    keys = network.model.layers[1].self_attn.k_proj.weight.half()
    assert torch.equal(tensors["blk.1.attn_k.weight"][32:36], keys[[32, 48, 33, 49]])


def test_another_architecture_gets_only_the_folder(tmp_path):
    make_folder(tmp_path / "model", "qwen3")
    merge(str(tmp_path / "model"), tmp_path / "out", torch.float32)
    written = {path.name for path in (tmp_path / "out").iterdir()}
    assert "model.safetensors" in written and not written & {"model.gguf", "Modelfile"}
