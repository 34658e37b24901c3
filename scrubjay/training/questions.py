"""Training the question parser: `python -m scrubjay.training.questions`."""

import argparse
import random
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import torch
from safetensors.torch import load_file, save_file
from torch.nn import functional

from scrubjay.models.engines.parser import WEIGHTS, Network, features_of
from scrubjay.models.parse import LABELS, TAGS
from scrubjay.models.registry import Models
from scrubjay.settings import Settings
from scrubjay.training.phrasing import Example, examples

BATCH = 48
LEARNING_RATE = 4e-3
HIDDEN_WORDS = 0.04  # the share that is blanked, so that no tag rests on one word
TAG_WEIGHT = 12.0  # their loss is a mean over all tags, most of which are plainly absent


def encoded(texts: Sequence[str], cache: Path | None) -> dict[str, torch.Tensor]:
    known = torch.load(cache, weights_only=True) if cache and cache.exists() else {}
    known = {text: known[text] for text in texts if text in known}
    new = sorted(set(texts) - set(known), key=len)
    print(f"Encoding {len(new)} of {len(texts)} examples.", flush=True)
    if new:
        encoder = Models(Settings()).parser_encoder
        for start in range(0, len(new), BATCH):
            batch = new[start : start + BATCH]
            known |= {t: f.half() for t, f in zip(batch, features_of(batch, encoder), strict=True)}
        if cache:
            torch.save(known, cache)
    return known


def train(
    network: Network, drawn: Sequence[Example], features: dict[str, torch.Tensor], epochs: int
) -> None:
    chance = random.Random(0)
    by_length = defaultdict(list)  # so that nothing is padded
    for example in drawn:
        tags = torch.tensor([[float(tag in own) for tag in TAGS] for own in example.tags])
        labels = [values.index(example.labels[name]) for name, values in LABELS.items()]
        by_length[len(tags)].append((features[example.text], tags, torch.tensor(labels)))
    steps = epochs * sum(-(-len(rows) // BATCH) for rows in by_length.values())
    optimizer = torch.optim.AdamW(network.parameters(), weight_decay=0.05, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, LEARNING_RATE, steps, pct_start=0.1)
    for epoch in range(epochs):
        batches, total = [], 0.0
        for rows in by_length.values():
            chance.shuffle(rows)
            batches += [rows[start : start + BATCH] for start in range(0, len(rows), BATCH)]
        chance.shuffle(batches)
        for batch in batches:
            loss = _loss(network, *map(torch.stack, zip(*batch, strict=True))) * len(batch) / BATCH
            optimizer.zero_grad()
            loss.backward()
            torch.nn.utils.clip_grad_norm_(network.parameters(), 2.0)
            optimizer.step()
            schedule.step()
            total += loss.item()
        print(f"Epoch {epoch + 1}: loss {total * BATCH / len(drawn):.3f}", flush=True)


def _loss(
    network: Network, features: torch.Tensor, tags: torch.Tensor, labels: torch.Tensor
) -> torch.Tensor:
    shown = torch.rand(*features.shape[:2], 1) > HIDDEN_WORDS
    tag_logits, label_logits = network(features.float() * shown)
    loss = TAG_WEIGHT * functional.binary_cross_entropy_with_logits(tag_logits, tags)
    for i, (name, logits) in enumerate(zip(LABELS, label_logits, strict=True)):
        weight = 1.0 if name == "kind" else 0.4
        loss = loss + weight * functional.cross_entropy(logits, labels[:, i], label_smoothing=0.02)
    return loss


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--epochs", type=int, default=14)
    parser.add_argument("--cache", type=Path, help="a file that keeps the encoder's states")
    parser.add_argument("--resume", action="store_true", help="start from the shipped weights")
    parser.add_argument("--out", type=Path, default=WEIGHTS)
    arguments = parser.parse_args()
    drawn = list(examples())
    features = encoded([example.text for example in drawn], arguments.cache)
    torch.set_num_threads(1)  # the network is too small to gain from more
    torch.manual_seed(0)
    network = Network()
    if arguments.resume:
        network.load_state_dict(load_file(WEIGHTS))
    train(network, drawn, features, arguments.epochs)
    save_file({name: value.half() for name, value in network.state_dict().items()}, arguments.out)


if __name__ == "__main__":
    main()
