"""The tabbed panel under the learning curve. Each tab says which runs it has something to show."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

from pygame import FRect

from simulator.analysis.curves import EPISODE_LENGTH, REGRET
from simulator.explain.wording import worded
from simulator.learners.inside import LOSS, MEAN_Q
from simulator.session.snapshot import RunView
from simulator.ui.context import Context
from simulator.ui.panels import clipping
from simulator.ui.panels.insets import diagnostics
from simulator.ui.panels.insets.critic import draw_critic, has_true_values
from simulator.ui.panels.insets.distance import draw_distance
from simulator.ui.panels.insets.policy_error import draw_policy_error
from simulator.ui.panels.insets.regret import draw_regret
from simulator.ui.panels.learning_curve import draw_measure
from simulator.ui.parts.slice_maps import POLICY, VALUE, draw_one_slice, has_action_maps, has_values
from simulator.ui.toolkit.canvas import inset
from simulator.ui.toolkit.theme import HEADING, NUMBER
from simulator.ui.toolkit.widgets import Choice


class Inset(NamedTuple):
    name: str
    about: str
    applies: Callable[[RunView], object]
    draw: Callable[[Context, FRect], str | None]  # may return a figure for the heading


def _has_value_map(run: RunView) -> object:
    return run.world.continuous and has_values(run)


def _has_action_maps(run: RunView) -> object:
    return run.world.continuous and has_action_maps(run)


INSETS = [
    Inset("Clipping", clipping.ABOUT, lambda run: run.clipping, clipping.draw_clipping),
    Inset(REGRET.name, REGRET.about, lambda run: run.world.one_step and run.agent.acts,
          draw_regret),
    Inset("Distance from Q*", "The largest gap between a learned Q and the exact answer, Q*.",
          lambda run: run.world.finite and run.estimate, draw_distance),
    Inset("True values", "Each state's exact value under the best policy and under its own, and "
          "the V that it has learned, which aims at the second. “Off by” is their RMS gap.",
          has_true_values, draw_critic),
    Inset("Gain error", "How far its choice of action is from the exact best one.",
          lambda run: run.world.scoring.exact_test, draw_policy_error),
    Inset("Best action", "The action it rates best, as two numbers of the state vary. The ring "
          "is the state in which this step's action was chosen.",
          lambda run: run.world.continuous, partial(draw_one_slice, POLICY)),
    Inset("Value map", "V, the reward still to come, as two numbers of the state vary.",
          _has_value_map, partial(draw_one_slice, VALUE)),
    Inset("One action", "Where one action is better or worse than the others, or its Q or chance.",
          _has_action_maps, partial(draw_one_slice, None)),
    Inset("Bins", "How the table cuts up the state, and how often each part was visited.",
          lambda run: run.world.continuous and run.estimate and run.estimate.table,
          diagnostics.draw_bins),
    Inset("Outcomes", "How the latest episodes ended, in training and with no random moves.",
          lambda run: run.world.narrator.endings, diagnostics.draw_outcomes),
    Inset("Reward terms", "What this step's reward is made of.",
          lambda run: run.world.continuous and len(run.world.term_names) > 1,
          diagnostics.draw_reward_terms),
    Inset("Steps an episode", EPISODE_LENGTH.about,
          lambda run: run.agent.acts and not run.world.one_step,
          partial(draw_measure, measure=EPISODE_LENGTH)),
    Inset("Predicted and real", "The return it expects at the start (max Q), and the return that "
          "its best moves then collect. Expecting more than it gets is overestimation.",
          lambda run: run.agent.acts and run.estimate, diagnostics.draw_prediction),
    Inset("Loss", "How far Q is from its targets, in each batch of remembered steps. It need "
          "not fall: the targets move too.",
          lambda run: run.inside, partial(diagnostics.draw_training, LOSS, "loss")),
    Inset("Mean Q", "The mean Q of each batch of remembered steps.",
          lambda run: run.inside and run.estimate,
          partial(diagnostics.draw_training, MEAN_Q, "mean Q")),
    Inset("Online and target", "Q now, by the network being trained and by its older copy.",
          lambda run: run.inside and run.estimate, diagnostics.draw_networks),
]  # fmt: skip


@dataclass
class InsetOptions:
    chosen: str = ""


def insets_for(run: RunView) -> list[Inset]:
    return [each for each in INSETS if each.applies(run)]


def draw_insets(context: Context, rect: FRect) -> None:
    options = context.kept(InsetOptions)
    offered = insets_for(context.run)
    shown = next((each for each in offered if each.name == options.chosen), offered[0])
    context.ui.card(rect)
    say = partial(worded, context.run.world)
    choices = [
        Choice(
            say(each.name),
            partial(setattr, options, "chosen", each.name),
            say(each.about),
            each is shown,
        )
        for each in offered
    ]
    at = rect.left + 16, rect.top + 22
    context.ui.link_menu("inset", say(shown.name).upper(), at, HEADING, choices, say(shown.about))
    figure = shown.draw(context, inset(rect, 14, 42, 16, 10)) or ""
    context.canvas.text(figure, (rect.right - 16, rect.top + 22), NUMBER, align="right")
