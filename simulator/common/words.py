"""Numbers as people read them."""

import math

MINUS = "−"
HUGE = 1e7  # from here on, a value is written as 1.0e7
SUPERSCRIPTS = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")


def fixed(value: float, decimals: int, signed: bool = False) -> str:
    if math.isinf(value):
        return "∞" if value > 0 else f"{MINUS}∞"
    if abs(value) >= HUGE:
        return f"{value:.1e}".replace("e+0", "e").replace("e+", "e").replace("-", MINUS)
    sign = "+" if signed and round(value, decimals) else ""
    return f"{value:{sign}z.{decimals}f}".replace("-", MINUS)


def decimals_for(size: float, digits: int = 3) -> int:
    """How many decimals show `digits` significant digits of a number of this size."""
    if size == 0 or not math.isfinite(size):
        return digits - 1
    return max(0, digits - 1 - math.floor(math.log10(abs(size))))


def brief(value: float, digits: int = 3, signed: bool = False) -> str:
    """`digits` significant digits, without trailing zeros."""
    text = fixed(value, min(decimals_for(value, digits), 8), signed)
    return text.rstrip("0").rstrip(".") if "." in text and "e" not in text else text


def compact(count: float, digits: int = 3) -> str:
    """950, 12.5k, 3M: for axes and rates."""
    if abs(count) >= 1e12 * 0.9995:
        return brief(count)
    for size, suffix in ((1e9, "B"), (1e6, "M"), (1e3, "k")):
        if abs(count) >= size * 0.9995:
            return brief(count / size, digits) + suffix
    return brief(count)


def percentage(chance: float) -> str:
    """In whole per cent, without making a rare thing look impossible or a likely one certain."""
    chance = round(float(chance), 6)
    return "<1%" if 0 < chance < 0.01 else ">99%" if 0.99 < chance < 1 else f"{chance:.0%}"


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def share_of_moves(probability: float, one_does: str, many_do: str) -> str:
    """A chance in plain words: '1 move in 5 is random'."""
    if probability in (0, 1):
        return f"{'every' if probability else 'no'} move {one_does}"
    if probability > 0.35 and probability != 0.5:
        return f"{brief(100 * probability)}% of moves {many_do}"
    one_in = brief(1 / probability, 2 if probability < 0.1 else 1)
    about = "" if math.isclose(float(one_in) * probability, 1) else "about "
    return f"{about}1 move in {one_in} {one_does}"


def power_of(base: str, power: int) -> str:
    return base if power == 1 else base + str(power).translate(SUPERSCRIPTS)
