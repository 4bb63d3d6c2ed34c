"""The step on the stage, in words and as an equation with its real numbers."""

from pygame import FRect

from simulator.common.words import fixed
from simulator.explain.equation import Equation, Line, Term
from simulator.session.commands import messages
from simulator.ui.context import Context
from simulator.ui.context.quiz import draw_guess_field, feedback
from simulator.ui.toolkit.canvas import Canvas, Point
from simulator.ui.toolkit.screen import HitArea
from simulator.ui.toolkit.theme import BODY, NUMBER, SMALL

LARGEST_TYPE, READABLE_TYPE = 21, 17
# The theme has a colour named after each of the other roles.
COLOURS = {"setting": "accent", "result": "text", "sign": "dim"}
HELP = {
    "old": "What the agent believed this {} was worth, outlined in yellow on the stage.",
    "reward": "What the world paid.",
    "next": "What the agent believes it can get from the next state on, outlined in violet. "
    "Nothing follows the end of an episode, so there it is 0.",
    "error": "The TD (temporal-difference) error is the surprise: the target minus the old value.",
}
# By how a term's symbol begins.
SYMBOL_HELP = {
    "target": "What this step suggests the value should be: its reward, plus what can follow.",
    **dict.fromkeys(
        ("new Q", "new V"), "The value after learning: moved a share α of the way to the target."
    ),
    **dict.fromkeys(
        ("Q(x,a) after", "Q(y,a) after"),
        "The value here after learning. The whole curve of Q is chosen afresh, to come as near "
        "as it can to the targets of all the kept steps at once.",
    ),
    "change by the fit": "How far fitting all the kept steps moved Q here. There is no α.",
    "off target by": "Q after the fit, minus this step's target. It is 0 when what the agent sees "
    "tells the whole state, since one quadratic then meets every target.",
    "γ": "The discount: what a reward one step later is worth.",
    "α": "The learning rate: the share of the way that the value moves toward the target.",
    "loss": "How wrong Q is; training lowers it. A form with ½ is the Huber loss, which squares "
    "small errors but not large ones, so that one crash cannot upset the network.",
    "to network units": "Errors are scaled by this: a network learns best from numbers near 1.",
    "P": "The chance of arriving in that state.",
}
NETWORKS = " The older copy, or target network, lags behind so that targets hold steady."


def draw_equation(context: Context, rect: FRect) -> None:
    canvas, step = context.canvas, context.picked or context.shown.step
    heading = "Demo step" if context.shown.demonstration else "This step"
    heading = "Recent step" if context.shown.sampled else heading
    heading = "Fork's step" if context.rival and not context.shown.demonstration else heading
    context.ui.card(rect, "Picked step" if context.picked else heading)
    if step is None:
        run = context.run
        by_arrows = run.world.actions.range or any(len(each.key) > 1 for each in run.world.actions)
        means = "an arrow key to choose the action" if by_arrows else "click an action"
        other_way = f", or {means}," if run.agent.acts and run.world.has_choices else ""
        invitation = f"Press Step{other_way} to see an update here."
        context.ui.message(rect, invitation, BODY)
        return
    room = rect.width - 132
    style = BODY if canvas.width(step.story, BODY) <= room else SMALL
    story = canvas.wrap(step.story, style, room)
    for row, text in enumerate(story):
        y = rect.top + 22 + 16 * (row - (len(story) - 1) / 2)
        canvas.text(text, (rect.left + 116, y), style)

    equation = step.equation
    if not equation.lines:
        context.ui.message(rect, equation.remark, BODY)
        return
    guessing = context.quiz.on and step is context.quiz.unguessed
    if guessing:
        equation = equation.masked()
    left, room = rect.left + 28, rect.width - 56
    size = _type_size(canvas, equation, room, guessing)
    if size < READABLE_TYPE:
        equation = _with_outcome_in_words(equation)
        size = _type_size(canvas, equation, room, guessing)
    ends = []
    for row, line in enumerate(equation.lines):
        top = rect.top + 55 + (rect.height - 110) * row
        draw_line(context, equation, line, (left, top), size, row)
        ends.append((left + sum(term_widths(canvas, equation, line, size)) + 24, top + 12))
    if guessing:
        box = FRect(rect.right - 166, min(ends)[1] - 15, 150, 30)
        draw_guess(context, step.equation.lines[-1][0], box)
    else:
        _draw_notes(context, equation, min(ends), rect.right - 16)


def _type_size(canvas: Canvas, equation: Equation, room: float, guessing: bool) -> float:
    for_notes = 160 if guessing else min(canvas.width(equation.remark, SMALL) / 2 + 50, 230)
    for size in range(LARGEST_TYPE, 10, -1):
        widths = [sum(term_widths(canvas, equation, line, size)) for line in equation.lines]
        if max(widths) <= room and min(widths) + for_notes <= room:
            return size
    return 10


def _with_outcome_in_words(equation: Equation) -> Equation:
    """A closing "so π → new π" moves to the notes, to leave the sum more room."""
    *earlier, last = equation.lines
    if [term.symbol for term in last[-4::2]] != ["so", "→"]:
        return equation
    before, after = map(equation.number, last[-3::2])
    remark = f"{last[-3].symbol}: {before} → {after}. {equation.remark}".strip()
    return equation._replace(lines=(*earlier, last[:-4]), remark=remark)


def draw_guess(context: Context, result: Term, box: FRect) -> None:
    def guess(number: float) -> None:
        context.quiz.unguessed = None
        context.command(messages.say, feedback(number, result.value or 0), 8)()

    tip = "Work it out, type it, and press Enter."
    draw_guess_field(context.ui, "update guess", box, guess, tip, f"Guess {result.symbol}", SMALL)


def _draw_notes(context: Context, equation: Equation, at: Point, right: float) -> None:
    """In the room beside the shortest line."""
    canvas, theme, room = context.canvas, context.theme, right - at[0]
    notes = [(text, theme.dim) for text in canvas.wrap(equation.remark, SMALL, room) if text]
    if equation.td_error is not None:
        error = f"TD error {fixed(equation.td_error, equation.decimals, signed=True)}"
        notes.insert(0, (error, theme.error))
    for row, (text, colour) in enumerate(notes[:3]):
        y = at[1] + 17 * (row - (len(notes[:3]) - 1) / 2)
        width = canvas.text(text, (right, y), SMALL, colour, "right")
        if row == 0 and equation.td_error is not None:
            context.ui.add(
                HitArea("TD error", FRect(right - width, y - 9, width, 18), HELP["error"])
            )


def _number(equation: Equation, line: Line, index: int) -> str:
    """A negative number after a sign is bracketed, as on a blackboard."""
    text = equation.number(line[index])
    after_sign = index > 0 and line[index - 1].symbol in ("+", "−", "·")
    return f"({text})" if after_sign and line[index].value is not None and text[0] == "−" else text


def term_widths(canvas: Canvas, equation: Equation, line: Line, size: float) -> list[float]:
    numbers = (_number(equation, line, index) for index in range(len(line)))
    widths = [
        max(canvas.width(number, NUMBER.sized(size)), canvas.width(term.symbol, SMALL))
        for number, term in zip(numbers, line, strict=True)
    ]
    widths[0] = max(widths[0], 3.7 * size)  # lines up the equals signs
    return [width + size / 2 for width in widths]


def draw_line(
    context: Context, equation: Equation, line: Line, at: Point, size: float, row: int
) -> None:
    canvas, (left, top) = context.canvas, at
    for index, width in enumerate(term_widths(canvas, equation, line, size)):
        term, middle = line[index], left + (width - size / 2) / 2
        colour = getattr(context.theme, COLOURS.get(term.role, term.role))
        if term.value is not None:
            canvas.text(term.symbol, (middle, top), SMALL, colour, "centre")
        number = _number(equation, line, index)
        canvas.text(number, (middle, top + 22), NUMBER.sized(size), colour, "centre")
        by_action = context.run.estimate and context.run.world.has_choices
        if tip := _help(term, "action" if by_action else "state"):
            context.ui.add(HitArea(f"term {row} {index}", FRect(left, top - 9, width, 44), tip))
        left += width


def _help(term: Term, valued: str) -> str:
    if term.help:
        return term.help
    if term.role in HELP:
        is_network = any(word in term.symbol for word in ("; w", "network", "copy"))
        return HELP[term.role].format(valued) + (NETWORKS if is_network else "")
    tips = (tip for start, tip in SYMBOL_HELP.items() if term.symbol.startswith(start))
    return "" if term.value is None else next(tips, "")
