"""The tables of one run or of both racers, as one CSV file."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from simulator.common.csv_files import write_csv
from simulator.export.heading import gathered, racer_names
from simulator.export.kinds import Report, shared_among
from simulator.run.experiment import Experiment
from simulator.run.timeline import Timeline


class CsvTable(NamedTuple):
    header: list[str]
    rows: Iterable[Sequence[object]]
    notes: list[str]  # complete only once the rows have been read


TableOf = Callable[[Timeline, Report], CsvTable]


def write_tables(
    table_of: TableOf,
    experiment: Experiment,
    path: Path,
    report: Report,
) -> list[str]:
    """In a race, each row begins with whose it is. A column that a racer lacks is empty."""
    reports = shared_among(experiment.timelines, report)
    tables = {name: table_of(each, reports[name]) for name, each in experiment.timelines.items()}
    if "" in tables:
        write_csv(path, tables[""].header, tables[""].rows)
        return tables[""].notes
    columns = list(dict.fromkeys(key for each in tables.values() for key in _keys(each.header)))
    about = racer_names(experiment.runs)

    def rows() -> Iterator[list[object]]:
        for name, table in tables.items():
            keys = _keys(table.header)
            for row in table.rows:
                cells = dict(zip(keys, row, strict=True))
                yield [name, about[name], *map(cells.get, columns)]

    write_csv(path, ["racer", "agent", *(name for name, _ in columns)], rows())
    return gathered({name: table.notes for name, table in tables.items()})


def _keys(header: list[str]) -> list[tuple[str, int]]:
    """A world may give part of its state the name of another column."""
    return [(name, header[:index].count(name)) for index, name in enumerate(header)]
