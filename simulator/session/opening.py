from simulator.session.commands.opening import *  # noqa: F403  # OLD FACE
