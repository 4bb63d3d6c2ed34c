"""A message with any remedies as buttons. It lies in a corner, or in a band over a wide view."""

from pygame import FRect

from simulator.session.commands import messages
from simulator.session.notices import Notice
from simulator.ui.context import Context
from simulator.ui.toolkit.canvas import inset, line_height
from simulator.ui.toolkit.screen import HitArea
from simulator.ui.toolkit.theme import BODY, mix

STYLE = BODY.sized(13.5)
MARGINS = 14, 10, 36, 10  # round the text; the right one holds the cross
BUTTON_ROW, PROGRESS_ROW = 38, 14
MOST_LINES = 7  # in the right column
WIDE = 760


def place_notice(context: Context, notice: Notice, corner: FRect) -> FRect:
    """At the bottom right of `corner`, and as wide, unless a path or a long text needs more."""
    canvas, (left, top, right, bottom) = context.canvas, MARGINS
    room = corner.width - left - right
    lines = canvas.wrap(notice.text, STYLE, room)
    whole = " ".join(lines).split() == notice.text.split() and "\n  " not in notice.text
    width = corner.width if whole and len(lines) <= MOST_LINES else max(corner.width, WIDE)
    rows = len({button.top for button in _buttons(context, notice, width - 2 * left)})
    height = len(canvas.wrap(notice.text, STYLE, width - left - right)) * line_height(STYLE)
    height += top + bottom + BUTTON_ROW * rows + PROGRESS_ROW * bool(notice.progress)
    return FRect(0, 0, width, min(height, corner.bottom)).move_to(bottomright=corner.bottomright)


def _buttons(context: Context, notice: Notice, room: float) -> list[FRect]:
    """In as many rows as they need, from (0, 0)."""
    buttons, left, top = [], 0.0, 0
    for offer in notice.offers:
        width = context.ui.button_width(offer.label)
        if left and left + width > room:
            left, top = 0, top + BUTTON_ROW
        buttons.append(FRect(left, top, width, 30))
        left += width + 8
    return buttons


def _buttons_width(context: Context, notice: Notice) -> float:
    return sum(context.ui.button_width(offer.label) + 8 for offer in notice.offers)


def place_band(context: Context, notice: Notice, card: FRect) -> FRect:
    """Along the bottom of `card`, with the buttons beside the text."""
    left, top, right, bottom = MARGINS
    room = card.width - left - right - _buttons_width(context, notice)
    height = len(context.canvas.wrap(notice.text, STYLE, room)) * line_height(STYLE)
    height += top + bottom + PROGRESS_ROW * bool(notice.progress)
    band = FRect(0, 0, card.width, min(height, card.height / 2))
    return band.move_to(bottomleft=card.bottomleft)


def draw_notice(context: Context, notice: Notice, rect: FRect) -> None:
    ui, canvas, theme = context.ui, context.canvas, context.theme
    edge, cursor = theme.error if notice.is_error else theme.accent, inset(rect, *MARGINS)
    is_band = rect.width > WIDE
    if is_band:
        cursor.width -= _buttons_width(context, notice)
    with ui.floating(rect):
        canvas.box(rect, edge, 10)
        canvas.box(rect.inflate(-2, -2), mix(theme.panel, edge, 0.1), 9)
        ui.add(HitArea("notice", rect))
        cursor.top += canvas.paragraph(notice.text, cursor.topleft, cursor.width, STYLE)
        if notice.progress:
            ui.progress(FRect(cursor.left, cursor.top + 6, cursor.width, 5), notice.progress())
            cursor.top += PROGRESS_ROW
        if is_band:
            cursor.topleft = cursor.right + 6, rect.centery - 22
        buttons = _buttons(context, notice, rect.width - 2 * MARGINS[0])
        for index, offer in enumerate(notice.offers):
            button = buttons[index].move(cursor.left, cursor.top + 7)
            act = context.command(offer.command)
            ui.button(offer.label, button, act, offer.help, primary=not index)
        ui.cross("dismiss", (rect.right - 20, rect.top + 19), context.command(messages.dismiss))
