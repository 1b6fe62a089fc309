"""Writes a checkpoint as a plain Hugging Face folder, for `gym merge`."""

import argparse
import json
import shutil
import sys
from pathlib import Path
from typing import Any

import torch
import transformers
from peft import PeftModel

from .learner import Refusal
from .learner.models import Model, open_model


def amend(path: Path, **keys: Any) -> None:
    path.write_text(json.dumps(json.loads(path.read_text()) | keys, indent=2) + "\n")


def write_plainly(model: Model, out: Path) -> None:
    """Adds the older spellings of two settings. Ollama's importer reads only those, and takes defaults silently."""
    model.network.save_pretrained(out)
    model.chat.tokenizer.save_pretrained(out)
    amend(out / "tokenizer_config.json", chat_template=model.chat.tokenizer.chat_template)
    rope = dict(getattr(model.network.config, "rope_parameters", None) or {})
    if "rope_theta" in rope:
        amend(out / "config.json", rope_theta=rope.pop("rope_theta"))
    if rope.get("rope_type", "default") != "default":
        amend(out / "config.json", rope_scaling=rope)
    (out / "Modelfile").write_text("FROM .\n")


def merge(checkpoint: str, out: Path, dtype: torch.dtype) -> None:
    if out.exists() and (not out.is_dir() or any(out.iterdir())):
        raise Refusal(f"{out} already holds something: choose a new or empty folder")
    # The sum is taken in float32, and rounded once.
    model = open_model(checkpoint, torch.device("cpu"), torch.float32)
    if isinstance(model.network, PeftModel):
        model.network = model.network.merge_and_unload()
    model.network.to(dtype)
    unfinished = out.absolute().with_name(out.absolute().name + ".unfinished")
    shutil.rmtree(unfinished, ignore_errors=True)
    write_plainly(model, unfinished)
    unfinished.replace(out)


def main() -> None:
    parser = argparse.ArgumentParser("python -m socialrl.merge", description=__doc__)
    parser.add_argument("checkpoint")
    parser.add_argument("out", type=Path)
    parser.add_argument("--dtype", choices=["float16", "bfloat16", "float32"], default="float16")
    arguments = parser.parse_args()
    transformers.logging.disable_progress_bar()
    try:
        merge(arguments.checkpoint, arguments.out, getattr(torch, arguments.dtype))
    except Refusal as refusal:
        print(refusal, file=sys.stderr)
        sys.exit(2)


if __name__ == "__main__":
    main()
