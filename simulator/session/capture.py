"""From what is on the stage to a saved experiment, and back."""

import numpy as np

from simulator.run.checkpoints import pack
from simulator.run.experiment import Experiment
from simulator.run.reference_curve import Ghost
from simulator.run.saving.notes import notes_of, read_notes
from simulator.run.saving.saved import SavedExperiment, SavedRun
from simulator.run.timeline import Timeline
from simulator.session.evaluator import Champion
from simulator.session.jobs import Workers
from simulator.session.open_run import Lane


def saved_experiment(lane: Lane, pins: tuple[Ghost, ...]) -> SavedExperiment:
    """It shares the checkpoints' blocks, so it is quick to make. Writing it is the slow part."""
    lane.run.world.insist("save")
    run = _saved_run(lane, set())
    # Racers can go back together only to steps that both have stored.
    steps = {each.step for each in run.checkpoints}
    rival = _saved_run(lane.rival, steps) if lane.rival else None
    return SavedExperiment(run, rival, pins, lane.lesson)


def _saved_run(lane: Lane, preferred: set[int]) -> SavedRun:
    timeline, best = lane.timeline, lane.judge.champion
    notes = dict(notes_of(lane.judge.verdicts.values(), lane.checker.distances))
    arrays = {name: pack(each) for name, each in best.estimate.arrays().items()} if best else {}
    if best:
        notes["best_policy"] = notes_of([best.verdict], np.zeros((0, 2)))
    checkpoints = timeline.to_store(preferred)
    return SavedRun(
        lane.run.setup, list(timeline.log), checkpoints, lane.run.steps, notes, arrays, lane.ghosts
    )


def lane_of(experiment: Experiment, workers: Workers) -> Lane:
    """Given runs at their furthest steps, it puts each where it stood when it was saved."""
    *rival, lane = (_lane(timeline, workers) for timeline in experiment.timelines.values())
    lane.rival, lane.lesson = next(iter(rival), None), experiment.lesson
    return lane


def _lane(timeline: Timeline, workers: Workers) -> Lane:
    lane, run = Lane(timeline, workers), timeline.run
    if run.steps:
        lane.pace.hurry()
    if run.saved:
        verdicts, lane.checker.distances = read_notes(run.notes)
        by_step = {verdict.step: verdict for verdict in verdicts}
        lane.judge.recall(by_step, _best_policy(lane, run.saved.run))
        lane.ghosts = run.saved.run.ghosts
    if run.saved_position < run.steps:
        lane.set_out_for(run.saved_position)
        lane.notice_changes()
    return lane


def _best_policy(lane: Lane, saved: SavedRun) -> Champion | None:
    """None if the file has none that fits the agent as it is now."""
    estimate = lane.run.learner.estimate()
    verdicts, arrays = read_notes(saved.notes.get("best_policy", {}))[0], estimate.arrays()
    if not (verdicts and arrays) or arrays.keys() != saved.best_policy.keys():
        return None
    for name, array in arrays.items():
        if not saved.best_policy[name].fits(array):
            return None
        array[...] = saved.best_policy[name].unpacked()
    return Champion(verdicts[0], estimate)
