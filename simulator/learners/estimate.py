"""Old import paths, until their users have moved."""

from simulator.learners.dqn.estimate import NetworkEstimate as NetworkEstimate
from simulator.learners.policy import Estimate as Estimate
from simulator.learners.table.estimate import TableEstimate as TableEstimate
