"""Commands that play, pause and step the run."""

from simulator.session.driver import Driver

play, pause, toggle, step = Driver.play, Driver.pause, Driver.toggle, Driver.step
episode, next_change = Driver.episode, Driver.seek_change
place, set_speed = Driver.place, Driver.set_speed
