"""What the top bar's menus offer."""

import math
from functools import partial
from operator import itemgetter
from pathlib import Path

from simulator.common.errors import QscopeError
from simulator.lessons.homework import Begun, latest_by_file
from simulator.lessons.reading import lesson_files, read_lesson
from simulator.lessons.scores import best_score
from simulator.session.commands import many_runs, opening, travel
from simulator.ui.context import Context
from simulator.ui.panels.enlarge import MANY_CURVES, PATHS, SETTINGS_MAP, STAGE, toggle_enlarged
from simulator.ui.panels.file_actions import ask_to_open, ask_to_save, export_choices
from simulator.ui.panels.lesson.card import open_lesson
from simulator.ui.panels.lesson.writing import writing_choices
from simulator.ui.panels.many_runs.header import ABOUT
from simulator.ui.toolkit.key_names import local_keys
from simulator.ui.toolkit.theme import BODY
from simulator.ui.toolkit.widgets import Choice

OWN_LESSONS = "Your own"
WIDEST_TITLE = 270
ENLARGED = {STAGE: "the stage (Z)", "curve": "the learning curve", "insets": "the lower chart"}
ENLARGED |= {MANY_CURVES: "the curves (Z)", PATHS: "the paths", SETTINGS_MAP: "the map of settings"}


def _toggle(label: str, holder: object, name: str, tip: str = "") -> Choice:
    on = getattr(holder, name)
    return Choice(label, partial(setattr, holder, name, not on), tip, on)


def _lesson_choice(context: Context, path: Path, begun: Begun | None) -> tuple[float, Choice]:
    """With its place in the menu."""
    choice = Choice(path.name, partial(open_lesson, context, path), topic=OWN_LESSONS)
    try:
        lesson = read_lesson(path)
    except QscopeError as error:
        return math.inf, choice._replace(tip=str(error))
    title = context.canvas.shortened(lesson.title, BODY, WIDEST_TITLE)
    choice = choice._replace(label=title, tip=lesson.about)
    if lesson.assignment and begun:
        aside = "finished" if begun.is_written else "unfinished"
        choice = choice._replace(current=begun.is_written, aside=aside)
    elif lesson.assignment:
        choice = choice._replace(aside="assignment")
    elif score := best_score(lesson):
        choice = choice._replace(
            current=True, aside=f"{score.right}/{score.asked}" * (score.asked > 0)
        )
    if lesson.week is None:
        return math.inf, choice
    return lesson.week, choice._replace(topic=f"Week {lesson.week}")


def lessons(context: Context) -> list[Choice]:
    begun = latest_by_file()
    paths = dict.fromkeys([*lesson_files(), *begun])
    choices = (_lesson_choice(context, path, begun.get(path)) for path in paths)
    placed = sorted(choices, key=itemgetter(0))
    tip = "Hide the exact values and each update until you have typed a guess."
    hide = _toggle("Hide answers (H)", context.quiz, "on", tip)._replace(topic="Test yourself")
    writing = (each._replace(topic=OWN_LESSONS) for each in writing_choices(context))
    return [*(choice for _, choice in placed), *writing, hide]


def comparisons(context: Context) -> list[Choice]:
    run, playback, command = context.run, context.playback, context.command
    if context.snapshot.many_runs:
        return [Choice("Back to one run (V)", command(many_runs.show, False))]
    best = bool(run.best_policy) and run.setup.agent.acts
    offered = (
        (not run.rival, Choice("Fork and race (F)", command(travel.fork),
         "Copy the run as it is now, change something, and watch both side by side.")),
        (run.episodes, Choice("Pin this curve", command(travel.pin),
         "Keep this learning curve as a faint line, to compare later runs with.")),
        (run.reference_curves, Choice("Clear faint curves", command(travel.clear_pins))),
        (best, _toggle("Watch the best policy so far", playback, "watching_best",
         "Play the policy that scored best when tested without random moves.")),
        (best, Choice("Go back to the best policy", command(travel.visit_best),
         "Rewind to it, to go on from there or to save it.")),
        (context.snapshot.has_put_aside, Choice("Bring back the replaced run",
         command(opening.bring_back), "The run you had before the last reset or opened file.")),
        (True, Choice("Many runs (V)", command(many_runs.show, True), ABOUT)),
    )  # fmt: skip
    return [choice for wanted, choice in offered if wanted]


def files(context: Context) -> list[Choice]:
    opens = "A saved run, a map, an MDP, a lesson, a learning rule or a Gymnasium environment."
    saves = "Save the world, the settings and all that was learned, to go on later."
    return [
        Choice(local_keys("Open… (Ctrl+O)"), partial(ask_to_open, context), opens),
        Choice(local_keys("Save the run… (Ctrl+S)"), partial(ask_to_save, context), saves),
        *export_choices(context),
    ]


def appearance(context: Context) -> list[Choice]:
    chosen = context.preferences
    projector = "More contrast and larger type. Z then gives the stage the whole screen."
    now, about = f"Now {chosen.zoom:.0%}.", "It fills the window, in large type. Esc goes back."
    return [
        *(
            Choice(f"Enlarge {title}", partial(toggle_enlarged, context, card), about)
            for card, title in ENLARGED.items()
            if card in context.cards
        ),
        _toggle("Light theme", chosen, "light"),
        _toggle("Projector mode", chosen, "projector", projector),
        _toggle(local_keys("Full screen (F11)"), chosen, "full_screen"),
        Choice(local_keys("Larger (Ctrl +)"), partial(chosen.zoom_by, 1), now),
        Choice(local_keys("Smaller (Ctrl −)"), partial(chosen.zoom_by, -1), now),
    ]
