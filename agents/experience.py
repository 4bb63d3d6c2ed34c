"""One step of experience, as the loop hands it to any agent."""

from typing import Any, NamedTuple


class Experience(NamedTuple):
    """States are as the agent sees them: a row of a table, or a vector for a network."""

    state: Any
    action: int
    reward: float
    next_state: Any
    terminated: bool
    last: bool  # the episode ends here, by termination or by the time limit
    detail: int  # the world's own note on how the step went
