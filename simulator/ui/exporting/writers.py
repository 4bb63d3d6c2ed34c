"""Which function writes each kind of export. Importing this loads neither pygame nor matplotlib."""

import os
from functools import partial

from simulator.export.kinds import FIGURE, TABLE, Kind, Writer


def writer_of(kind: Kind, axis: str | None) -> Writer:
    if kind.suffixes == TABLE:
        from simulator.export import episodes, policy_table, q_table, steps, table

        tables = {
            "episodes": episodes.episodes_table,
            "q": q_table.q_table,
            "policy": policy_table.policy_table,
            "steps": steps.steps_table,
        }
        return partial(table.write_tables, tables[kind.name])
    if kind.suffixes == FIGURE:
        from simulator.export import curve_figure, heatmap

        curves = partial(curve_figure.write_curves, by_episode=axis == "episodes")
        return curves if kind.name == "curves" else heatmap.write_heatmap
    os.environ.setdefault("PYGAME_HIDE_SUPPORT_PROMPT", "1")
    from simulator.ui.offscreen import film

    return {"episode": film.film_episode, "learning": film.film_learning}[kind.name]
