"""One painter for each kind of world."""

from collections.abc import Callable

from simulator.common.errors import QscopeError
from simulator.ui.context import Context
from simulator.ui.painters.bandit import BanditPainter
from simulator.ui.painters.base import Painter
from simulator.ui.painters.gridworld.painter import GridPainter
from simulator.ui.painters.gym.stepped import SteppedGymPainter
from simulator.ui.painters.gym.tabled import TabledGymPainter
from simulator.ui.painters.helicopter.painter import HelicopterPainter
from simulator.ui.painters.lander import LanderPainter
from simulator.ui.painters.linear.painter import LinearPainter
from simulator.ui.painters.mdp.painter import MdpPainter
from simulator.ui.painters.mountain_car import MountainCarPainter
from simulator.ui.painters.pendulum import PendulumPainter
from simulator.ui.painters.rover import RoverPainter

PAINTERS: dict[str, Callable[[Context], Painter]] = {
    "rover": RoverPainter,
    "gridworld": GridPainter,
    "pendulum": PendulumPainter,
    "lander": LanderPainter,
    "bandit": BanditPainter,
    "mountain-car": MountainCarPainter,
    "gym": SteppedGymPainter,
    "gym-table": TabledGymPainter,
    "helicopter": HelicopterPainter,
    "linear": LinearPainter,
    "mdp": MdpPainter,
}


def painter_of(context: Context) -> Painter:
    if (kind := context.run.world.kind) not in PAINTERS:
        raise QscopeError(f"{kind} has no painter; add one to PAINTERS")
    return context.kept(lambda: PAINTERS[kind](context), "painter")
