"""Qscope: watch reinforcement learning happen, one update at a time."""

from simulator.errors import LearningStopped, QscopeError
from simulator.run import Run
from simulator.step import Step

__all__ = ["LearningStopped", "QscopeError", "Run", "Step"]
