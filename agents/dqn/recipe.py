"""The switches that make one kind of deep Q-learning out of another."""

from typing import NamedTuple

# The two networks: w, which is trained and acts, and w⁻, which follows it.
TRAINED, TARGET = "trained", "target"


class Recipe(NamedTuple):
    gamma: float
    buffer: int  # without replay it is 1, and so are the next five
    batch: int
    warm_up: int
    update_every: int
    batches: int  # in one update
    n_step: int
    target_network: str  # how w⁻ follows w: none, hard, soft or previous
    tau: float
    target_every: int
    picked_by: str  # the network that picks a′
    valued_by: str  # the network that values it
    loss: str
    reward_scale: float  # the network learns Q times this; everything outside is in world units

    def steps_to_update(self, stored: int) -> int:
        """How many more steps must be stored before an update is due; 0 if one is now."""
        earliest = max(stored, self.warm_up)
        return earliest + -earliest % self.update_every - stored
