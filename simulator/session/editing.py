from simulator.session.commands.editing import *  # noqa: F403
