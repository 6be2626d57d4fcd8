"""Reads pairs of premise and hypothesis with a frozen DeBERTa-v3 entailment model."""

import hashlib
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from threading import Lock

import numpy as np
import torch
from huggingface_hub import hf_hub_download
from tokenizers import Encoding, Tokenizer
from tqdm import tqdm
from transformers import DebertaV2Model

from inference.errors import ModelError

Pair = tuple[str, str]

MAX_CHARACTERS, MAX_PIECES = 1000, 512
PIECES_AT_ONCE = 1024
FILES = ("config.json", "tokenizer.json", "model.safetensors")


@dataclass(frozen=True)
class Checkpoint:
    """The revision is fixed, because a trained head fits no other weights."""

    name: str
    revision: str
    layers: tuple[int, ...]

    def download(self) -> Path:
        """A file of a fixed revision that is in the cache is found without the network."""
        try:
            files = [hf_hub_download(self.name, file, revision=self.revision) for file in FILES]
        except OSError as error:
            raise ModelError(
                f"The entailment model {self.name} could not be downloaded: {error} On a machine with a "
                f"network, run `hf download {self.name} {' '.join(FILES)} --revision {self.revision}` "
                "and copy its HF_HOME folder here."
            ) from error
        return Path(files[0]).parent


class Reader:
    def __init__(self, checkpoint: Checkpoint, device: str) -> None:
        folder = checkpoint.download()
        self.layers = checkpoint.layers
        self.model = DebertaV2Model.from_pretrained(folder, dtype=torch.float32).to(device).eval()
        self.distances = self.model.encoder.get_rel_embedding().detach()
        self.tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        # A user's "[SEP]" stays text, and of a long premise the end is kept, where the warrant stands.
        self.tokenizer.encode_special_tokens = True
        self.tokenizer.enable_truncation(MAX_PIECES, direction="left")
        self.tokenizer.no_padding()
        self.lock = Lock()

    def read(self, pairs: Sequence[Pair]) -> Iterator[dict[Pair, np.ndarray]]:
        """Yields the features of a few pairs at a time, in order of length so that little is padded."""
        encodings = {pair: self.tokenizer.encode(*pair) for pair in pairs}
        waiting = sorted(encodings, key=lambda pair: -len(encodings[pair]))
        start = 0
        while start < len(waiting):
            batch = waiting[start : start + PIECES_AT_ONCE // len(encodings[waiting[start]])]
            yield dict(zip(batch, self._features([encodings[pair] for pair in batch]), strict=True))
            start += len(batch)

    @torch.no_grad()
    def _features(self, encodings: list[Encoding]) -> np.ndarray:
        """The mean state of the hypothesis in each chosen layer."""
        pieces, mask, hypothesis = (
            torch.nn.utils.rnn.pad_sequence(
                [torch.tensor(getattr(encoding, part)) for encoding in encodings], batch_first=True
            ).to(self.model.device)
            for part in ("ids", "attention_mask", "type_ids")
        )
        with self.lock:
            self._keep_distances(pieces.shape[1])
            states = self.model(pieces, mask, output_hidden_states=True).hidden_states
        shares = (hypothesis / hypothesis.sum(dim=1, keepdim=True)).unsqueeze(-1)
        return torch.cat([(states[layer] * shares).sum(dim=1) for layer in self.layers], dim=1).cpu().numpy()

    def _keep_distances(self, length: int) -> None:
        """Every layer projects all 512 relative positions, which for a short text is half of the work.

        No two pieces lie further apart than the text is long, so dropping the rest changes no result.
        """
        middle = len(self.distances) // 2
        reach = min(length, middle)
        self.model.encoder.get_rel_embedding = lambda: self.distances[middle - reach : middle + reach]
        for layer in self.model.encoder.layer:
            layer.attention.self.pos_ebd_size = reach


@cache
def load_reader(checkpoint: Checkpoint, device: str) -> Reader:
    return Reader(checkpoint, device)


def read_pairs(checkpoint: Checkpoint, pairs: Sequence[Pair], device: str) -> np.ndarray:
    found = {
        pair: row for batch in load_reader(checkpoint, device).read(pairs) for pair, row in batch.items()
    }
    return np.stack([found[pair] for pair in pairs])


def read_and_keep(checkpoint: Checkpoint, pairs: Sequence[Pair], device: str, folder: Path) -> np.ndarray:
    """As `read_pairs` for a whole corpus: it shows progress, and a second run carries on from the first."""
    keys = {pair: hashlib.sha256(repr((checkpoint, pair)).encode()).digest() for pair in pairs}
    folder.mkdir(parents=True, exist_ok=True)
    with closing(sqlite3.connect(folder / "entailment-cache.sqlite3", isolation_level=None)) as store:
        store.execute("CREATE TABLE IF NOT EXISTS features (key BLOB PRIMARY KEY, floats BLOB)")
        kept = dict(store.execute("SELECT key, floats FROM features"))
        missing = [pair for pair, key in keys.items() if key not in kept]
        with tqdm(desc="Reading", unit="pair", total=len(keys), initial=len(keys) - len(missing)) as progress:
            for batch in load_reader(checkpoint, device).read(missing) if missing else ():
                new = {keys[pair]: row.tobytes() for pair, row in batch.items()}
                store.executemany("INSERT OR REPLACE INTO features VALUES (?, ?)", new.items())
                kept |= new
                progress.update(len(batch))
    return np.stack([np.frombuffer(kept[keys[pair]], dtype=np.float32) for pair in pairs])


def sentence(text: str) -> str:
    return text[:1].upper() + text[1:] + ("" if text.endswith((".", "!", "?")) else ".")


def clip(text: str) -> str:
    return " ".join(text.split())[:MAX_CHARACTERS]
