from simulator.session.commands.steering import *  # noqa: F403
