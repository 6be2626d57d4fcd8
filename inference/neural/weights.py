"""A network's trained weights and its settings, in one safetensors file."""

import json
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save

from inference.errors import ModelError
from inference.files import write_whole


def write_weights(file: Path, network: torch.nn.Module, settings: dict[str, Any]) -> None:
    """Keeps the parameters that training changed, in half precision."""
    trained = {name: p.detach().half().cpu() for name, p in network.named_parameters() if p.requires_grad}
    write_whole(file, save(trained, metadata={"settings": json.dumps(settings)}))


def read_weights(file: Path) -> tuple[dict[str, torch.Tensor], dict[str, Any]]:
    try:
        with safe_open(file, "pt") as stored:
            weights = {name: stored.get_tensor(name).float() for name in stored.keys()}  # noqa: SIM118
            return weights, json.loads((stored.metadata() or {})["settings"])
    except (SafetensorError, KeyError, ValueError) as error:
        raise ModelError(f"{file} is damaged, or was not written by `adequa train` ({error}).") from error
