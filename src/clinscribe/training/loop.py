"""The one training loop."""

import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager

import torch
from torch import Tensor, nn

_WARM_UP, _COOL_DOWN = 0.03, 0.8
_REPORT_EVERY = 50


@contextmanager
def _without_denormals() -> Iterator[None]:
    """Gradients that fade along a recurrent network reach numbers so small that a CPU handles them very slowly."""
    torch.set_flush_denormal(True)
    try:
        yield
    finally:
        torch.set_flush_denormal(False)


@_without_denormals()
def fit[T](
    rates: Sequence[tuple[Iterable[nn.Parameter], float]],
    batches: Iterable[T],
    losses: Callable[[T], dict[str, Tensor]],
    steps: int,
    report: Callable[[str], None],
    matrix_rates: Sequence[tuple[Sequence[nn.Parameter], float]] = (),
    every_other_step: Sequence[nn.Parameter] = (),
) -> None:
    """`rates` gives each group of parameters its peak learning rate. Muon trains those in `matrix_rates`.

    Its step is costly for large matrices, so those in `every_other_step` gather two gradients for each.
    """
    resting = {id(matrix) for matrix in every_other_step}
    momenta = [(matrix, torch.zeros_like(matrix), rate) for matrices, rate in matrix_rates for matrix in matrices]
    by_muon = {id(matrix) for matrix, _, _ in momenta}
    groups = [([p for p in parameters if p.requires_grad and id(p) not in by_muon], rate) for parameters, rate in rates]
    optimizer = torch.optim.AdamW(
        [{"params": parameters, "lr": rate} for parameters, rate in groups], betas=(0.9, 0.98), fused=True
    )

    def pace(step: int) -> float:
        return min((step + 1) / (_WARM_UP * steps + 1), 1, (1 - step / steps) / _COOL_DOWN)

    schedule = torch.optim.lr_scheduler.LambdaLR(optimizer, pace)
    recent = defaultdict(list)
    started = time.monotonic()
    for step, batch in enumerate(batches, 1):
        parts = losses(batch)
        torch.stack(list(parts.values())).sum().backward()
        nn.utils.clip_grad_norm_([p for parameters, _ in groups for p in parameters], 1.0)
        optimizer.step()
        optimizer.zero_grad()
        for matrix, momentum, rate in momenta:
            if step % 2 == 0 or id(matrix) not in resting:
                _muon_step(matrix, momentum, rate * pace(step - 1))
        schedule.step()
        for name, loss in parts.items():
            recent[name].append(loss.item())
        if step % _REPORT_EVERY == 0 or step == steps:
            means = ", ".join(f"{name} {sum(values) / len(values):.3f}" for name, values in recent.items())
            minutes_left = (time.monotonic() - started) / step * (steps - step) / 60
            report(f"Step {step} of {steps}: {means}; {minutes_left:.0f} min left")
            recent.clear()


@torch.no_grad()
def _muon_step(matrix: nn.Parameter, momentum: Tensor, rate: float) -> None:
    """PyTorch's own Muon works in bfloat16, which many processors only emulate, very slowly."""
    if matrix.grad is None:
        return
    momentum.mul_(0.9).add_(matrix.grad)
    update = matrix.grad + 0.9 * momentum
    is_tall = update.shape[0] > update.shape[1]
    update = (update.T if is_tall else update) / (update.norm() + 1e-9)
    for _ in range(5):  # Newton-Schulz: moves every singular value towards 1
        gram = update @ update.T
        update = 3.4445 * update + (2.0315 * gram @ gram - 4.775 * gram) @ update
    matrix.mul_(1 - 0.1 * rate).sub_(update.T if is_tall else update, alpha=rate * 0.2 * max(matrix.shape) ** 0.5)
    matrix.grad = None
