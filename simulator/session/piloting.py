from simulator.session.commands.piloting import *  # noqa: F403
