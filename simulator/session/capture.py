"""From what is on the stage to a saved experiment, and back."""

from simulator.run.checkpoints import pack
from simulator.run.experiment import Experiment
from simulator.run.reference_curve import ReferenceCurve
from simulator.run.saving.saved import Notes, SavedExperiment, SavedRun
from simulator.run.timeline import Timeline
from simulator.session.evaluator import BestPolicy
from simulator.session.jobs import Workers
from simulator.session.open_run import OpenRun


def saved_experiment(open_run: OpenRun, pins: tuple[ReferenceCurve, ...]) -> SavedExperiment:
    """It shares the checkpoints' blocks, so it is quick to make. Writing it is the slow part."""
    open_run.run.world.limits.insist("save")
    run = _saved_run(open_run, set())
    # Racers can go back together only to steps that both have stored.
    steps = {each.step for each in run.checkpoints}
    rival = _saved_run(open_run.rival, steps) if open_run.rival else None
    return SavedExperiment(run, rival, pins, open_run.lesson, open_run.many_runs)


def _saved_run(open_run: OpenRun, preferred: set[int]) -> SavedRun:
    run, timeline, evaluator = open_run.run, open_run.timeline, open_run.evaluator
    best, curves = evaluator.best_policy, open_run.reference_curves
    evaluations, distances = list(evaluator.evaluations.values()), open_run.error_tracker.distances
    notes = Notes(evaluations, distances, best.evaluation if best else None)
    arrays = {name: pack(each) for name, each in best.policy.arrays().items()} if best else {}
    checkpoints = timeline.to_store(preferred)
    return SavedRun(run.setup, list(timeline.log), checkpoints, run.steps, notes, arrays, curves)


def open_run_of(experiment: Experiment, workers: Workers) -> OpenRun:
    """Given runs at their furthest steps, it puts each where it stood when it was saved."""
    *rival, open_run = (_open_run(timeline, workers) for timeline in experiment.timelines.values())
    open_run.set_lesson(experiment.lesson)
    open_run.many_runs = experiment.many_runs
    return open_run.race(next(iter(rival), None))


def _open_run(timeline: Timeline, workers: Workers) -> OpenRun:
    open_run, run = OpenRun(timeline, workers), timeline.run
    if run.steps:
        open_run.pace.hurry()
    if run.saved:
        open_run.error_tracker.load_state_dict(run.notes.distances)
        by_step = {each.step: each for each in run.notes.evaluations}
        open_run.evaluator.load_state_dict(by_step, _best_policy(open_run, run.saved.run))
        open_run.compare_with(*run.saved.run.reference_curves)
    if run.saved_position < run.steps:
        open_run.jump_toward(run.saved_position)
        open_run.notice_changes()
    return open_run


def _best_policy(open_run: OpenRun, saved: SavedRun) -> BestPolicy | None:
    """None if the file has none that fits the agent as it is now."""
    policy = open_run.run.learner.policy()
    evaluation, arrays = saved.notes.best, policy.arrays()
    if not (evaluation and arrays) or arrays.keys() != saved.best_policy.keys():
        return None
    for name, array in arrays.items():
        if not saved.best_policy[name].fits(array):
            return None
        array[...] = saved.best_policy[name].unpacked()
    return BestPolicy(evaluation, policy)
