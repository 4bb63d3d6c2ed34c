from simulator.session.commands.reloading import *  # noqa: F403
