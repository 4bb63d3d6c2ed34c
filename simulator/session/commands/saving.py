"""Commands that save the run."""

from simulator.session.driver import Driver

save, writer = Driver.save, Driver.saving
