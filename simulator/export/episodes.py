"""A run's finished episodes, as CSV."""

import numpy as np

from simulator.engine.history import (
    BUCKET_ENDS,
    DISCOUNTED,
    END_STEP,
    ENDING,
    LENGTH,
    SCORE,
    TOTAL,
    Record,
)
from simulator.export.kinds import Report
from simulator.export.table import CsvTable
from simulator.run.timeline import Timeline


def episodes_table(timeline: Timeline, report: Report) -> CsvTable:
    run = timeline.run
    record, world, acts, noun = run.record, run.world, run.agent.acts, run.agent.episode_name
    columns = {"start_value": DISCOUNTED}
    if acts:
        columns = {"return": TOTAL, "discounted_return": DISCOUNTED}
        if world.scoring.name:
            columns["score"] = SCORE
    columns["length"] = LENGTH
    picked, older = list(columns.values()), record.count - len(record.episodes)

    rows: list[list[object]] = []
    number = 0
    for end, bucket in _older_buckets(record):
        count = int(bucket[0])
        number += count
        rows.append([number, end, *(bucket[column] / count for column in picked), None, count])
    for number, row in enumerate(record.episodes.tolist(), older + 1):
        row[LENGTH] = int(row[LENGTH])
        ending = world.narrator.ending(int(row[ENDING])) if acts else None
        rows.append([number, int(row[END_STEP]), *(row[column] for column in picked), ending, 1])

    notes = [] if rows else [f"No {noun} has finished yet, so there are no rows."]
    if older:
        notes = [
            f"Only the newest {len(record.episodes):,} of {record.count:,} {noun}s are kept one "
            f"by one. The first {len(rows) - len(record.episodes):,} rows are means over the "
            f"older ones: each is of {noun}s_in_row {noun}s, all ended by its end_step."
        ]
    return CsvTable([noun, "end_step", *columns, "ending", f"{noun}s_in_row"], rows, notes)


def _older_buckets(record: Record) -> list[tuple[int, list[float]]]:
    """The last step, count and sums of each bucket, less the episodes that are kept singly."""
    kept = record.episodes
    if record.count == len(kept):
        return []
    shared = int(np.searchsorted(BUCKET_ENDS, kept[0, END_STEP]))
    buckets = record.buckets[: shared + 1].copy()
    twice = kept[kept[:, END_STEP] <= BUCKET_ENDS[shared]]
    buckets[shared] -= len(twice), *twice[:, TOTAL:ENDING].sum(axis=0)
    ends = np.minimum(BUCKET_ENDS, kept[0, END_STEP] - kept[0, LENGTH])
    return [(int(ends[index]), row) for index, row in enumerate(buckets.tolist()) if row[0]]
