"""One step of gradient descent on the Q network. The only place that needs torch."""

import math
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

import torch
from threadpoolctl import ThreadpoolController
from torch.nn import functional
from torch.optim.adam import adam

from agents.dqn.network import LEAST_VARIANCE, Operations, Shape
from agents.rule import Array

TORCH = Operations(
    affine=torch.addmm,
    relu=torch.relu,
    layer_norm=lambda sums: torch.layer_norm(sums, sums.shape[1:], eps=LEAST_VARIANCE),
)
LOSSES: dict[str, Callable[..., torch.Tensor]] = {
    "squared": functional.mse_loss,
    "huber": functional.huber_loss,
}
# Past this loss the next gradients would overflow single precision.
LARGEST_LOSS = 1e15
# NumPy has threads of its own, which only waste time on matrices this small.
NUMPY_THREADS = ThreadpoolController().select(user_api="blas")


class Fit(NamedTuple):
    """How the network stood on a batch before it was trained on it, in its own units."""

    loss: float
    mean_q: float


@contextmanager
def small_network_mode() -> Iterator[None]:
    """One thread and no denormals, which slow Adam. Both are restored, as they affect NumPy."""
    threads = torch.get_num_threads()
    was_flushing = sys.float_info.min / 2 == 0
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    try:
        with NUMPY_THREADS.limit(limits=1):
            yield
    finally:
        torch.set_flush_denormal(was_flushing)
        torch.set_num_threads(threads)


class Trainer:
    """Owns the weights as one tensor, so that Adam takes a single fused step for all layers."""

    def __init__(self, shape: Shape, weights: Array) -> None:
        self._shape = shape
        self._flat = torch.tensor(weights)
        self._gradient = torch.zeros_like(self._flat)
        self._mean = torch.zeros_like(self._flat)
        self._square = torch.zeros_like(self._flat)
        self._count = torch.zeros(())
        self._layers = [
            (matrix.detach().requires_grad_(), bias.detach().requires_grad_())
            for matrix, bias in shape.layers(self._flat)
        ]
        for layer, gradients in zip(self._layers, shape.layers(self._gradient), strict=True):
            layer[0].grad, layer[1].grad = gradients
        # Views, not copies: writing to them sets the network and Adam's state.
        self.weights: Array = self._flat.numpy()

    def moments(self) -> dict[str, Array]:
        """Adam's state, as views."""
        tensors = {"mean": self._mean, "square": self._square, "count": self._count.view(1)}
        return {name: tensor.numpy() for name, tensor in tensors.items()}

    def descend(
        self, features: Array, actions: Array, targets: Array, loss_name: str, alpha: float
    ) -> Fit:
        """If the loss has blown up it is given as infinity, and the weights are untouched."""
        # Copied, not shared: the matrix kernels round differently on differently aligned inputs.
        q = self._shape.q(self._layers, torch.from_numpy(features).clone(), TORCH)
        taken = q.gather(1, torch.from_numpy(actions[:, None]))
        loss = LOSSES[loss_name](taken, torch.from_numpy(targets[:, None]))
        value: float = loss.item()
        if not value < LARGEST_LOSS:
            return Fit(math.inf, math.nan)
        self._gradient.zero_()
        loss.backward()
        # The function behind torch.optim.Adam: the class takes a second to import its compiler.
        adam(
            [self._flat], [self._gradient], [self._mean], [self._square], [], [self._count],
            fused=True, amsgrad=False, maximize=False,
            lr=alpha, beta1=0.9, beta2=0.999, eps=1e-8, weight_decay=0.0,
        )  # fmt: skip
        return Fit(value, float(taken.detach().numpy().sum()) / len(actions))
