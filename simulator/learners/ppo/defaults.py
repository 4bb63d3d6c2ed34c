from simulator.learners.tuning import Tuning


def defaults(world):
    return Tuning({}, 10000)
