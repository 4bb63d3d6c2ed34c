"""`qscope list`: worlds, presets, agents and settings."""

import click

from simulator.cli.options import agent_option, json_option
from simulator.cli.output import print_json, print_table
from simulator.common.grouping import grouped
from simulator.common.shell import qscope_command
from simulator.learners import AGENTS, default_agent
from simulator.run.setup import set_up
from simulator.worlds import WORLDS
from simulator.worlds.gym.known import KNOWN
from simulator.worlds.gym.origin import PREFIX
from simulator.worlds.presets import PRESETS
from simulator.worlds.topics import topic_of


@click.command("list")
@click.argument("world", required=False)
@agent_option
@json_option
def list_command(world: str | None, agent: str | None, as_json: bool) -> None:
    """List the worlds, presets and agents, or the settings of one WORLD."""
    tables = _settings(world, agent) if world else _catalogue()
    if as_json:
        print_json(tables)
        return
    for title, rows in tables.items():
        _print(title.removesuffix("s"), rows)
        click.echo()
    if not world:
        example = qscope_command("list", "rover", "--agent", "sarsa")
        click.echo(f"To see the settings of a world and an agent, name them: {example}")
        click.echo(f"Any other Gymnasium id works too, as {PREFIX}ID, and your own as FILE.py.")


def _print(noun: str, rows: list[dict[str, object]]) -> None:
    """Under their topics, if they have any."""
    columns = [key for key in rows[0] if key not in ("name", "topic")]
    lines: list[list[str] | str] = []
    for topic, members in grouped(rows, lambda row: str(row.get("topic", ""))).items():
        lines += [f"{topic}:"] if topic else []
        indent = "  " if topic else ""
        lines += [
            [f"{indent}{row['name']}", *(str(row[key]) for key in columns)] for row in members
        ]
    print_table([noun, *columns], lines)


def _catalogue() -> dict[str, list[dict[str, object]]]:
    return {
        "worlds": [
            {
                "name": name,
                "agent": default_agent(world),
                "about": world.about,
                "topic": topic_of(name),
            }
            for name, world in WORLDS.items()
        ],
        "presets": [
            {"name": name, "title": preset.title, "about": preset.about}
            for name, preset in PRESETS.items()
        ],
        "gymnasium": [
            {"name": PREFIX + name, "about": known.about} for name, known in KNOWN.items()
        ],
        "agents": [
            {"name": name, "about": agent.about, "topic": agent.topic}
            for name, agent in AGENTS.items()
        ],
    }


def _settings(world: str, agent: str | None) -> dict[str, list[dict[str, object]]]:
    return {
        "settings": [
            {"name": name, "default": each.default, "allowed": each.allowed, "help": each.help}
            for name, each in set_up(world, agent, 0, {}).declared.items()
        ]
    }
