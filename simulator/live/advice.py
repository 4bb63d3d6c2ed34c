"""Why a slider's effect may not show at once, and what to do about it."""

from operator import methodcaller

from simulator.live.snapshot import Notice, Offer
from simulator.run import Run
from simulator.settings import Effect, Values
from simulator.words import share_of_moves

RELEARN = Offer(
    "Relearn", methodcaller("relearn"), "Keep what it knows, and put ε back to 1 to fall again."
)
START_AGAIN = Offer(
    "Start again", methodcaller("reset"), "Forget everything. The old curve stays, faintly."
)
STILL_EXPLORING = 0.5


def advice_on_change(run: Run, changed: Values, paused: bool, outrun: bool) -> Notice | None:
    setting = run.setup.declared[next(iter(changed))]
    title = setting.symbol or setting.label
    if setting.effect >= Effect.ANSWER and run.steps:
        epsilon = run.settings["epsilon"]
        if paused:
            reason = "Values move only as steps are taken, and the run is paused."
        elif epsilon < STILL_EXPLORING:
            exploring = share_of_moves(epsilon, "explores", "explore")
            reason = f"The agent may be slow to notice: {exploring}."
        else:
            reason = "They move only as the agent tries each action again."
        return Notice(
            f"{title} changes the right values. {reason}", (RELEARN, START_AGAIN), seconds=30
        )
    if paused:
        text = f"{title} applies from the next step. The run is paused."
    elif setting.name == "epsilon" and outrun:
        text = "ε acts on the training behind the stage, so watch the curve. The stage is greedy."
    elif setting.name == "alpha":
        text = "α scales each update, so values that have already settled will hardly move."
    else:
        return None
    return Notice(text, seconds=5)
