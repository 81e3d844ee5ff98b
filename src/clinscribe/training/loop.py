"""The one training loop."""

import time
from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import TypeVar

import torch
from torch import Tensor, nn

T = TypeVar("T")

_WARM_UP = 0.05
_REPORT_EVERY = 50


def fit(
    rates: list[tuple[Iterable[nn.Parameter], float]],
    batches: Iterable[T],
    losses: Callable[[T], dict[str, Tensor]],
    steps: int,
    report: Callable[[str], None],
) -> None:
    """`rates` gives each group of parameters its peak learning rate."""
    groups = [([p for p in parameters if p.requires_grad], rate) for parameters, rate in rates]
    optimizer = torch.optim.AdamW(
        [{"params": parameters, "lr": rate} for parameters, rate in groups], betas=(0.9, 0.98), fused=True
    )
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimizer, lambda step: min((step + 1) / (_WARM_UP * steps + 1), 1 - step / steps)
    )
    recent = defaultdict(list)
    started = time.monotonic()
    for step, batch in enumerate(batches, 1):
        parts = losses(batch)
        torch.stack(list(parts.values())).sum().backward()
        nn.utils.clip_grad_norm_([p for parameters, _ in groups for p in parameters], 1.0)
        optimizer.step()
        optimizer.zero_grad()
        schedule.step()
        for name, loss in parts.items():
            recent[name].append(loss.item())
        if step % _REPORT_EVERY == 0 or step == steps:
            means = ", ".join(f"{name} {sum(values) / len(values):.3f}" for name, values in recent.items())
            minutes_left = (time.monotonic() - started) / step * (steps - step) / 60
            report(f"Step {step} of {steps}: {means}; {minutes_left:.0f} min left")
            recent.clear()
