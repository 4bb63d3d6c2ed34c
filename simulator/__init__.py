"""Qscope: watch reinforcement learning happen, one update at a time."""

from simulator.errors import LearningStopped, QscopeError
from simulator.run import Run
from simulator.step import Step
from simulator.streams import print_in_utf8

__all__ = ["LearningStopped", "QscopeError", "Run", "Step"]

print_in_utf8()  # here, so that a script can print `step.story` as safely as the commands do
