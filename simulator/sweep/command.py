"""The `qscope sweep` command that gives the numbers of a Many runs figure."""

import shlex
from collections.abc import Mapping, Sequence

from simulator.common.errors import QscopeError
from simulator.common.shell import qscope_command
from simulator.sweep.many_runs import Options


def sweep_command(world: object, series: Sequence[Mapping[str, object]], options: Options) -> str:
    """Each series gives its `agent` and its settings, as they would be typed."""
    texts = [{name: str(value) for name, value in each.items()} for each in series]
    shared = {
        name: text
        for name, text in texts[0].items()
        if all(each.get(name) == text for each in texts)
    }
    words: list[object] = ["sweep", world]
    for name, text in shared.items():
        if name != "agent":
            words += ["--set", f"{name}={text}"]
    own = (
        " ".join(
            f"{name}={shlex.quote(text)}"
            for name, text in each.items()
            if name == "agent" or name not in shared
        )
        for each in texts
    )
    for pairs in dict.fromkeys(own):
        words += ["--compare", pairs]
    words += ["--seeds", options.runs, f"--{options.unit}s", options.length]
    return qscope_command(*words, "--measure", options.measure, anywhere=True)


def split_pairs(text: str) -> dict[str, str]:
    """One `--compare`, such as "agent=sarsa alpha=0.1". A value with spaces goes in quotes."""
    lexer = shlex.shlex(text, posix=True)
    lexer.whitespace_split, lexer.commenters, lexer.escape = True, "", ""  # for Windows's paths
    try:
        pairs = [word.partition("=") for word in lexer]
    except ValueError as error:
        raise QscopeError(f"--compare {text} has a quotation mark that is never closed") from error
    found = {name: value for name, _, value in pairs if name and value}
    if not pairs or len(found) < len(pairs):
        raise QscopeError(
            "--compare takes NAME=VALUE pairs, each name once and with spaces between them, "
            f'as in "agent=sarsa alpha=0.1", not "{text}"'
        )
    return found
