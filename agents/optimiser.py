"""Gradient descent on networks, by torch's autograd and its Adam. Importing this loads torch."""

import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import torch
from threadpoolctl import ThreadpoolController
from torch.optim.adam import adam

from agents.network import LEAST_VARIANCE, Layers, Operations, Shape
from agents.rule import Array

TORCH = Operations(
    affine=torch.addmm,
    relu=torch.relu,
    layer_norm=lambda sums: torch.layer_norm(sums, sums.shape[1:], eps=LEAST_VARIANCE),
)
# Past this loss the next gradients would overflow single precision.
LARGEST_LOSS = 1e15
# NumPy has threads of its own, which only waste time on matrices this small.
NUMPY_THREADS = ThreadpoolController().select(user_api="blas")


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


def tensor_of(array: Array) -> torch.Tensor:
    """Copied, not shared: the matrix kernels round differently on differently aligned inputs."""
    return torch.from_numpy(array).clone()


class Optimiser:
    """Owns the weights as one tensor, so that Adam takes a single fused step for all layers.

    `weights` holds those of each shape in turn, and `networks` has the layers to differentiate.
    """

    def __init__(self, shapes: Sequence[Shape], weights: Array) -> None:
        self._flat = torch.tensor(weights)
        self._gradient = torch.zeros_like(self._flat)
        self._mean = torch.zeros_like(self._flat)
        self._square = torch.zeros_like(self._flat)
        self._count = torch.zeros(())
        sizes = [shape.size for shape in shapes]
        self.networks = list(
            map(_tracked, shapes, self._flat.split(sizes), self._gradient.split(sizes))
        )
        # Views, not copies: writing to them sets the network and Adam's state.
        self.weights: Array = self._flat.numpy()
        self.gradient: Array = self._gradient.numpy()  # of the latest loss

    def moments(self) -> dict[str, Array]:
        """Adam's state, as views."""
        tensors = {"mean": self._mean, "square": self._square, "count": self._count.view(1)}
        return {name: tensor.numpy() for name, tensor in tensors.items()}

    def lower(self, loss: torch.Tensor, alpha: float) -> bool:
        """One step downhill. False if the loss has blown up, and then the weights are untouched."""
        if not abs(loss.item()) < LARGEST_LOSS:
            return False
        self._gradient.zero_()
        loss.backward()
        # The function behind torch.optim.Adam: the class takes a second to import its compiler.
        adam(
            [self._flat], [self._gradient], [self._mean], [self._square], [], [self._count],
            fused=True, amsgrad=False, maximize=False,
            lr=alpha, beta1=0.9, beta2=0.999, eps=1e-8, weight_decay=0.0,
        )  # fmt: skip
        return True


def _tracked(shape: Shape, weights: torch.Tensor, gradient: torch.Tensor) -> Layers:
    """The layers of `weights`, whose gradients autograd writes into `gradient`."""
    layers = [
        (matrix.detach().requires_grad_(), bias.detach().requires_grad_())
        for matrix, bias in shape.layers(weights)
    ]
    for layer, gradients in zip(layers, shape.layers(gradient), strict=True):
        layer[0].grad, layer[1].grad = gradients
    return layers
