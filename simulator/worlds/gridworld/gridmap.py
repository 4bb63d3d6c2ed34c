# OLD FACE
from simulator.worlds.gridmap import *  # noqa: F403
