"""The command line."""

import atexit
import errno
import gc
import os
import sys
from pathlib import Path

import click

from simulator.cli.check import check
from simulator.cli.evaluate import evaluate
from simulator.cli.export import export
from simulator.cli.listing import list_command
from simulator.cli.mark import mark
from simulator.cli.output import warn
from simulator.cli.solve import solve
from simulator.cli.sweep import sweep
from simulator.cli.train import train
from simulator.cli.window import window
from simulator.common.errors import QscopeError, unknown
from simulator.common.shell import qscope_command
from simulator.worlds import WORLDS


class _WindowByDefault(click.Group):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        first = args[0] if args else ""
        if first not in (*self.commands, *ctx.help_option_names):
            if first.isalpha() and first.lower() not in WORLDS and not Path(first).exists():
                raise unknown("world or command", first, [*WORLDS, *self.commands])
            args = ["window", *args]
        return super().parse_args(ctx, args)


@click.group(
    cls=_WindowByDefault,
    commands=[window, list_command, solve, train, evaluate, export, sweep, check, mark],
    context_settings={"help_option_names": ["-h", "--help"]},
    subcommand_metavar="[WORLD] | COMMAND [ARGS]...",
    help=f"""Watch reinforcement learning happen.

    \b
    With no command, the window opens:
      {qscope_command()}
      {qscope_command("lander", "--speed", "max")}
      {qscope_command("rover", "--set", "gamma=0.9", "--paused")}
      {qscope_command("my_env.py")}
    """,
)
def qscope() -> None:
    pass


def main(arguments: list[str] | None = None) -> None:
    gc.freeze()  # so that the garbage collector does not scan every imported module
    atexit.register(gc.freeze)  # nor, at exit, those imported later
    if arguments is None and os.name == "nt":
        # Its shells leave `~` to us. click would also expand `q[1].csv`, into another file's name.
        arguments = [os.path.expanduser(each) for each in sys.argv[1:]]  # noqa: PTH111
    try:
        qscope.main(arguments, qscope_command(), "_QSCOPE_COMPLETE", standalone_mode=False)
    except click.NoSuchOption as error:
        name = error.option_name.lstrip("-")
        hint = "" if error.possibilities else f" A setting is given as --set {name}=VALUE."
        warn(f"{error.format_message()}{hint}")
        sys.exit(2)
    except (QscopeError, click.ClickException) as error:
        message = error.format_message() if isinstance(error, click.ClickException) else error
        notes = getattr(error, "__notes__", [])
        warn("\n".join([str(message), *notes]))
        sys.exit(2)
    except click.Abort:
        warn("interrupted")
        sys.exit(130)
    except OSError as error:
        # A closed pipe, as Windows reports it. click ends quietly on the EPIPE of other systems.
        if os.name != "nt" or error.errno != errno.EINVAL or error.filename:
            raise
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # for the flush at exit
        sys.exit(1)
