"""Writes the settings reference from the declarations:  python -m docs.write_settings"""

from pathlib import Path

from simulator.common.settings import Effect
from simulator.learners import AGENTS
from simulator.learners.table.bins import BINS, BINS_OF_ONE
from simulator.run.setup import set_up
from simulator.worlds import WORLDS

PAGE = Path(__file__).with_name("settings.md")
INTRODUCTION = """# Settings

Give these to `--set NAME=VALUE`, to `Run(...)` or to `run.set(...)`. Numbers may be typed as `0.5`,
`0,5`, `1/2` or `50%`. Setting `epsilon` or `alpha` holds it there, unless its schedule is set too.
Those marked † cannot change during a run: in the window, changing one starts again.

Defaults depend on the world, its preset and the agent; `qscope list WORLD --agent AGENT` prints the
ones in force. This page is made by `python -m docs.write_settings`.
"""
AGENT_EXAMPLES = {
    "Q-learning, SARSA and Expected SARSA": ("gridworld", "q-learning"),
    "DQN": ("lander", "dqn"),
    "Value iteration and policy iteration": ("gridworld", "policy-iteration"),
    "Quadratic Q": ("linear", "quadratic-q"),
}


def section(title, settings):
    lines = [f"\n## {title}\n", "| setting | default | allowed | |", "| --- | --- | --- | --- |"]
    for setting in settings:
        mark = " †" * (setting.effect is Effect.RESTART)
        cells = f"`{setting.name}`{mark}", setting.show(setting.default), setting.allowed
        lines.append(f"| {' | '.join(cells)} | " + setting.help.replace("|", "\\|") + " |")
    return "\n".join(lines) + "\n"


def declared(setup, names):
    return [setup.declared[name] for name in names]


def page():
    text = INTRODUCTION
    for kind in WORLDS:
        setup = set_up(kind, None, 0, {})
        text += section(kind.capitalize(), declared(setup, setup.world.settings))
    maze = set_up("gridworld:random-maze", None, 0, {})
    text += section("Random maze", [each for each in maze.declared.values() if "maze" in each.name])
    for title, (world, agent) in AGENT_EXAMPLES.items():
        names = [setting.name for setting in AGENTS[agent].settings]
        text += section(
            f"{title} (defaults on {world})", declared(set_up(world, agent, 0, {}), names)
        )
    return text + section("A table on a continuous world", [BINS, BINS_OF_ONE])


if __name__ == "__main__":
    PAGE.write_text(page(), "utf-8")
