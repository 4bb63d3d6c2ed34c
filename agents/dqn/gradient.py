"""One step of gradient descent on the Q network. Importing this loads torch."""

import math
from collections.abc import Callable
from typing import NamedTuple

import torch
from torch.nn import functional

from agents.network import Shape
from agents.optimiser import TORCH, Optimiser, tensor_of
from agents.rule import Array

LOSSES: dict[str, Callable[..., torch.Tensor]] = {
    "squared": functional.mse_loss,
    "huber": functional.huber_loss,
}


class Fit(NamedTuple):
    """How the network stood on a batch before it was trained on it, in its own units."""

    loss: float
    mean_q: float


class Trainer(Optimiser):
    def __init__(self, shape: Shape, weights: Array) -> None:
        super().__init__([shape], weights)
        self._shape = shape

    def descend(
        self, features: Array, actions: Array, targets: Array, loss_name: str, alpha: float
    ) -> Fit:
        """If the loss has blown up it is given as infinity, and the weights are untouched."""
        q = self._shape.outputs(self.networks[0], tensor_of(features), TORCH)
        taken = q.gather(1, torch.from_numpy(actions[:, None]))
        loss = LOSSES[loss_name](taken, torch.from_numpy(targets[:, None]))
        if not self.lower(loss, alpha):
            return Fit(math.inf, math.nan)
        return Fit(loss.item(), float(taken.detach().numpy().sum()) / len(actions))
