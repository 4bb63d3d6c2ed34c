"""Qscope: watch reinforcement learning happen, one update at a time."""

from simulator.common.errors import LearningStopped, QscopeError
from simulator.common.streams import print_in_utf8, print_remarks
from simulator.explain.step import Step
from simulator.run.run import Run

__all__ = ["LearningStopped", "QscopeError", "Run", "Step"]

print_in_utf8()  # here, so that a script can print `step.story` as safely as the commands do
print_remarks()
