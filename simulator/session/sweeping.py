"""A sweep run from the window. Its trials are kept in the data folder, so it can be resumed."""

import json
import shutil
import time
from pathlib import Path
from threading import Event

from simulator.common.files import can_write_in
from simulator.common.folders import data_folder
from simulator.sweep import Result, Standing, SweepPlan, run_sweep, summarise
from simulator.sweep.fingerprint import digest_of
from simulator.sweep.store import identity_of

MOST_KEPT = 20
SUMMARY_SECONDS = 0.25


class Sweep:
    """`work` runs on a worker. The window reads the rest as it changes."""

    def __init__(self, plan: SweepPlan) -> None:
        self.plan, self.cancel = plan, Event()
        self.trials = len(plan.trials)
        self.results: list[Result] = []
        self.standings: list[Standing] = []

    def work(self) -> None:
        summarised = 0.0
        try:
            for result in run_sweep(self.plan, self._folder(), cancel=self.cancel):
                self.results.append(result)
                if time.monotonic() > summarised + SUMMARY_SECONDS:
                    self.standings = summarise(self.plan, self.results)
                    summarised = time.monotonic()
        finally:
            self.standings = summarise(self.plan, self.results)

    def _folder(self) -> Path | None:
        """None where nothing can be written: the sweep still runs, but cannot be resumed."""
        folder = (
            data_folder() / "sweeps" / digest_of(json.dumps(identity_of(self.plan), sort_keys=True))
        )
        try:
            folder.mkdir(parents=True, exist_ok=True)
            others = sorted(
                set(folder.parent.iterdir()) - {folder}, key=lambda each: each.stat().st_mtime
            )
        except OSError:
            return None
        for old in others[:-MOST_KEPT]:
            shutil.rmtree(old, ignore_errors=True)
        return folder if can_write_in(folder) else None
