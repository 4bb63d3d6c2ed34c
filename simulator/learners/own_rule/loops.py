"""Rewriting a rule so that each of its loops stops itself, since machine code cannot be stopped."""

import ast
from graphlib import CycleError, TopologicalSorter

from simulator.common.user_code import Interruptible
from simulator.common.watchdog import Endless, clock

MOST_TURNS = 1_000_000
# Less than the watchdog allows, so that the loop is blamed and not some line inside it.
LOOP_SECONDS = 2.0


class EndlessLoop(Endless):
    """Raised at the first line of the loop."""


def stop_loop() -> None:
    raise EndlessLoop


def count_turn(turns: int, began: float) -> int:
    if turns >= MOST_TURNS or clock() - began > LOOP_SECONDS:
        stop_loop()
    return turns + 1


# What the rewritten code needs among its globals.
NAMES = {"_qscope_clock": clock, "_qscope_count_turn": count_turn}


class _Limiter(Interruptible):
    def _limit(self, node: ast.For | ast.While) -> list[ast.stmt]:
        self.generic_visit(node)
        turns, began = (f"_qscope_{name}_{node.lineno}" for name in ("turns", "began"))
        node.body[:0] = _at(node, f"{turns} = _qscope_count_turn({turns}, {began})")
        return [*_at(node, f"{turns} = 0; {began} = _qscope_clock()"), node]

    visit_For = visit_While = _limit


def _at(place: ast.stmt, code: str) -> list[ast.stmt]:
    tree = ast.parse(code)
    for node in ast.walk(tree):
        ast.copy_location(node, place)
    return tree.body


def limit_loops(tree: ast.Module) -> None:
    """Line numbers and results stay as they were."""
    _Limiter().visit(tree)


def unstoppable_if_compiled(tree: ast.Module) -> str:
    """Why, or nothing. Once compiled, `except` catches the stop, and recursion can crash."""
    functions = [node for node in ast.walk(tree) if isinstance(node, ast.FunctionDef)]
    kinds = {type(node) for function in functions for node in ast.walk(function)}
    if ast.Try in kinds and kinds & {ast.For, ast.While}:
        return "it has both a `try` and a loop"
    calls = TopologicalSorter[str]()
    for function in functions:
        called = (node.func for node in ast.walk(function) if isinstance(node, ast.Call))
        calls.add(function.name, *(each.id for each in called if isinstance(each, ast.Name)))
    try:
        calls.prepare()
    except CycleError as cycle:
        return f"{cycle.args[1][0]} calls itself"
    return ""
