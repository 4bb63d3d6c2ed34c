"""OLD FACE"""

from simulator.export.heading import gathered
from simulator.run.experiment import Experiment as Subject

__all__ = ["Subject", "gathered"]
