"""Trains a generator with the paper's settings, until its validation loss stops falling."""

import copy
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import torch
from torch.nn.utils.rnn import pad_sequence
from tqdm import trange

from inference.neural.base import base_tokenizer
from inference.neural.weights import write_weights
from inference.targets.arguments import Example
from inference.targets.seq2seq.generator import MAX_OUTPUT_PIECES, source_of
from inference.targets.seq2seq.importance import fit_importance, importance, most_important, sample_important
from inference.targets.seq2seq.network import Network

BATCH, LEARNING_RATE = 48, 0.1
MAX_EPOCHS, PATIENCE = 12, 2

Batch = list[torch.Tensor]


def train_generator(
    train: Sequence[Example],
    validation: Sequence[Example],
    file: Path,
    *,
    pointer: bool,
    device: str,
    seed: int,
) -> None:
    torch.manual_seed(seed)
    random = np.random.default_rng(seed)
    coefficients = fit_importance(train)
    scores = [importance(example.argument, coefficients) for example in train]
    vocabulary, counts = torch.cat([_output(example)[1:] for example in train]).unique(return_counts=True)
    network = Network(vocabulary.tolist(), pointer=pointer)
    # Starting from the pieces' frequencies saves the first epochs.
    network.prior.data = counts.log()
    network.to(device)
    optimizer = torch.optim.Adagrad(network.parameters(), lr=LEARNING_RATE, initial_accumulator_value=0.1)
    chosen = [most_important(importance(example.argument, coefficients)) for example in validation]
    held_out = list(_batches(validation, chosen, random, device))
    losses, best = [], network
    for _ in (progress := trange(MAX_EPOCHS, desc=f"Training {file.stem}", disable=None)):
        _run_epoch(
            network, optimizer, _batches(train, [sample_important(s, random) for s in scores], random, device)
        )
        losses.append(_mean_loss(network, held_out))
        progress.set_postfix(loss=losses[-1])
        if losses[-1] == min(losses):
            best = copy.deepcopy(network)
        elif min(losses[-PATIENCE:]) > min(losses):
            break
    settings = {
        "pointer": pointer,
        "importance": coefficients,
        "vocabulary": vocabulary.tolist(),
        "losses": losses,
    }
    write_weights(file, best, settings)


def _run_epoch(network: Network, optimizer: torch.optim.Optimizer, batches: Iterator[Batch]) -> None:
    network.train()
    for batch in batches:
        optimizer.zero_grad()
        # Adagrad's rate is meant for the loss of a whole sentence.
        (network.loss(*batch) * batch[2].count_nonzero() / len(batch[2])).backward()
        torch.nn.utils.clip_grad_norm_(network.parameters(), 5.0)
        optimizer.step()


@torch.no_grad()
def _mean_loss(network: Network, batches: list[Batch]) -> float:
    network.eval()
    return float(np.mean([network.loss(*batch).item() for batch in batches]))


def _batches(
    examples: Sequence[Example], premises: list[list[int]], random: np.random.Generator, device: str
) -> Iterator[Batch]:
    """Sources of like length go together, so that there is little padding."""
    pairs = zip(examples, premises, strict=True)
    cases = [(*source_of(example.argument, chosen), _output(example)) for example, chosen in pairs]
    cases.sort(key=lambda case: len(case[0]))
    for start in random.permutation(range(0, len(cases), BATCH)):
        parts = zip(*cases[start : start + BATCH], strict=True)
        yield [pad_sequence(list(part), batch_first=True).to(device) for part in parts]


def _output(example: Example) -> torch.Tensor:
    return torch.tensor(base_tokenizer().encode(example.conclusion).ids[: MAX_OUTPUT_PIECES + 1])
