"""Losses over labels of which some are unknown."""

from torch import Tensor
from torch.nn import functional

from clinscribe.training.labels import UNKNOWN


def choice_loss(logits: Tensor, truth: Tensor) -> Tensor:
    return functional.cross_entropy(logits, truth, ignore_index=UNKNOWN, reduction="sum")


def binary_loss(logits: Tensor, truth: Tensor) -> Tensor:
    known = (truth != UNKNOWN).float()
    return functional.binary_cross_entropy_with_logits(logits, truth * known, known, reduction="sum")
