"""Runs a BERT encoder fast: no padding in the linear layers, which on a CPU work in 8-bit integers."""

import warnings
from collections.abc import Callable, Mapping, Sequence
from functools import cache, partial

import numpy as np
import torch
from torch.nn import functional

from inference.neural.base import WIDTH, base_tokenizer, base_weights

Weights = Mapping[str, torch.Tensor]
Step = Callable[[torch.Tensor], torch.Tensor]
TEXTS_AT_ONCE = 24
HEADS = 12


class Encoder:
    """Integer scales are taken from the whole input, so texts that go in together affect each other slightly.

    Callers therefore give it one row's texts at a time.
    """

    def __init__(self, weights: Weights, device: str) -> None:
        self.device = device
        self.pieces = weights["embeddings.word_embeddings.weight"].to(device)
        places = weights["embeddings.position_embeddings.weight"]
        self.places = (places + weights["embeddings.token_type_embeddings.weight"][0]).to(device)
        self.norm = _norm(weights, "embeddings.LayerNorm", device)
        depth = sum(name.endswith("attention.self.query.weight") for name in weights)
        self.layers = [_Layer(weights, f"encoder.layer.{number}", device) for number in range(depth)]

    @torch.no_grad()
    def states(self, texts: Sequence[Sequence[int]], *, also: int = 0) -> list[torch.Tensor]:
        """For the piece ids of each text, each piece's state in the last layer, after that in layer `also`."""
        starts = range(0, len(texts), TEXTS_AT_ONCE)
        return [
            states for start in starts for states in self._run(texts[start : start + TEXTS_AT_ONCE], also)
        ]

    def _run(self, texts: Sequence[Sequence[int]], also: int) -> Sequence[torch.Tensor]:
        lengths = [len(text) for text in texts]
        pieces = torch.tensor([piece for text in texts for piece in text], device=self.device)
        places = torch.tensor([place for length in lengths for place in range(length)], device=self.device)
        states = self.norm(self.pieces[pieces] + self.places[places])
        earlier = []
        for number, layer in enumerate(self.layers, 1):
            states = layer(states, lengths)
            earlier += [states] if number == also else []
        return torch.cat([*earlier, states], dim=1).cpu().split(lengths)


class _Layer:
    def __init__(self, weights: Weights, name: str, device: str) -> None:
        roles = [f"{name}.attention.self.{role}" for role in ("query", "key", "value")]
        self.query_key_value = _linear(*_joined(weights, roles), device)
        self.mix = _linear(*_joined(weights, [f"{name}.attention.output.dense"]), device)
        self.mix_norm = _norm(weights, f"{name}.attention.output.LayerNorm", device)
        self.widen, self.narrow = (
            _linear(weights[f"{name}.{part}.dense.weight"], None, device)
            for part in ("intermediate", "output")
        )
        self.widen_bias, self.narrow_bias = (
            weights[f"{name}.{part}.dense.bias"].to(device) for part in ("intermediate", "output")
        )
        self.norm = _norm(weights, f"{name}.output.LayerNorm", device)

    def __call__(self, states: torch.Tensor, lengths: list[int]) -> torch.Tensor:
        states = self.mix_norm(self.mix(self._attend(states, lengths)).add_(states))
        return self.norm(self._feed_forward(states).add_(states))

    def _attend(self, states: torch.Tensor, lengths: list[int]) -> torch.Tensor:
        queries, keys, values = (
            self.query_key_value(states).view(len(states), 3, HEADS, -1).permute(1, 2, 0, 3)
        )
        queries *= queries.shape[-1] ** -0.5
        texts = zip(queries.split(lengths, 1), keys.split(lengths, 1), values.split(lengths, 1), strict=True)
        attended = [query.bmm(key.mT).softmax(-1).bmm(value).transpose(0, 1) for query, key, value in texts]
        return torch.cat(attended).flatten(1)

    def _feed_forward(self, states: torch.Tensor) -> torch.Tensor:
        """Here a few pieces have states ten times as large as the rest, so each piece gets a scale of its own."""
        sizes = states.abs().amax(dim=1, keepdim=True).clamp_(min=1e-6)
        wide = self.widen(states / sizes)
        wide = torch.ops.aten.gelu_(torch.addcmul(self.widen_bias, wide, sizes, out=wide))
        # GELU is never much below zero.
        sizes = wide.amax(dim=1, keepdim=True).clamp_(min=1)
        return torch.addcmul(self.narrow_bias, self.narrow(wide.div_(sizes)), sizes)


def _norm(weights: Weights, name: str, device: str) -> Step:
    weight, bias = weights[f"{name}.weight"].to(device), weights[f"{name}.bias"].to(device)
    return partial(functional.layer_norm, normalized_shape=weight.shape, weight=weight, bias=bias, eps=1e-12)


def _joined(weights: Weights, names: Sequence[str]) -> tuple[torch.Tensor, torch.Tensor]:
    return torch.cat([weights[f"{name}.weight"] for name in names]), torch.cat(
        [weights[f"{name}.bias"] for name in names]
    )


def _linear(weight: torch.Tensor, bias: torch.Tensor | None, device: str) -> Step:
    if device != "cpu" or torch.backends.quantized.engine not in ("x86", "fbgemm"):
        return partial(
            functional.linear, weight=weight.to(device), bias=None if bias is None else bias.to(device)
        )
    # Weights of 7 bits, as x86 processors add products in pairs that would overflow with 8.
    scales = weight.abs().amax(dim=1).clamp(min=1e-8).double() / 63
    with warnings.catch_warnings():
        # torch announces the end of its 8-bit tensors, but has nothing else as fast without a compiler.
        warnings.simplefilter("ignore")
        integers = torch.quantize_per_channel(weight, scales, torch.zeros_like(scales).long(), 0, torch.qint8)
        packed = torch.ops.quantized.linear_prepack(integers, bias)
    return lambda states: torch.ops.quantized.linear_dynamic(states, packed, False)


@cache
def base_encoder(device: str) -> Encoder:
    return Encoder(base_weights(), device)


def embed(texts: Sequence[str], device: str) -> np.ndarray:
    """The base encoder's sentence embeddings, of length 1."""
    if not texts:
        return np.zeros((0, WIDTH), dtype=np.float32)
    states = base_encoder(device).states([base_tokenizer().encode(text).ids for text in texts])
    return functional.normalize(torch.stack([text.mean(dim=0) for text in states]), dim=1).numpy()
