from simulator.session.commands.travel import *  # noqa: F403
