"""A message above the stage, with any remedies as buttons."""

from pygame import FRect

from simulator.session.commands import messages
from simulator.session.notices import Notice
from simulator.ui.context import Context
from simulator.ui.toolkit.canvas import line_height
from simulator.ui.toolkit.screen import HitArea
from simulator.ui.toolkit.theme import BODY, mix

STYLE = BODY.sized(13.5)
CRAMPED = 330  # a stage lower than this cannot spare a third line


def draw_notice(context: Context, area: FRect, notice: Notice) -> float:
    """A card across the top of `area`. Returns its height."""
    ui, canvas, theme = context.ui, context.canvas, context.theme
    widths = [ui.button_width(offer.label) for offer in notice.offers]
    room = area.width - 60 - sum(widths) - 8 * len(widths)
    text = notice.text
    if area.height < CRAMPED and len(canvas.wrap(text, STYLE, room)) > 2 and not notice.is_error:
        text = text[: text.find(". ") + 1] or text  # the rest is in its tip
    height = len(canvas.wrap(text, STYLE, room)) * line_height(STYLE)
    rect = FRect(area.topleft, (area.width, max(height + 12, 44)))
    edge = theme.error if notice.is_error else theme.accent
    canvas.box(rect, edge, 9)
    canvas.box(rect.inflate(-2, -2), mix(theme.panel, edge, 0.1))
    canvas.paragraph(text, (rect.left + 14, rect.centery - height / 2), room, STYLE)
    if notice.progress:
        bar = FRect(rect.left + room * 0.6, rect.centery - 2, room * 0.4, 5)
        ui.progress(bar, notice.progress())
    ui.add(HitArea("notice", rect, "" if text == notice.text else notice.text))
    left = rect.left + room + 22
    for index, (offer, width) in enumerate(zip(notice.offers, widths, strict=True)):
        button = FRect(left, rect.centery - 16, width, 32)
        ui.button(offer.label, button, context.command(offer.command), offer.help, "", not index)
        left += width + 8
    ui.cross("dismiss", (rect.right - 22, rect.centery), context.command(messages.dismiss))
    return rect.height
