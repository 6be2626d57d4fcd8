"""The pretrained encoder that all the target models build on."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path

import torch
from huggingface_hub import hf_hub_download, try_to_load_from_cache
from safetensors.torch import load_file
from tokenizers import Tokenizer

from inference.errors import ModelError

BASE_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
WIDTH = 384
MAX_PIECES = 512


def hub_file(model: str, name: str) -> Path:
    # The cache comes first, so that a machine without a network does not wait for one.
    if isinstance(cached := try_to_load_from_cache(model, name), str):
        return Path(cached)
    try:
        return Path(hf_hub_download(model, name))
    except OSError as error:
        raise ModelError(
            f"The encoder {model} could not be downloaded: {error} On a machine with a network, run "
            f"`hf download {model}` and copy its HF_HOME folder here."
        ) from error


@cache
def base_weights() -> dict[str, torch.Tensor]:
    return load_file(hub_file(BASE_ENCODER, "model.safetensors"))


@cache
def base_tokenizer() -> Tokenizer:
    tokenizer = Tokenizer.from_file(str(hub_file(BASE_ENCODER, "tokenizer.json")))
    tokenizer.no_padding()
    tokenizer.enable_truncation(MAX_PIECES)
    return tokenizer


def word_pieces(words: Sequence[str]) -> tuple[list[int], list[int]]:
    """The ids of a text's pieces, and the place of each word's first piece.

    A word with no piece, such as a control character or one past the limit, gets the start marker's place.
    """
    encoding = base_tokenizer().encode(list(words), is_pretokenized=True)
    firsts = [0] * len(words)
    for place, word in reversed(list(enumerate(encoding.word_ids))):
        if word is not None:
            firsts[word] = place
    return encoding.ids, firsts
